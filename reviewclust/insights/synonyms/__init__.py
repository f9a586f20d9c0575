"""Gather the terms that matter into sets that mean the same."""
