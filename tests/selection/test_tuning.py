import numpy as np
import pytest

from reviewclust.selection.comparison import compare
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.text.settings import TextSettings
from reviewclust.training.corpus import build_corpus
from reviewclust.training.sources import RatedTexts
from tests.helpers import as_texts

WORDS = [f"word{first}{second}" for first in "abcdef" for second in "abcdefghij"]


@pytest.mark.parametrize("clusters", [[0, 0, 0, 0, 0, 0], [0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]])
def test_the_search_among_neighbours_reaches_the_planted_clusters_of_tasks(clusters):
    rng = np.random.default_rng(0)
    uses, tasks = rng.integers(len(WORDS), size=(720, 6)), np.arange(720) % 6
    weights = rng.normal(size=(3, len(WORDS)))[clusters]
    ratings = np.full((720, 6), np.nan)
    ratings[np.arange(720), tasks] = weights[tasks[:, None], uses].sum(axis=1) + rng.normal(0, 1.5, 720)
    texts = as_texts(" ".join(WORDS[word] for word in row) for row in uses)
    options = TrainingOptions(baselines=(), priors=False, curve=False, neutral_terms=False, folds=3)
    corpus = build_corpus(InMemory([RatedTexts(texts, ratings)]), TextSettings(pairs=False), options)
    assert compare(corpus.dataset, options, print).task_clusters.tolist() == clusters
