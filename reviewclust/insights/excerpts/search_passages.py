"""Choose few sentences that between them hold every common term and phrase, for the report to search."""

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Ints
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
ROUNDS = np.array([(0, 1), (1, 1), (1, 3)])


@dataclass(frozen=True)
class Sentence:
    text: str
    rating: float
    task: int  # that the rating is for
    column: int  # of text
    round: int  # those of later rounds only add to what the earlier ones show


def filler_words(model: RatingModel, languages: list[str]) -> Bools:
    """By word of the vocabulary."""
    vocabulary, n_reviews = model.vocabulary, sum(task.n_reviews or 0 for task in model.tasks)
    is_common = vocabulary.sum_by_word(model.reviews.astype(float)) >= FILLER_SHARE * n_reviews
    return function_words(vocabulary, languages) & (is_common | (vocabulary.roles >= Role.PAUSE))


def terms_to_show(model: RatingModel, is_filler: Bools) -> tuple[Bools, Bools]:
    """By term: whether it should have passages; and whether it is major, being also a word or weighted."""
    vocabulary, reviews = model.vocabulary, model.reviews
    is_finding = np.any([task.is_steady for task in model.tasks], axis=0) & (reviews > 0)
    wanted = ((reviews >= LEAST_REVIEWS) | is_finding) & ~vocabulary.all_words(is_filler)
    return wanted, wanted & (model.is_scored | ~vocabulary.is_pair)


def covering_sentences(
    quoter: Quoter, wanted: Bools, is_major: Bools, with_phrases: bool
) -> tuple[list[Sentence], Bools]:
    """And by term, whether any of them holds it. Phrases are the common runs of three words."""
    sample, stream, matches = quoter.sample, quoter.stream, quoter.sample.matches
    bounds = _sentence_bounds(quoter)
    first, end = bounds[:-1], bounds[1:]
    rows, tasks = quoter.rows_of(first), np.argmax(~np.isnan(sample.ratings), axis=1)
    ratings = sample.ratings[np.arange(len(tasks)), tasks]

    sentences = np.repeat(np.arange(len(first), dtype=np.int32), end - first)
    is_whole = stream.at_partner(sentences) == sentences
    is_wanted = np.append(wanted, False)  # the last entry answers for NO_TERM
    singles = np.where(is_wanted.take(matches.singles), matches.singles, NO_TERM)
    pairs = np.where(is_wanted.take(matches.pairs), matches.pairs, NO_TERM)
    # A pair such as ". however" is shown by the sentence that it opens, and no other by a sentence that cuts it.
    openers = np.where(stream.roles[end - 1] == Role.FULL_STOP, pairs[end - 1], NO_TERM)
    pairs[~is_whole] = NO_TERM
    pairs[end[1:] - 1] = openers[:-1]
    phrases = _common_phrases(quoter, pairs, is_whole & with_phrases, len(wanted))
    held = np.column_stack([singles, pairs, phrases])

    # Sentences that are dense in rare terms go first, since few of them are then needed.
    uses = np.bincount(held.ravel() + 1, minlength=len(wanted) + 1)[1:]
    rarity = np.append(1 / np.sqrt(np.maximum(uses, 1)), 0).astype(np.float32)
    richness = np.bincount(sentences, sum(map(rarity.take, held.T)), len(first)) / (end - first + 10)
    is_usable = (~np.isnan(ratings) & sample.is_first_copy)[rows] & (richness > 0)
    order = np.lexsort((-richness, quoter.holds_mask(first, end)))
    order = order[is_usable[order]]

    kinds, shown = np.zeros((2, len(uses)), np.int32)
    kinds[: len(wanted)] = is_major
    rounds = np.full(len(first), -1)
    _cover(order, held.shape[1] * bounds, held.ravel(), kinds, ROUNDS, shown, rounds)
    chosen = order[rounds[order] >= 0]
    chosen = chosen[np.argsort(rounds[chosen], kind="stable")]
    chosen = chosen[np.cumsum((end - first)[chosen]) <= MOST_TOKENS]
    first, end, rows = first[chosen], end[chosen], rows[chosen]
    figures = ratings[rows], tasks[rows], stream.columns()[first], rounds[chosen]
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
    ranked, least = np.sort(keys), LEAST_REVIEWS - 1
    common = np.unique(ranked[least:][ranked[least:] == ranked[:-least]])
    places = np.searchsorted(common, keys)
    phrases = np.full(len(pairs), NO_TERM, np.int32)
    phrases[tokens] = np.where(np.append(common, -1)[places] == keys, n_terms + places, NO_TERM)
    return phrases


@jit
def _cover(
    order: Ints, bounds: Ints, held: Ints, kinds: Ints, needs: Ints, shown: Ints, rounds: Ints
) -> None:
    """In each round, take each sentence that holds something still `shown` less often than its kind needs."""
    for number in range(len(needs)):
        for sentence in order:
            if rounds[sentence] >= 0:
                continue
            own = held[bounds[sentence] : bounds[sentence + 1]]
            for item in own:
                if item != NO_TERM and shown[item] < needs[number, kinds[item]]:
                    rounds[sentence] = number
                    break
            if rounds[sentence] >= 0:
                for item in own:
                    if item != NO_TERM:
                        shown[item] += 1
