"""Find a fitted model's synonym sets, and count their reviews."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.insights.indexing import incidence
from reviewclust.insights.synonyms.concordance import Concordance
from reviewclust.insights.synonyms.sets import find_sets
from reviewclust.insights.words.kinds import Words
from reviewclust.model.findings import Phrase, Synonyms, SynonymSet
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.wording import Wordings
from reviewclust.optim.data.rows import membership
from reviewclust.selection.dataset import Block
from reviewclust.selection.folds import NOTHING
from reviewclust.text.counting import Streams
from reviewclust.text.phrases import PhraseFinder
from reviewclust.text.roles import Role
from reviewclust.text.stream import Stream
from reviewclust.text.vectorizer import Matches
from reviewclust.training.corpus import Corpus

MOST_BYTES_SEARCHED = 50_000_000


def find_synonyms(
    model: RatingModel, words: Words, matches: Matches, corpus: Corpus, columns: Ints
) -> list[Synonyms]:
    """`columns` gives, for each of the model's terms, its column in the corpus's blocks."""
    concordance = Concordance(model, words, matches)
    found = [find_sets(concordance, *each) for each in zip(model.tasks, words.sample.ratings.T, strict=True)]
    phrases_by_task = _counted([phrases for _, phrases in found], model, corpus)
    synonyms = []
    for place, (task, (sets, _), phrases) in enumerate(zip(model.tasks, found, phrases_by_task, strict=True)):
        wordings = Wordings(model, task, Synonyms(sets, phrases))
        sets = [replace(each, name=wordings.name(each.terms)) for each in sets]
        unspaced = concordance.whole_words(task, [phrase.text for phrase in phrases])
        synonyms.append(Synonyms(_with_reviews(sets, corpus, place, columns), phrases, unspaced))
    return synonyms


def _counted(by_task: list[list[Phrase]], model: RatingModel, corpus: Corpus) -> list[list[Phrase]]:
    """With the reviews that hold each, unless that would take another reading of a large corpus."""
    places = {text: place for place, text in enumerate({each.text: 0 for own in by_task for each in own})}
    if not places or corpus.totals.text_bytes > MOST_BYTES_SEARCHED:
        return by_task
    columns = model.vocabulary.text_columns
    counts = corpus.streams.total(_count_phrases, corpus.dataset.blocks, list(places), columns is not None)

    def reviews(phrase: Phrase, task: int) -> int:
        return int(counts[0 if columns is None else columns[phrase.term], places[phrase.text], task])

    # The sample may have a phrase only from another task's reviews, or from unrated ones.
    return [
        [replace(each, reviews=count) for each in own if (count := reviews(each, task))]
        for task, own in enumerate(by_task)
    ]


def _count_phrases(streams: Streams, block: Block, texts: list[str], by_column: bool) -> Floats:
    """Text columns × phrases × tasks: how many reviews hold each."""
    finder = PhraseFinder(texts, streams.settings)
    n_columns = len(streams.settings.columns) if by_column else 1

    def holders(stream: Stream) -> sparse.csr_array:
        found = finder.find(stream)
        # As with terms, "not very good" is no use of "very good". But "n'ai pas" is one of "pas".
        negators = np.flatnonzero(stream.roles == Role.NEGATOR)
        negates = np.searchsorted(negators, found.end) > np.searchsorted(negators, found.first)
        found = found.take(negates | ~stream.negated[found.first])
        rows = np.searchsorted(stream.tokens.starts, found.first, side="right") - 1
        cells = found.phrases + (len(texts) * stream.columns()[found.first] if by_column else 0)
        return incidence(rows, cells, (stream.n_texts, n_columns * len(texts)))

    is_rated = ~np.isnan(block.ratings) & (block.rows.weight > 0)
    counts = sparse.vstack(list(streams.map(holders))).T @ is_rated.T.astype(float)
    return counts.reshape(n_columns, len(texts), -1)[:, finder.numbers]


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
