"""Find a fitted model's themes and complaints in a sample, then count and cost them in all the reviews."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.arrow import release_memory
from reviewclust.insights.indexing import incidence
from reviewclust.insights.topics.complaints import find_complaints
from reviewclust.insights.topics.scored import ScoredSample
from reviewclust.insights.topics.tagged import Costing, Drivers, Tagged, impacts_of
from reviewclust.insights.topics.themes import discover_themes, driving_words, themes_from_seeds
from reviewclust.insights.words.kinds import Words
from reviewclust.model.clauses import BLAME, PRAISE, Clauses
from reviewclust.model.findings import CostedTopic, Topic
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topics import Tags
from reviewclust.selection.dataset import Block
from reviewclust.selection.folds import Subfolds
from reviewclust.selection.results import Comparison
from reviewclust.text.counting import Streams
from reviewclust.text.stream import Stream
from reviewclust.text.vectorizer import Matches, Vectorizer
from reviewclust.training.corpus import Corpus

MOST_COMPLAINTS = 50
LEAST_EXPLAINED = 0.02  # of the ratings' variance. A model that explains less cannot tell blame from praise
LEAST_SHARE_IN_THEME = 0.25  # of a complaint's clauses, for it to belong there
# No one rating moves the weight of a term that this many reviews hold.
ENOUGH_REVIEWS = 30


@dataclass(frozen=True)
class Topics:
    """What the sample shows, before anything is counted. Topics are numbered, the themes first."""

    themes: list[Topic]
    complaints: list[Topic]
    column_sides: list[int]
    drivers: dict[int, Drivers]  # by number, of a theme
    homes: dict[int, str]  # by number, of a complaint: the theme that it belongs to


@dataclass(frozen=True)
class Costed:
    """Themes or complaints, the costliest first."""

    topics: list[CostedTopic]
    by_task: list[tuple[Tagged, Costing]]


def find_topics(model: RatingModel, words: Words, matches: Matches, seeds: dict[str, list[str]]) -> Topics:
    """`seeds` are the user's own themes, if any."""
    scored = ScoredSample(model, words, matches)
    clauses, sides = scored.clauses, scored.column_sides
    errors = [task.held_out for task in model.tasks if task.held_out]
    explains = any(each.mse <= (1 - LEAST_EXPLAINED) * each.mse_of_mean for each in errors)
    made = find_complaints(scored) if explains else []
    complaints = [complaint for complaint, _ in made]
    # Complaints may be bare things, and so no words of blame, if there is a column of cons or no language file.
    faults = complaints if words.are_faults_listed and BLAME not in sides else []
    themes = themes_from_seeds(words, clauses, seeds) if seeds else discover_themes(scored, faults)

    tags = Tags.of_themes(themes, clauses, sides)
    lowering, raising = (driving_words(scored, tags, len(themes), side) for side in (BLAME, PRAISE))
    is_about, homes = incidence(tags.clauses, tags.topics, (len(clauses), len(themes))), {}
    for number, (_, own) in enumerate(made, len(themes)):
        own = np.unique(own)
        counts = np.bincount(is_about[own].indices)
        if counts.max(initial=0) > LEAST_SHARE_IN_THEME * len(own):
            homes[number] = themes[counts.argmax()].name
    return Topics(themes, complaints, sides, dict(enumerate(zip(lowering, raising, strict=True))), homes)


def cost_topics(
    model: RatingModel, topics: Topics, corpus: Corpus, comparison: Comparison
) -> tuple[Costed, Costed]:
    """The themes and the complaints."""
    weights, left_outs = _fair_weights(model, comparison), comparison.subfolds_left_out
    batches = corpus.streams.total(_tag_part, corpus.dataset.blocks, model, topics, weights, left_outs)
    by_task = list(map(Tagged.join, zip(*batches, strict=True)))
    del batches
    release_memory()
    themes, complaints = np.split(np.arange(len(topics.themes + topics.complaints)), [len(topics.themes)])
    costs = np.min([Costing.of(tagged.of_topics(complaints)).costs for tagged in by_task], axis=0)
    costliest = np.argsort(costs, kind="stable")[: min(np.count_nonzero(costs < 0), MOST_COMPLAINTS)]
    return _costed(topics, themes, by_task), _costed(topics, complaints[costliest], by_task)


