import numpy as np

from reviewclust import ReviewRegressor
from reviewclust.selection.merit import FitToPublish


def test_filler_is_looked_for_once_in_each_training_set(monkeypatch):
    asked, look = [], FitToPublish.of
    monkeypatch.setattr(
        FitToPublish, "of", lambda training, size: asked.append(training) or look(training, size)
    )
    words = np.random.default_rng(0).choice(["superb", "awful", "the", "soup", "table", "slow"], (60, 3))
    ratings = (words == "superb").sum(axis=1) - (words == "awful").sum(axis=1)
    ReviewRegressor(max_terms=3, priors=False, folds=2, n_jobs=1).fit(list(map(" ".join, words)), ratings)
    assert len(asked) == len(set(asked)) > 0
