"""Run trial fits, and choose each model's settings and curve from its own splits alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from operator import call
from typing import Any

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.curve import Curve
from reviewclust.optim.solution import first_adequate
from reviewclust.selection.curve_fitting import fit_curve
from reviewclust.selection.dataset import Dataset, HeldOut, Scores
from reviewclust.selection.folds import NOTHING, OuterSplit, Split, Subfolds, nested_splits
from reviewclust.selection.methods import Method, Setting
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import add_up
from reviewclust.selection.training_set import ALPHAS, TrainingSet
from reviewclust.threads import map_in_threads

# The error that simplicity may cost, as a share of the best. Together they make about 1%.
SLACK_FOR_TERMS, SLACK_FOR_GROUPS = 0.005, 0.003
# A step along the path of penalties must save the error of this many rows, or it may be chance.
LEAST_GAIN_IN_ROWS = 2
RATINGS_TO_OVERRULE = 40
# Q groups need about 4Q² reviews to be told apart, though these many are always allowed.
REVIEWS_A_GROUP_SQUARED, ALWAYS_ALLOWED_GROUPS = 4, 5


class CrossValidation:
    """What all methods share: the models to tune, their held-out rows, and the training set of each fit."""

    def __init__(self, dataset: Dataset, options: TrainingOptions) -> None:
        self.dataset, self.options = dataset, options
        plan = dataset.plan
        self.folds, self.final = nested_splits(plan.n_folds, plan.n_subfolds, dataset.n_rows, plan.one_part)
        self.outers = [*self.folds, self.final]
        self._held_out = [
            [dataset.held_out(task, subfold) for subfold in range(plan.n_subfolds)]
            for task in range(dataset.n_tasks)
        ]
        self.tuning_rows = {outer: self.rows(outer.inner) for outer in self.outers}
        left_outs = list(dict.fromkeys(left_out for outer in self.outers for left_out in outer.fits))
        built = self.for_each(lambda left_out: TrainingSet(dataset, left_out, options), left_outs)
        self.training_sets: dict[Subfolds, TrainingSet] = dict(zip(left_outs, built, strict=True))
        if plan.one_part:
            self.training_sets[NOTHING].starts_from = self.training_sets[self.folds[0].left_out]

    def rows(self, splits: Sequence[Split]) -> list[HeldOut]:
        """By task, those that the splits are scored on."""
        return [add_up([task[subfold] for _, subfold in splits]) for task in self._held_out]

    def error(self, outer: OuterSplit, predictions: Sequence[Floats | float]) -> float:
        """The mean squared error of these predictions, by task, for a model's `tuning_rows`."""
        tasks = list(zip(self.tuning_rows[outer], predictions, strict=True))
        total = sum(rows.weights @ (predicted - rows.ratings) ** 2 for rows, predicted in tasks)
        return float(total / sum(rows.weights.sum() for rows, _ in tasks))

    def variance(self, outer: OuterSplit) -> float:
        return self.error(outer, [rows.mean(rows.ratings) for rows in self.tuning_rows[outer]])

    def for_each(self, function: Callable[[Subfolds], Any], left_outs: list[Subfolds]) -> list[Any]:
        jobs = 1 if self.dataset.shares_out_rows else self.options.jobs
        return list(map_in_threads(function, left_outs, jobs, ahead=len(left_outs)))


@dataclass(frozen=True, eq=False)
class Choice:
    """A setting, and how it does on one model's tuning rows."""

    setting: Setting
    curves: list[Curve]  # by task
    error: float