def _fair_weights(model: RatingModel, comparison: Comparison) -> Floats:
    """Folds × tasks × terms: weights by which a review's own rating cannot decide whether it complains.

    They are those of the model that left its fold out. The last are for the reviews that no model left out:
    the final weights, of the terms that many reviews hold.
    """
    common = [task.weights * (task.trust.reviews >= ENOUGH_REVIEWS) for task in model.tasks]
    return np.concatenate([comparison.fold_weights, [common]], dtype=np.float32)


def _tag_part(
    streams: Streams,
    block: Block,
    model: RatingModel,
    topics: Topics,
    weights: Floats,
    left_outs: list[Subfolds],
) -> list[list[Tagged]]:
    """By batch and task. `weights` are the `_fair_weights`, and all but the last left out these subfolds."""
    n_tasks, is_rated = len(model.tasks), ~np.isnan(block.ratings)
    folds = np.full(len(block.subfolds), len(left_outs))
    for fold, left_out in enumerate(left_outs):
        folds[np.isin(block.subfolds, list(left_out))] = fold
    vectorizer = Vectorizer(model.vocabulary, model.text, np.count_nonzero(weights, axis=(0, 1)) > 0)
    by_fold_and_task = weights.reshape(-1, weights.shape[2])
    n_themes, n_topics = len(topics.themes), len(topics.themes + topics.complaints)

    def flags(matches: Matches, rows: Ints, tasks: Ints | int) -> list[sparse.csr_array]:
        clauses = Clauses.of(model, matches, folds[rows] * n_tasks + tasks, by_fold_and_task)
        made = Tags.of_complaints(topics.complaints, clauses, topics.column_sides)
        about = Tags.of_themes(topics.themes, clauses, topics.column_sides)
        tags = Tags.join([about, replace(made, topics=n_themes + made.topics)])
        sides = (tags, tags.take(tags.sides == BLAME), tags.take(tags.sides == PRAISE))
        return [incidence(each.rows, each.topics, (len(rows), n_topics)) for each in sides]

    def tag(stream: Stream, rows: Ints) -> list[Tagged]:
        matches, by_task = vectorizer.match(stream), []
        # With a `task_column` a row has one task, and one table of clauses serves them all.
        for_all = flags(matches, rows, is_rated[:, rows].argmax(axis=0)) if model.task_column else None
        for task, kept in enumerate(is_rated[:, rows]):
            own, matrices = rows[kept], (each[kept] for each in for_all or flags(matches, rows, task))
            reviews = block.first_row + own, block.ratings[task, own], block.rows.weight[own].astype(float)
            by_task.append(Tagged(*reviews, stream.lengths[kept], block.clusters[own], *matrices))
        return by_task

    return list(streams.map_with_rows(tag))


def _costed(topics: Topics, chosen: Ints, by_task: list[Tagged]) -> Costed:
    """The `chosen` are all themes or all complaints, and have a regression of their own."""
    by_task = [tagged.of_topics(chosen) for tagged in by_task]
    costings = [Costing.of(tagged) for tagged in by_task]
    order = np.argsort(np.sum([each.costs for each in costings], axis=0).round(9), kind="stable")
    pairs = [(each.of_topics(order), costings[task].of_topics(order)) for task, each in enumerate(by_task)]
    numbers, listed = chosen[order].tolist(), topics.themes + topics.complaints
    impacts = [impacts_of(*pair, [topics.drivers.get(each, ([], [])) for each in numbers]) for pair in pairs]
    costed = [
        CostedTopic(**vars(listed[number]), impacts=own, theme=topics.homes.get(number))
        for number, *own in zip(numbers, *impacts, strict=True)
    ]
    return Costed(costed, pairs)
