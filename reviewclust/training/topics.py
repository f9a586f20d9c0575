"""Find a fitted model's themes and complaints in a sample, then count and cost them in all the reviews."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.arrow import release_memory
from reviewclust.insights.sample import Sample
from reviewclust.insights.topics.blame import sides_of_columns
from reviewclust.insights.topics.complaints import find_complaints, themes_of_complaints
from reviewclust.insights.topics.tagged import Costing, Drivers, Tagged, flags_by_side, impacts_of
from reviewclust.insights.topics.themes import ThemeFinder, driving_words
from reviewclust.insights.topics.words import Words
from reviewclust.model.clauses import BLAME, PRAISE, Clauses
from reviewclust.model.findings import CostedTopic, Topic
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topics import Tags
from reviewclust.selection.dataset import Block
from reviewclust.selection.folds import NEVER_HELD_OUT, NO_SUBFOLD
from reviewclust.selection.results import Comparison
from reviewclust.text.counting import Streams
from reviewclust.text.stream import Stream
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.training.corpus import Corpus

MOST_COMPLAINTS = 50
# No one rating moves the weight of a term that this many reviews hold.
ENOUGH_REVIEWS = 30


@dataclass(frozen=True)
class Topics:
    """What the sample shows, before anything is counted."""

    themes: list[Topic]
    complaints: list[Topic]
    column_sides: list[int]
    drivers: dict[str, Drivers]  # by theme
    homes: dict[str, str]  # by complaint, the theme that it belongs to


@dataclass(frozen=True)
class Costed:
    """Themes or complaints, the costliest first."""

    topics: list[CostedTopic]
    by_task: list[tuple[Tagged, Costing]]


def find_topics(model: RatingModel, sample: Sample, seeds: dict[str, list[str]]) -> Topics:
    """`seeds` are the user's own themes, if any."""
    # A review of several ratings is read by the weights of the first, and an unrated one by the first task's.
    tasks = np.argmax(~np.isnan(sample.ratings), axis=1)
    ratings = sample.ratings[np.arange(len(tasks)), tasks]
    words = Words(sample, Clauses.of(model, sample.matches, tasks))
    sides = sides_of_columns(model.text.columns, words.clauses, ratings)
    made = find_complaints(model, words, sides, ratings)
    complaints = [complaint for complaint, _ in made]
    # Complaints may be bare things, and so no words of blame, if there is a column of cons or no language file.
    faults = complaints if words.are_faults_listed and BLAME not in sides else []
    themes = ThemeFinder(words).from_seeds(seeds) if seeds else ThemeFinder(words).discover(faults)
    tags = Tags.of_themes(themes, words.clauses, sides)
    drivers = zip(*(driving_words(words, tags, len(themes), side) for side in (BLAME, PRAISE)), strict=True)
    homes = themes_of_complaints(made, tags, themes, len(words.clauses))
    return Topics(
        themes, complaints, sides, dict(zip([each.name for each in themes], drivers, strict=True)), homes
    )


def cost_topics(
    model: RatingModel, topics: Topics, corpus: Corpus, comparison: Comparison
) -> tuple[Costed, Costed]:
    """The themes and the complaints."""
    blocks = corpus.dataset.blocks
    weights = _fair_weights(model, comparison)
    # By subfold. The two negative ones count from the end.
    folds = comparison.folds_of(np.append(np.arange(corpus.dataset.n_subfolds), [NEVER_HELD_OUT, NO_SUBFOLD]))
    batches = corpus.streams.total(_tag_part, blocks, model, topics, weights, folds)
    themes, complaints = (
        [Tagged.join([batch[task][kind] for batch in batches]) for task in range(len(model.tasks))]
        for kind in (0, 1)
    )
    del batches
    release_memory()
    costs = np.min([Costing.of(tagged).costs for tagged in complaints], axis=0)
    costliest = [place for place in np.argsort(costs, kind="stable")[:MOST_COMPLAINTS] if costs[place] < 0]
    return (
        _costed(topics.themes, themes, topics.drivers, {}),
        _costed(
            [topics.complaints[place] for place in costliest],
            [each.of_topics(np.array(costliest, int)) for each in complaints],
            {},
            topics.homes,
        ),
    )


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
    fold_of_subfolds: Ints,
) -> list[list[tuple[Tagged, Tagged]]]:
    """By batch and task: the themes and the complaints."""
    n_tasks, is_rated = len(model.tasks), ~np.isnan(block.ratings)
    folds = fold_of_subfolds[block.subfolds] % len(weights)
    vectorizer = Vectorizer(model.vocabulary, model.text, np.count_nonzero(weights, axis=(0, 1)) > 0)
    # With a `task_column` a row has one task, and one table of clauses serves them all.
    outputs = (
        [is_rated.argmax(axis=0)]
        if model.task_column
        else [np.full(len(folds), each) for each in range(n_tasks)]
    )

    def tag(stream: Stream, rows: Ints) -> list[tuple[Tagged, Tagged]]:
        matches, by_task = vectorizer.match(stream), []
        for output, tasks in enumerate(outputs):
            choices = folds[rows] * n_tasks + tasks[rows]
            clauses = Clauses.of(model, matches, choices, weights.reshape(-1, weights.shape[2]))
            themes = Tags.of_themes(topics.themes, clauses, topics.column_sides)
            complaints = Tags.of_complaints(topics.complaints, clauses, topics.column_sides)
            for task in range(n_tasks) if model.task_column else [output]:
                kept = is_rated[task, rows]
                own = rows[kept]
                reviews = (
                    block.first_row + own,
                    block.ratings[task, own],
                    block.rows.weight[own].astype(float),
                    stream.lengths[kept],
                    block.clusters[own],
                )
                by_task.append(
                    (
                        Tagged(*reviews, *flags_by_side(themes, kept, len(topics.themes))),
                        Tagged(*reviews, *flags_by_side(complaints, kept, len(topics.complaints))),
                    )
                )
        return by_task

    return list(streams.map_with_rows(tag))


def _costed(
    topics: Sequence[Topic], by_task: list[Tagged], drivers: dict[str, Drivers], homes: dict[str, str]
) -> Costed:
    costings = [Costing.of(tagged) for tagged in by_task]
    words = [drivers.get(topic.name, ([], [])) for topic in topics]
    impacts = [impacts_of(*each, words) for each in zip(by_task, costings, strict=True)]
    order = np.argsort(np.sum([each.costs for each in costings], axis=0).round(9), kind="stable")
    costed = [
        CostedTopic(
            **vars(topics[place]),
            impacts=[each[place] for each in impacts],
            theme=homes.get(topics[place].name),
        )
        for place in order
    ]
    pairs = zip(by_task, costings, strict=True)
    return Costed(costed, [(tagged.of_topics(order), costing.of_topics(order)) for tagged, costing in pairs])
