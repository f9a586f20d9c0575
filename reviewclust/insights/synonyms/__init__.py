"""Gather the terms that matter into sets that mean the same.

`classes` tells which words say something, and `concordance` where a term stands and how it is worded there. For
each task and sign, `candidates` chooses terms and gathers the forms of each word, and `sets` clusters those.
"""
