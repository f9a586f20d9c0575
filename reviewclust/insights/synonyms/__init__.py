"""Gather the terms that matter into sets that mean the same.

`concordance` finds where a term stands in the sample, and how it is worded there. For each task and sign,
`candidates` chooses terms and gathers the forms of each word, and `sets` clusters those that are used alike.
"""
