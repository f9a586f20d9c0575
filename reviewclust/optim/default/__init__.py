"""The default solver. Start at `solver`.

`descent` serves any size, `sized_descent` keeps to bounds and bands, and `pruning` to few non-zero weights.
With few features, `search` also tries other starts, by `expectation_propagation` and `dense_descent`.
"""
