"""From what was read to a finished run: the one place that joins text, priors, selection and insights.

Start at `run`, which calls the others in order. `insights` sees only a sample; the modules here of the same names
count what it found in all the partitions.
"""
