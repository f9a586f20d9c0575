"""Themes and complaints: finding them in a sample of reviews, and what each costs."""