class Tuner:
    """One method's trial fits. A fit that several models need is made once."""

    def __init__(self, cv: CrossValidation, method: Method) -> None:
        self.cv, self.method = cv, method
        self.tried: dict[OuterSplit, list[Setting]] = {}  # in the latest stage
        self._chosen_before: dict[OuterSplit, Choice] = {}  # in the stage before that
        self._scores: dict[tuple[Subfolds, Setting], Scores] = {}
        self._choices: dict[tuple[OuterSplit, Setting], Choice] = {}

    def tune(self, alphas: dict[OuterSplit, float]) -> None:
        """Take all models through the method's stages. A stage ends when it has nothing new to try."""
        starts = {outer: Setting(alpha) for outer, alpha in alphas.items()}
        chosen: dict[OuterSplit, Choice] = {}
        for stage in self.method.stages():
            self._chosen_before, self.tried = dict(chosen), {outer: [] for outer in starts}
            new = {outer: stage(start, None) for outer, start in starts.items()}
            while new:
                self.run((fit, each) for outer in new for fit, _ in outer.inner for each in new[outer])
                for outer in list(new):
                    self.tried[outer] += new.pop(outer)
                    chosen[outer] = self.choose(outer)
                    near = stage(starts[outer], chosen[outer].setting)
                    if untried := [each for each in near if each not in self.tried[outer]]:
                        new[outer] = untried
            starts = {outer: choice.setting for outer, choice in chosen.items()}

    def run(self, requests: Iterable[tuple[Subfolds, Setting]]) -> None:
        """Fit and score each setting without those subfolds, unless that has been done."""
        paths: dict[Subfolds, dict[Setting, list[Setting]]] = {}
        for left_out, setting in dict.fromkeys(requests):
            if (left_out, setting) not in self._scores:
                paths.setdefault(left_out, {}).setdefault(replace(setting, groups=None), []).append(setting)

        def fit_paths(left_out: Subfolds) -> None:
            training = self.cv.training_sets[left_out]
            for path in paths[left_out].values():
                for setting, weights in zip(path, self.fit(left_out, path), strict=True):
                    intercepts = self.method.intercepts(training, weights)
                    scores = self.cv.dataset.scores(left_out, training.widen(weights), intercepts)
                    self._scores[left_out, setting] = scores

        # The longest jobs go first, so that the last worker is not left alone with one.
        self.cv.for_each(fit_paths, sorted(paths, key=lambda each: (-len(paths[each]), len(each))))

    def fit(self, left_out: Subfolds, path: Sequence[Setting]) -> Iterable[Floats]:
        training = self.cv.training_sets[left_out]
        if len(training.columns) == 0:  # a tiny fold may have no vocabulary
            return [np.zeros((len(training.designs), 0))] * len(path)
        return self.method.fit(training, path)

    def scores(self, splits: Sequence[Split], setting: Setting) -> list[Floats]:
        """By task, for the `rows` of these splits."""
        by_split = [self._scores[left_out, setting][subfold] for left_out, subfold in splits]
        return [np.concatenate(task) for task in zip(*by_split, strict=True)]

    def choose(self, outer: OuterSplit, groups: int | None = None) -> Choice:
        """The simplest setting whose error is practically the best, also of the stage before.

        Among settings with groups, it has the number of `groups` that is given here, or else by the user.
        """
        groups = groups or self.cv.options.groups
        settings = [each for each in self.tried[outer] if not groups or each.groups in (groups, None)]
        most_groups = max((self.cv.dataset.n_rows / REVIEWS_A_GROUP_SQUARED) ** 0.5, ALWAYS_ALLOWED_GROUPS)
        allowed = [each for each in settings if (each.groups or 0) <= most_groups] or settings
        allowed.sort(key=lambda setting: (setting.groups or 0, setting.terms or 0))
        choices = [self.assess(outer, setting) for setting in allowed]
        simplest, fullest = allowed[0], allowed[-1]
        if (simplest.groups, simplest.terms) == (fullest.groups, fullest.terms):
            return min(choices, key=lambda choice: choice.error)

        reference = self._chosen_before.get(outer, choices[-1])
        errors, floor = self._steadied_errors(outer, choices, reference), 1e-4 * self.cv.variance(outer)
        if fullest.groups:
            return choices[first_adequate(errors, SLACK_FOR_GROUPS, floor)]
        place = first_adequate([*errors, reference.error], SLACK_FOR_TERMS, floor)
        return choices[place if place < len(choices) else int(np.argmin(errors))]

    def _steadied_errors(self, outer: OuterSplit, choices: list[Choice], reference: Choice) -> Floats:
        """The errors of simplified models, with less noise than their own measurements have.

        If the fuller model is right on average, simplifying adds the mean square of what it changes in the
        predictions, which needs no ratings. The ratings overrule that as far as there are enough of them.
        """
        weights = np.concatenate([rows.weights for rows in self.cv.tuning_rows[outer]])
        fuller, *simpler = (
            np.concatenate(list(map(call, choice.curves, self.scores(outer.inner, choice.setting))))
            for choice in (reference, *choices)
        )
        added = np.array([np.average((each - fuller) ** 2, weights=weights) for each in simpler])
        evidence = weights.sum() * added / RATINGS_TO_OVERRULE
        believed = evidence / (evidence + reference.error + 1e-300)
        return believed * [choice.error for choice in choices] + (1 - believed) * (reference.error + added)

    def assess(self, outer: OuterSplit, setting: Setting) -> Choice:
        if (outer, setting) not in self._choices:
            scores = self.scores(outer.inner, setting)
            curves = [
                fit_curve(own, rows.ratings, rows.weights)
                if self.cv.options.curve
                else Curve.clipping(rows.ratings.min(), rows.ratings.max())
                for own, rows in zip(scores, self.cv.tuning_rows[outer], strict=True)
            ]
            error = self.cv.error(outer, list(map(call, curves, scores)))
            self._choices[outer, setting] = Choice(setting, curves, error)
        return self._choices[outer, setting]


