"""Find what reviews talk about."""
