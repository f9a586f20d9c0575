"""Find a fitted model's synonym sets, and count their reviews."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from reviewclust.arrays import Ints
from reviewclust.insights.sample import Sample
from reviewclust.insights.synonyms.concordance import Concordance
from reviewclust.insights.synonyms.sets import find_sets
from reviewclust.model.findings import Synonyms, SynonymSet
from reviewclust.model.rating_model import RatingModel
from reviewclust.optim.data.rows import membership
from reviewclust.selection.dataset import Block
from reviewclust.selection.folds import NOTHING
from reviewclust.training.corpus import Corpus


def find_synonyms(model: RatingModel, sample: Sample, corpus: Corpus, columns: Ints) -> list[Synonyms]:
    """`columns` gives, for each of the model's terms, its column in the corpus's blocks."""
    concordance, found = Concordance(model, sample), []
    for place, task in enumerate(model.tasks):
        sets, phrases = find_sets(model, task, concordance, sample.ratings[:, place])
        found.append(Synonyms(_with_reviews(sets, corpus, place, columns), phrases))
    return found


def _with_reviews(sets: list[SynonymSet], corpus: Corpus, task: int, columns: Ints) -> list[SynonymSet]:
    if not sets:
        return sets
    members = np.concatenate([columns[each.terms] for each in sets])
    owners = np.repeat(np.arange(len(sets)), [len(each.terms) for each in sets])
    order = np.argsort(members)
    counts = corpus.dataset.blocks.total(_count_holders, task, members[order], owners[order], len(sets))
    return [replace(each, reviews=count) for each, count in zip(sets, counts.tolist(), strict=True)]


def _count_holders(block: Block, task: int, columns: Ints, owners: Ints, n_sets: int) -> Ints:
    """By set, how many of the task's rows hold any of its columns."""
    rows = block.training_rows(task, NOTHING).restrict(columns)
    entries = np.ones(len(rows.columns)), rows.columns.astype(np.int32), rows.starts.astype(np.int64)
    held = sparse.csr_array(entries, (len(rows.y), len(columns))) @ membership(owners, n_sets)
    return np.bincount(held.indices, minlength=n_sets)
