"""What the page's script needs to read a phrase as the model does, and to list any group in full."""
