"""The fitted model alone: its file, prediction and explanation. It imports no training code."""
