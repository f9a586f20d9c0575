from string import ascii_lowercase

import numpy as np

from reviewclust import ReviewRegressor
from reviewclust.selection.term_selection import LexiconMerit


def test_filler_is_looked_for_once_in_each_training_set(monkeypatch):
    asked, look = [], LexiconMerit.of
    monkeypatch.setattr(
        LexiconMerit, "of", lambda training, size: asked.append(training) or look(training, size)
    )
    words = np.random.default_rng(0).choice(["superb", "awful", "the", "soup", "table", "slow"], (60, 3))
    ratings = (words == "superb").sum(axis=1) - (words == "awful").sum(axis=1)
    ReviewRegressor(max_terms=3, priors=False, folds=2, n_jobs=1).fit(list(map(" ".join, words)), ratings)
    assert len(asked) == len(set(asked)) > 0


def test_a_set_phrase_may_stand_beside_its_word_but_a_mere_repeat_may_not():
    rng = np.random.default_rng(0)
    dishes = [f"dish{letter}" for letter in ascii_lowercase]
    effects = {"average": -1, "below average": -3, "superb": 1, "quite superb": 3, "was superb": 3}
    phrases = rng.choice([*effects, *["plain"] * 25], (3000, 2))
    # "below" has no other use, while "quite" goes with anything.
    texts = ["{} {} , quite {} {} {}".format(a, *rng.choice(dishes, 3), b) for a, b in phrases]
    ratings = [effects.get(a, 0) + effects.get(b, 0) for a, b in phrases]
    model = ReviewRegressor(max_terms=8, priors=False, folds=2).fit(texts, ratings)
    listed = set(model.groups_.query("weight != 0").term)
    assert {"average", "below average", "superb"} <= listed
    assert not {"quite superb", "was superb"} & listed
