"""Complaints and themes by segment of the reviews.

`division` puts a column's rows into segments, with the help of `cells` and `dates`. `breakdowns` compares those by
the tests of `significance`, and gives the `records` that tables and the report read.
"""
