"""Folds, tuning and the comparison of methods. Start at `comparison`, which takes a `dataset` and gives `results`.

`folds` says which rows each fit leaves out, and `training_set` holds what all methods learn alike from the others.
`tuning` tries the settings that `methods` and `default_method` name, and `curve_fitting` turns their scores into
ratings. `intensity` is the second score.
"""
