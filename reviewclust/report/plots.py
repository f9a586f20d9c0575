"""The report's three plots."""

import math
from dataclasses import replace
from itertools import cycle

import numpy as np

from reviewclust.report.charts import Axis, Plot, Series, axis, draw
from reviewclust.report.methods import method_name
from reviewclust.selection.options import OURS
from reviewclust.training.run import Run

DOTS = 600
RATING_BINS = 11
BLUE, ORANGE, GREY, INK = "#0b62a4", "#c75400", "#7a828c", "#1c2430"
# Okabe and Ito's colours, each with dashes of its own for print.
_BASELINE_STYLES = (
    (GREY, "6 4"),
    ("#e69f00", "10 3"),
    ("#009e73", "2 3"),
    ("#cc79a7", "10 3 2 3"),
    ("#56b4e9", "4 2"),
    ("#d55e00", "14 5"),
    (INK, "1 5"),
    ("#8c6d31", "6 2 2 2 2 2"),
)


def error_by_groups(run: Run) -> Plot:
    results = run.comparison.results
    counts = sorted({count for result in results.values() for count in result.mse_by_groups})
    ticks = {math.log(count): str(count) for count in counts}
    x = Axis("Number of groups, Q", min(ticks) - 0.1, max(ticks) + 0.1, ticks)
    baselines = [result for name, result in results.items() if name not in (OURS, "mean")]
    series = []
    for result, (colour, dashes) in [
        *zip(baselines, cycle(_BASELINE_STYLES)),
        (results[OURS], (BLUE, "none")),
    ]:
        errors = {math.log(count): mse for count, mse in result.mse_by_groups.items()}
        if len(errors) < 2 and result.method != OURS:
            errors = dict.fromkeys([x.low, x.high], result.mse)
        places, heights = np.array(list(errors.items())).T
        series.append(Series(places, heights, colour, method_name(result.method), dashes))
    series.append(replace(series[-1], label="", dashes=None))
    return draw(series, x, axis("Mean squared error", [each.y for each in series]))


def ridge_against_levels(run: Run) -> Plot:
    """Of the first task. Every group gets the same number of dots, or the small ones would get none."""
    task, ridge = run.model.tasks[0], run.comparison.ridge_weights[0, run.listed]
    numbers = np.unique(task.groups)
    series = []
    for number in numbers:
        members = np.flatnonzero(task.groups == number)
        evenly = np.unique(np.linspace(0, len(members) - 1, DOTS // len(numbers)).round().astype(int))
        level = task.weights[members[evenly]]
        colour = BLUE if level[0] > 0 else ORANGE if level[0] < 0 else GREY
        series.append(Series(np.sort(ridge[members])[evenly], level, colour, dashes=None))
    x, y = [each.x for each in series], [each.y for each in series]
    ends = np.array([min(map(min, y)), max(map(max, y))])
    series.append(Series(ends, ends, GREY, "equal weights", "6 4"))
    return draw(series, axis("Ridge's weight", [*x, ends]), axis("Shared weight", y))


def predicted_against_true(run: Run) -> Plot:
    ratings = np.concatenate([task.ratings for task in run.comparison.held_out])
    predictions = np.concatenate(run.comparison.results[OURS].predictions)
    ends = np.array([ratings.min(), ratings.max()])
    values, bins = np.unique(ratings, return_inverse=True)
    gap = np.diff(values).min(initial=np.ptp(ends))
    if len(values) > RATING_BINS:
        _, bins = np.unique(
            np.rint((ratings - ends[0]) / np.ptp(ends) * (RATING_BINS - 1)), return_inverse=True
        )
    true_means, means = (np.bincount(bins, each) / np.bincount(bins) for each in (ratings, predictions))

    rng = np.random.default_rng(0)
    shown = rng.choice(len(ratings), min(DOTS, len(ratings)), replace=False)
    jittered = ratings[shown] + gap * rng.uniform(-0.22, 0.22, len(shown))
    series = [
        Series(jittered, predictions[shown], BLUE, dashes=None),
        Series(ends, ends, GREY, "perfect", "6 4"),
        Series(true_means, means, INK, "average prediction"),
    ]
    return draw(series, axis("True rating", [jittered, ends]), axis("Predicted rating", [predictions, ends]))
