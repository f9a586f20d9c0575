"""What a saved model does with users' files: predict, evaluate and export."""
