"""What a fitted model says of a corpus."""
