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
from reviewclust.model.wording import Wordings
from reviewclust.optim.data.rows import membership
from reviewclust.selection.dataset import Block
from reviewclust.selection.folds import NOTHING
from reviewclust.text.counting import MOST_BYTES_HELD, Streams
from reviewclust.text.phrases import PhraseFinder
from reviewclust.text.roles import Role
from reviewclust.text.stream import Stream
from reviewclust.training.corpus import Corpus


def find_synonyms(model: RatingModel, sample: Sample, corpus: Corpus, columns: Ints) -> list[Synonyms]:
    """`columns` gives, for each of the model's terms, its column in the corpus's blocks."""
    concordance = Concordance(model, sample)
    found = [
        find_sets(model, task, concordance, sample.ratings[:, place])
        for place, task in enumerate(model.tasks)
    ]
    counts = _count_phrases({phrase.text for _, phrases in found for phrase in phrases}, corpus)
    synonyms = []
    for place, (task, (sets, phrases)) in enumerate(zip(model.tasks, found, strict=True)):
        if counts:
            # The sample may have a phrase from another task's reviews, or from unrated ones.
            phrases = [
                replace(each, reviews=counts[each.text][place])
                for each in phrases
                if counts[each.text][place]
            ]
        wordings = Wordings(model, task, Synonyms(sets, phrases))
        sets = [replace(each, name=str(wordings.of_member(each.terms[0]))) for each in sets]
        words = concordance.whole_words(task, [phrase.text for phrase in phrases])
        synonyms.append(Synonyms(_with_reviews(sets, corpus, place, columns), phrases, words))
    return synonyms


def _count_phrases(texts: set[str], corpus: Corpus) -> dict[str, list[int]]:
    """By phrase and task, the reviews that hold it. Nothing, if that would take another reading of a large corpus."""
    if not texts or corpus.totals.text_bytes > MOST_BYTES_HELD:
        return {}
    listed = sorted(texts)
    return dict(
        zip(listed, corpus.streams.total(_count_in_part, corpus.dataset.blocks, listed).tolist(), strict=True)
    )


def _count_in_part(streams: Streams, block: Block, texts: list[str]) -> Ints:
    """Phrases × tasks."""
    finder = PhraseFinder(texts, streams.settings)

    def holders(stream: Stream) -> sparse.csr_array:
        found = finder.find(stream)
        # As with terms, "not very good" is no use of "very good". But "n'ai pas" is one of "pas".
        negators = np.append(0, np.cumsum(stream.roles == Role.NEGATOR))
        found = found.take(~stream.negated[found.first] | (negators[found.end] > negators[found.first]))
        rows = np.searchsorted(stream.tokens.starts, found.first, side="right") - 1
        return sparse.csr_array(
            (np.ones(len(rows), bool), (rows, found.phrases)), (stream.n_texts, len(texts))
        )

    is_rated = ~np.isnan(block.ratings) & (block.rows.weight > 0)
    return (sparse.vstack(list(streams.map(holders))).T @ is_rated.T.astype(int))[finder.numbers]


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
