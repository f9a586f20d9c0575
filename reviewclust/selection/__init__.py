"""Folds, tuning and the comparison of methods."""
