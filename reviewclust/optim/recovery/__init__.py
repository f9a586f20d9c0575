"""A search over groupings of few features, for fewer samples than features."""
