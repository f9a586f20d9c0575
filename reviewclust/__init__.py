"""Predict ratings from review text with a handful of shared word weights."""
