"""Themes and complaints, broken down by a column."""
