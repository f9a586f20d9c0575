"""Find themes with no help: group the things that keep the same company, and keep those that move ratings."""

import numpy as np
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.sample import Sample
from reviewclust.insights.words.linkage import link
from reviewclust.insights.themes.naming import name_theme
from reviewclust.insights.themes.usage import Usage
from reviewclust.insights.themes.widening import words_used_alike
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.themes import Theme
from reviewclust.text.vectorizer import Matches, length_factor

MOST_THEMES, MOST_THINGS = 25, 300
# Of the things in a theme: at all, and beside the likeness of a typical thing to its nearest.
LEAST_LIKENESS, LEAST_SHARE_OF_NEAREST = 0.23, 0.5
# Of a theme.
LEAST_REVIEWS, LEAST_SHARE = 12, 0.005
# Its clauses move a score at least this much, in squares, beside those of the average theme.
LEAST_OPINION = 0.1
# With fewer things than this, the grammar is one that `word_kinds` does not know.
LEAST_THINGS = 3
LARGE_WEIGHT, CLOSE_COMPANY = 0.15, 0.6  # a share of the largest, and a likeness


def find_themes(model: RatingModel, sample: Sample) -> list[Theme]:
    """Without their impacts."""
    usage = Usage.of(sample)
    is_thing = usage.is_thing if usage.is_thing.sum() >= LEAST_THINGS else _likely_things(model, usage)
    things = np.flatnonzero(is_thing)[:MOST_THINGS]
    if len(things) == 0:
        return []
    groups = _group(usage, things)
    own = np.repeat(np.arange(len(groups)), list(map(len, groups))), np.concatenate(groups)
    members = sparse.csc_array(
        (np.ones(len(things), np.float32), own[::-1]), (len(usage.places), len(groups))
    )
    mentions = (usage.holdings @ members).sign()

    squares = _squared_scores(model, sample.matches, usage.piece_of_token)
    influence, counts = mentions.T @ squares, mentions.sum(axis=0)
    least_reviews = max(LEAST_REVIEWS, LEAST_SHARE * usage.n_reviews)
    matters = influence >= LEAST_OPINION * counts * influence.sum() / counts.sum()
    matters &= [usage.reviews[group].sum() >= least_reviews for group in groups]
    most_influential = np.argsort(-influence, kind="stable")
    chosen = most_influential[matters[most_influential]][:MOST_THEMES].tolist()

    added = words_used_alike(usage, mentions, own)
    themes: list[Theme] = []
    for group in chosen:
        words = sorted([*groups[group].tolist(), *added[group]])
        phrases = [form for word in words for form in usage.forms(word)]
        themes.append(Theme(name_theme(usage, words, [each.name for each in themes]), phrases, [], []))
    return themes


def _group(usage: Usage, things: Ints) -> list[Ints]:
    vectors = usage.vectors[np.searchsorted(usage.topical_words, things)]
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, 0)
    # In texts of few and set phrases, all words are more alike.
    least = max(LEAST_LIKENESS, LEAST_SHARE_OF_NEAREST * float(np.median(likeness.max(axis=1))))
    return [things[members] for members in link(likeness, least, len(things))]


def _squared_scores(model: RatingModel, matches: Matches, piece_of_token: Ints) -> Floats:
    """By piece: roughly the square of what it adds to a score, summed over one task of each cluster."""
    stream = matches.stream
    first_tokens = np.flatnonzero(np.diff(piece_of_token, prepend=-1))
    rows = np.searchsorted(stream.tokens.starts, first_tokens, side="right") - 1
    squares = np.zeros(len(first_tokens))
    for task in {task.cluster: task for task in model.tasks}.values():
        weights = np.append(task.weights, 0).astype(np.float32)
        by_token = weights.take(matches.singles) + weights.take(matches.pairs)
        squares += np.add.reduceat(by_token, first_tokens) ** 2
    return squares * length_factor(stream.lengths, model.text)[rows] ** 2


def _likely_things(model: RatingModel, usage: Usage) -> Bools:
    """Without any grammar, a verdict shows by a large weight of its own and no close company."""
    strongest = np.abs([task.weights for task in model.tasks]).max(axis=0)
    weights = dict(zip(model.vocabulary.labels.to_pylist(), strongest.tolist(), strict=True))
    words = usage.topical_words[:MOST_THINGS]
    sizes = np.array([weights.get(usage.forms(word)[0], 0) for word in words])
    likeness = usage.vectors[: len(words)] @ usage.vectors[: len(words)].T
    np.fill_diagonal(likeness, 0)
    has_company = likeness.max(axis=1, initial=0) >= CLOSE_COMPANY
    is_verdict = (sizes > LARGE_WEIGHT * sizes.max(initial=0)) & ~has_company
    return np.isin(np.arange(len(usage.places)), words[~is_verdict]) & ~usage.is_quality
