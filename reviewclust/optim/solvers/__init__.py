"""Ridge and the published methods."""
