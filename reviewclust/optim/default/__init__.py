"""The default solver.

The text model needs only `descent`, which serves any size, and `pruning`, which keeps to few non-zero weights.
The estimators start at `solver`. It adds `sized_descent`, for bounds and bands; and with few features `search`,
which tries other starts by `expectation_propagation` and polishes each by `dense_descent`.
"""
