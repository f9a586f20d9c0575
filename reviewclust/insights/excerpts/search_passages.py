"""Choose few sentences that between them hold every common term and phrase, for the report to search."""

from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import to_arrow, to_numpy
from reviewclust.insights.excerpts.quoting import Quoter
from reviewclust.jit import jit
from reviewclust.model.rating_model import RatingModel
from reviewclust.text.languages import function_words
from reviewclust.text.roles import Role
from reviewclust.text.vectorizer import NO_TERM

LEAST_REVIEWS = 20
# A function word is mere filler if this share of the reviews hold it. Rarer ones make "see-through" and "no one".
FILLER_SHARE = 0.15
LONGEST_SENTENCE = 40  # in tokens; a longer one is cut
MOST_TOKENS = 450_000  # no page has room for more
# Round by round, how many sentences a minor term or phrase should have, and how many a major term.
ROUNDS = ((0, 1), (1, 1), (1, 3))


class Sentence(NamedTuple):
    text: str
    rating: float
    task: int  # that the rating is for
    column: int  # of text
    round: int  # those of later rounds only add to what the earlier ones show


def terms_to_show(model: RatingModel, languages: list[str]) -> tuple[Bools, Bools, list[str]]:
    """By term: whether it should have passages, and whether it is major, being a word or weighted. And the filler."""
    vocabulary, reviews = model.vocabulary, model.reviews
    n_reviews = sum(task.n_reviews or 0 for task in model.tasks)
    is_common = vocabulary.sum_by_word(reviews.astype(float)) >= FILLER_SHARE * n_reviews
    is_filler = function_words(vocabulary, languages) & (is_common | (vocabulary.roles >= Role.PAUSE))
    is_finding = np.any([task.is_steady for task in model.tasks], axis=0) & (reviews > 0)
    wanted = ((reviews >= LEAST_REVIEWS) | is_finding) & ~vocabulary.all_words(is_filler)
    is_major = wanted & (model.is_scored | ~vocabulary.is_pair)
    return wanted, is_major, list(compress(vocabulary.words, is_filler))


def covering_sentences(
    quoter: Quoter, wanted: Bools, is_major: Bools, with_phrases: bool
) -> tuple[list[Sentence], Bools]:
    """And by term, whether any of them holds it. Phrases are the common runs of three words."""
    sample, stream, matches = quoter.sample, quoter.stream, quoter.sample.matches
    bounds = _sentence_bounds(quoter)
    first, end = bounds[:-1], bounds[1:]
    rows, tasks = quoter.rows_of(first), sample.first_tasks
    ratings = sample.ratings_in(tasks)

    sentences = np.repeat(np.arange(len(first), dtype=np.int32), end - first)
    is_whole = stream.at_partner(sentences) == sentences
    # In arrays by term or phrase, the last entry answers for NO_TERM.
    if_wanted = np.append(np.where(wanted, np.arange(len(wanted)), NO_TERM), NO_TERM).astype(np.int32)
    singles, pairs = if_wanted.take(matches.singles), if_wanted.take(matches.pairs)
    # A pair such as ". however" is shown by the sentence that it opens, and no other by a sentence that cuts it.
    openers = np.where(stream.roles[end - 1] == Role.FULL_STOP, pairs[end - 1], NO_TERM)
    pairs[~is_whole] = NO_TERM
    pairs[end[1:] - 1] = openers[:-1]
    phrases = _common_phrases(quoter, pairs, is_whole & with_phrases, len(wanted))
    # Sentence s holds the terms and phrases from held[starts[s]] up to held[starts[s + 1]].
    slots = np.column_stack([singles, pairs, phrases]).ravel()
    filled = np.flatnonzero(slots != NO_TERM)
    held, starts = slots.take(filled), np.searchsorted(filled, 3 * bounds)

    # Sentences that are dense in rare terms go first, since few of them are then needed.
    uses = np.bincount(held, minlength=len(wanted))
    rarity = np.append(1 / np.sqrt(np.maximum(uses, 1)), 0).astype(np.float32)
    by_token = rarity.take(singles) + rarity.take(pairs) + rarity.take(phrases)
    richness = np.bincount(sentences, by_token, len(first)) / (end - first + 10)
    is_usable = (~np.isnan(ratings) & sample.is_first_copy)[rows] & (richness > 0)
    order = np.lexsort((-richness, quoter.holds_mask(first, end)))
    order = order[is_usable[order]]

    is_major = np.pad(is_major, (0, len(uses) - len(wanted)))
    shown, by_round = np.zeros(len(uses), np.int32), []
    for minor, major in ROUNDS:
        is_taken = _cover(order, starts, held, shown, np.where(is_major, major, minor))[order]
        by_round.append(order[is_taken])
        order = order[~is_taken]
    chosen, rounds = np.concatenate(by_round), np.repeat(range(len(ROUNDS)), list(map(len, by_round)))
    chosen = chosen[np.cumsum((end - first)[chosen]) <= MOST_TOKENS]
    first, end, rows = first[chosen], end[chosen], rows[chosen]
    figures = ratings[rows], tasks[rows], stream.columns()[first], rounds
    found = map(Sentence, quoter.quote(first, end), *(each.tolist() for each in figures))
    return list(found), shown[: len(wanted)] > 0


def _sentence_bounds(quoter: Quoter) -> Ints:
    """A long sentence is cut into equal parts."""
    bounds = np.flatnonzero(quoter.opens_sentence)
    lengths = np.diff(bounds)
    parts = -(-lengths // LONGEST_SENTENCE)
    owners = np.repeat(np.arange(len(parts)), parts)
    ranks = np.arange(len(owners)) - (np.cumsum(parts) - parts)[owners]
    return np.append(bounds[owners] + lengths[owners] * ranks // parts[owners], bounds[-1])


def _common_phrases(quoter: Quoter, pairs: Ints, is_whole: Bools, n_terms: int) -> Ints:
    """By token, the common run of three words that it starts, numbered from `n_terms`; or NO_TERM."""
    matches, is_word = quoter.sample.matches, quoter.stream.roles < Role.PAUSE
    is_run = is_word[:-2] & is_word[1:-1] & is_word[2:] & is_whole[:-2] & is_whole[1:-1]
    is_run &= (matches.pairs[:-2] != NO_TERM) & (matches.pairs[1:-1] != NO_TERM)
    tokens = np.flatnonzero(is_run & ((pairs[:-2] != NO_TERM) | (pairs[1:-1] != NO_TERM)))
    keys = matches.pairs[tokens].astype(np.int64) << 32 | matches.words[tokens + 2]
    numbers = to_numpy(pc.dictionary_encode(to_arrow(keys)).indices)
    is_common = np.bincount(numbers) >= LEAST_REVIEWS
    phrases = np.full(len(pairs), NO_TERM, np.int32)
    phrases[tokens] = np.where(is_common, n_terms + np.cumsum(is_common) - 1, NO_TERM)[numbers]
    return phrases


@jit
def _cover(order: Ints, starts: Ints, held: Ints, shown: Ints, needs: Ints) -> Bools:
    """By sentence, whether it is taken: in its turn, it holds something still `shown` less often than it `needs`."""
    is_taken = np.zeros(len(starts) - 1, np.bool_)
    for sentence in order:
        own = range(starts[sentence], starts[sentence + 1])
        for place in own:
            is_taken[sentence] |= shown[held[place]] < needs[held[place]]
        if is_taken[sentence]:
            for place in own:
                shown[held[place]] += 1
    return is_taken
