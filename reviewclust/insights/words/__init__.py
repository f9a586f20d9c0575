"""What the sample shows of its words, without a fitted model. Synonym sets and topics both start here.

`whole_words` turns tokens into words, `forms` tells which are forms of one, `kinds` which are things, qualities
or filler, and `vectors` which are alike. `linkage` joins those into clusters.
"""
