"""From sources to a run: the one place that joins text, priors, selection and insights."""
