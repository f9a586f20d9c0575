"""How far to trust the model: the comparison of methods, and three plots."""

import math
from typing import Any, NamedTuple

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.wording import CANDIDATES_A_PLACE
from reviewclust.report.digest.charts import Chart, Dots, Line, linear_axis, make_chart, named_axis
from reviewclust.report.digest.terms import Term, TermLists, largest_first
from reviewclust.selection.options import OURS
from reviewclust.training.records import Run

DOTS = 600
RATING_BINS = 11
N_LINE_STYLES = 8
LEADING_TERMS = 8
METHODS = {
    OURS: ("This model", "terms share a few weights"),
    "ls": ("LS", "ridge regression: a weight for each term"),
    "lsk": ("LSK", "LS, with its weights then rounded to a few"),
    "oscar": ("OSCAR", "a penalty that ties similar weights together"),
    "pg": ("PG", "groups found by projected gradient"),
    "cg": ("CG", "groups found by conditional gradient"),
    "cgpg": ("CGPG", "CG, then PG"),
    "iht": ("IHT", "a few terms, each with its own weight"),
    "pooled": ("Pooled", "one LS model for all tasks"),
    "mean": ("Guessing", "always the average rating"),
}


class MethodRow(NamedTuple):
    name: str
    description: str
    figures: dict[str, Any]  # its row of comparison.csv
    lowest: list[Term]  # in the first task
    highest: list[Term]


def method_rows(run: Run, comparison: list[dict[str, Any]]) -> list[MethodRow]:
    lists, rows = TermLists(run.model, run.model.tasks[0], run.findings.synonyms[0]), []
    for figures in comparison:
        fit = run.comparison.results[figures["method"]].fit
        ends = [_heaviest(lists, sign * fit.weights[0]) if fit else [] for sign in (-1, 1)]
        rows.append(MethodRow(*METHODS[figures["method"]], figures, *ends))
    return rows


def _heaviest(lists: TermLists, weights: Floats) -> list[Term]:
    """What the method itself puts first; among equal weights, the commonest terms."""
    terms = np.flatnonzero((weights > 0) & (lists.task.trust.reviews > 0))
    return lists.leading(largest_first(terms, weights, CANDIDATES_A_PLACE * LEADING_TERMS), LEADING_TERMS)


def error_by_groups(run: Run) -> Chart | None:
    """None if only one number of groups was tried."""
    results = run.comparison.results
    ours = results[OURS]
    if len(ours.mse_by_groups) < 2 or ours.fit is None:
        return None
    counts = sorted({count for result in results.values() for count in result.mse_by_groups})
    ticks = {math.log(count): str(count) for count in counts}
    x = named_axis("Number of groups, Q", list(ticks), ticks)
    lines = []
    for number, result in enumerate(each for name, each in results.items() if name not in (OURS, "mean")):
        errors = {math.log(count): mse for count, mse in result.mse_by_groups.items()}
        if len(errors) < 2:
            errors = dict.fromkeys([x.low, x.high], result.mse)
        style = f"other{number % N_LINE_STYLES}"
        lines.append(Line(list(errors), list(errors.values()), style, METHODS[result.method][0]))
    own = Line([*map(math.log, ours.mse_by_groups)], [*ours.mse_by_groups.values()], "own", "This model")
    dots = [Dots(own.x, own.y, "own")]
    if (chosen := ours.fit.setting.groups) in ours.mse_by_groups:
        dots.insert(0, Dots([math.log(chosen)], [ours.mse_by_groups[chosen]], "chosen", f"chosen: {chosen}"))
    y = linear_axis("Mean squared error", [mse for line in (own, *lines) for mse in line.y])
    return make_chart(x, y, [*lines, own], dots)


def ridge_against_levels(run: Run) -> Chart:
    """Of the first task. Every group gets the same number of dots, or the small ones would get none."""
    task, ridge = run.model.tasks[0], run.comparison.ridge_weights[0]
    levels = [0.0, *task.levels.tolist()]
    dots = []
    for number, level in enumerate(levels):
        weights = np.sort(ridge[task.groups == number])
        evenly = np.linspace(0, len(weights) - 1, min(len(weights), DOTS // len(levels))).round().astype(int)
        style = "up" if level > 0 else "down" if level < 0 else "plain"
        dots.append(Dots(weights[evenly].tolist(), [level] * len(evenly), f"cloud {style}"))
    ends = [min(levels), max(levels)]
    x = linear_axis("Weight on its own (LS)", [*ends, *(weight for each in dots for weight in each.x)])
    return make_chart(x, linear_axis("Shared weight", ends), [Line(ends, ends, "guide")], dots)


def predicted_against_true(run: Run) -> Chart:
    ratings = np.concatenate([task.ratings for task in run.comparison.held_out])
    predictions = np.concatenate(run.comparison.results[OURS].predictions)
    low, high = float(ratings.min()), float(ratings.max())
    values, bins = np.unique(ratings, return_inverse=True)
    gap = np.diff(values).min(initial=high - low)
    if len(values) > RATING_BINS:
        _, bins = np.unique(np.rint((ratings - low) / (high - low) * (RATING_BINS - 1)), return_inverse=True)
    true_means, means = (np.bincount(bins, each) / np.bincount(bins) for each in (ratings, predictions))

    rng = np.random.default_rng(0)
    shown = rng.choice(len(ratings), min(DOTS, len(ratings)), replace=False)
    nudged = ratings[shown] + gap * rng.uniform(-0.22, 0.22, len(shown))
    dots = Dots(nudged.tolist(), predictions[shown].tolist(), "cloud plain")
    lines = [Line([low, high], [low, high], "guide"), Line(true_means.tolist(), means.tolist())]
    x = linear_axis("True rating", [low, high, *dots.x])
    return make_chart(x, linear_axis("Predicted rating", [low, high, *dots.y]), lines, [dots])
