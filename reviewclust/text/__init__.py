"""Normalise, tokenise and count."""
