"""Gather the terms that matter into sets that mean the same.

`prose` reads the sample as whole words, and `phrases` finds how a term is worded there. For each task and sign,
`members` chooses terms, `expressions` gathers those that are one word to a reader, and `sets` joins the
expressions by their `likeness`.
"""
