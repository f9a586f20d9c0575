"""Ridge, the published methods, the baselines, and the clustering of samples."""
