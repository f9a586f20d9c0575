"""Score a model on rated reviews that it has not seen, and say whether it still holds."""