def choose_alphas(cv: CrossValidation) -> dict[OuterSplit, float]:
    """Each model walks down the path of penalties, or else up, while ridge's error on its splits falls."""
    ridge, start = Tuner(cv, Method("ls", cv.options, cv.dataset)), cv.training_sets[NOTHING].first_alpha
    first, worth_a_step = ALPHAS.index(start), 1 - LEAST_GAIN_IN_ROWS / cv.dataset.n_rows
    best = dict.fromkeys(cv.outers, start)
    errors: dict[OuterSplit, dict[float, float]] = {outer: {} for outer in cv.outers}
    _solve_ridges(cv, best)
    for alphas in (ALPHAS[first:], ALPHAS[:first][::-1]):
        walking = [outer for outer in cv.outers if best[outer] == start]
        for alpha in alphas:
            ridge.run((fit, Setting(alpha)) for outer in walking for fit, _ in outer.inner)
            for outer in walking:
                errors[outer][alpha] = ridge.assess(outer, Setting(alpha)).error
                if errors[outer][alpha] < errors[outer][best[outer]] * worth_a_step:
                    best[outer] = alpha
            walking = [outer for outer in walking if best[outer] == alpha]
    if not cv.dataset.plan.one_part:  # half a step gains a large corpus nothing, and costs another solve
        best = {outer: _refined(alpha, errors[outer]) for outer, alpha in best.items()}
    _solve_ridges(cv, best)
    return best


def _solve_ridges(cv: CrossValidation, alphas: dict[OuterSplit, float]) -> None:
    """Ahead of need, so that the final model's long solves are not left to run alone."""

    def solve(left_out: Subfolds) -> None:
        for alpha in {alpha for outer, alpha in alphas.items() if left_out in outer.fits}:
            cv.training_sets[left_out].ridge(alpha)

    if not cv.dataset.plan.one_part:  # where the threads share each solve anyway
        cv.for_each(solve, sorted(cv.training_sets, key=len))


def _refined(best: float, errors: dict[float, float]) -> float:
    """The penalty halfway to a neighbour on the path, if a parabola through the three errors prefers that."""
    tried = sorted(errors)
    place = tried.index(best)
    if place in (0, len(tried) - 1):
        return best
    around = np.log2(tried[place - 1 : place + 2])
    parabola = np.polyfit(around, [errors[alpha] for alpha in tried[place - 1 : place + 2]], 2)
    halfway = (around + around[1]) / 2
    return float(2 ** halfway[np.argmin(np.polyval(parabola, halfway))])
