"""Run trial fits, and choose each model's settings and curve from its own splits alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.curve import Curve
from reviewclust.optim.solution import first_adequate
from reviewclust.selection.curve_fitting import fit_curve
from reviewclust.selection.dataset import Dataset, HeldOut, Scores
from reviewclust.selection.folds import NOTHING, OuterSplit, Subfolds, nested_splits
from reviewclust.selection.methods import Method, Ridge, Setting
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


@dataclass(frozen=True, eq=False)
class Choice:
    setting: Setting
    curves: list[Curve]  # by task
    error: float


class Tuner:
    def __init__(self, dataset: Dataset, options: TrainingOptions) -> None:
        self.dataset, self.options = dataset, options
        self.fold_splits, self.final_split = nested_splits(
            dataset.n_folds, dataset.n_subfolds, dataset.n_rows, dataset.one_part
        )
        self.outers = [*self.fold_splits, self.final_split]
        self.held_out = {
            subfold: [dataset.held_out(task, subfold) for task in range(dataset.n_tasks)]
            for subfold in range(dataset.n_subfolds)
        }
        # By model, then by task: the rows that its splits are scored on.
        self.tuning_rows: dict[OuterSplit, list[HeldOut]] = {
            outer: [
                add_up(task) for task in zip(*(self.held_out[each] for _, each in outer.inner), strict=True)
            ]
            for outer in self.outers
        }
        left_outs = list(dict.fromkeys(left_out for outer in self.outers for left_out in outer.fits))
        built = self._for_each(lambda left_out: TrainingSet(dataset, left_out, options), left_outs)
        self.training_sets: dict[Subfolds, TrainingSet] = dict(zip(left_outs, built, strict=True))
        if dataset.one_part:
            self.training_sets[NOTHING].starts_from = self.training_sets[self.fold_splits[0].left_out]
        self.scores: dict[tuple[str, Subfolds, Setting], Scores] = {}
        self._choices: dict[tuple[str, OuterSplit, Setting], Choice] = {}
        self._earlier_choices: dict[tuple[str, OuterSplit], Choice] = {}

    def choose_alphas(self) -> dict[OuterSplit, float]:
        """Each model walks down the path of penalties, or else up, while ridge's error on its splits falls."""
        ridge = Ridge("ls", self.options, self.dataset.n_tasks)
        start = self.training_sets[NOTHING].first_alpha
        worth_a_step = 1 - LEAST_GAIN_IN_ROWS / self.dataset.n_rows
        best = dict.fromkeys(self.outers, start)
        errors: dict[OuterSplit, dict[float, float]] = {outer: {} for outer in self.outers}
        first = ALPHAS.index(start)
        # The final model's first solve is the longest, and must not be left to run alone later.
        trial_fits = [split.left_out for outer in self.outers for split in outer.inner]
        self.run(ridge, [(left_out, (Setting(start),)) for left_out in [NOTHING, *trial_fits]])
        for alphas in (ALPHAS[first:], ALPHAS[:first][::-1]):
            walking = [outer for outer in self.outers if best[outer] == start]
            for alpha in alphas:
                # A model's own fit is needed only at the penalty that it ends with.
                self.run(
                    ridge, [(split.left_out, (Setting(alpha),)) for outer in walking for split in outer.inner]
                )
                for outer in walking:
                    errors[outer][alpha] = self.assess(ridge, outer, Setting(alpha)).error
                    if errors[outer][alpha] < errors[outer][best[outer]] * worth_a_step:
                        best[outer] = alpha
                walking = [outer for outer in walking if best[outer] == alpha]
        if self.dataset.one_part:  # half a step gains a large corpus nothing, and costs another solve
            return best
        return {outer: _refined(alpha, errors[outer]) for outer, alpha in best.items()}

    def tune(self, method: Method, alphas: dict[OuterSplit, float]) -> dict[OuterSplit, list[Setting]]:
        """Take each model through the method's stages. Gives the settings of its last, all of them scored."""
        paths = {outer: method.paths(alpha) for outer, alpha in alphas.items()}
        while True:
            tried, chosen = self._search(method, alphas, paths)
            paths = {outer: [method.next_path(chosen[outer].setting, self.dataset.n_rows)] for outer in paths}
            if not paths[self.final_split][0]:
                return tried
            self._earlier_choices |= {(method.name, outer): choice for outer, choice in chosen.items()}

    def _search(
        self,
        method: Method,
        alphas: dict[OuterSplit, float],
        paths: dict[OuterSplit, list[tuple[Setting, ...]]],
    ) -> tuple[dict[OuterSplit, list[Setting]], dict[OuterSplit, Choice]]:
        """One stage: try these paths, and then the neighbours of each model's choice, until it has none left."""
        tried: dict[OuterSplit, list[Setting]] = {outer: [] for outer in paths}
        chosen, paths = {}, dict(paths)
        while any(paths.values()):
            self.run(method, [(fit, path) for outer in paths for fit in outer.fits for path in paths[outer]])
            for outer, settings in tried.items():
                settings += [setting for path in paths[outer] for setting in path]
                chosen[outer] = self.choose(method, outer, settings)
                near = method.neighbours(chosen[outer].setting, alphas[outer], self.dataset.n_rows)
                paths[outer] = [(setting,) for setting in near if setting not in settings]
        return tried, chosen

    def run(self, method: Method, requests: Iterable[tuple[Subfolds, Sequence[Setting]]]) -> None:
        """Fit and score each path without those subfolds, unless that has been done."""
        jobs: dict[Subfolds, dict[Sequence[Setting], None]] = {}
        for left_out, path in requests:
            # After one held-out part, the final fit starts from that part's, and so waits for it.
            if (method.name, left_out, path[0]) not in self.scores and (
                left_out or not self.dataset.one_part
            ):
                jobs.setdefault(left_out, {})[path] = None

        def fit_paths(left_out: Subfolds) -> None:
            training = self.training_sets[left_out]
            for path in jobs[left_out]:
                if left_out == NOTHING:  # there is nothing to score, but the final fit will start from this
                    method.prepare_refit(training, path[0])
                    continue
                for setting, weights in zip(path, self._fit(method, training, path), strict=True):
                    self.scores[method.name, left_out, setting] = self._score(method, left_out, weights)

        # The longest jobs go first, so that the last worker is not left alone with one.
        self._for_each(fit_paths, sorted(jobs, key=lambda each: (-len(jobs[each]), len(each))))

    def choose(self, method: Method, outer: OuterSplit, settings: Sequence[Setting]) -> Choice:
        """The simplest setting whose error is practically the best, also of the stage before."""
        most_groups = max((self.dataset.n_rows / REVIEWS_A_GROUP_SQUARED) ** 0.5, ALWAYS_ALLOWED_GROUPS)
        allowed = [each for each in settings if (each.groups or 0) <= most_groups] or settings
        allowed = sorted(allowed, key=lambda setting: (setting.groups or 0, setting.terms or 0))
        choices = [self.assess(method, outer, setting) for setting in allowed]
        simplest, fullest = allowed[0], allowed[-1]
        if (simplest.groups, simplest.terms) == (fullest.groups, fullest.terms):
            return min(choices, key=lambda choice: choice.error)

        reference = self._earlier_choices.get((method.name, outer), choices[-1])
        errors = [self._steadied_error(method, outer, choice, reference) for choice in choices]
        floor = 1e-4 * self.variance(outer)
        if fullest.groups:
            return choices[first_adequate(errors, SLACK_FOR_GROUPS, floor)]
        place = first_adequate([*errors, reference.error], SLACK_FOR_TERMS, floor)
        return choices[place if place < len(choices) else int(np.argmin(errors))]

    def _steadied_error(self, method: Method, outer: OuterSplit, choice: Choice, reference: Choice) -> float:
        """The error of a simplified model, with less noise than its own measurement has.

        If the fuller model is right on average, simplifying adds the mean square of what it changes in the
        predictions, which needs no ratings. The ratings overrule that as far as there are enough of them.
        """
        weights = np.concatenate([rows.weights for rows in self.tuning_rows[outer]])
        change = self._predictions(method, outer, choice) - self._predictions(method, outer, reference)
        added = float(np.average(change**2, weights=weights))
        evidence = weights.sum() * added / RATINGS_TO_OVERRULE
        believed = evidence / (evidence + reference.error + 1e-300)
        return believed * choice.error + (1 - believed) * (reference.error + added)

    def _predictions(self, method: Method, outer: OuterSplit, choice: Choice) -> Floats:
        scores = self.tuning_scores(method, outer, choice.setting)
        return np.concatenate([curve(task) for curve, task in zip(choice.curves, scores, strict=True)])

    def assess(self, method: Method, outer: OuterSplit, setting: Setting) -> Choice:
        key = method.name, outer, setting
        if key not in self._choices:
            tasks = list(
                zip(self.tuning_scores(method, outer, setting), self.tuning_rows[outer], strict=True)
            )
            curves = [
                fit_curve(scores, rows.ratings, rows.weights)
                if self.options.curve
                else Curve.clipping(rows.ratings.min(), rows.ratings.max())
                for scores, rows in tasks
            ]
            total = sum(
                rows.weights @ (curve(scores) - rows.ratings) ** 2
                for curve, (scores, rows) in zip(curves, tasks, strict=True)
            )
            self._choices[key] = Choice(
                setting, curves, float(total / sum(rows.weights.sum() for _, rows in tasks))
            )
        return self._choices[key]

    def tuning_scores(self, method: Method, outer: OuterSplit, setting: Setting) -> list[Floats]:
        """By task, a setting's scores for the model's `tuning_rows`."""
        splits = [self.scores[method.name, left_out, setting][subfold] for left_out, subfold in outer.inner]
        return [np.concatenate(task) for task in zip(*splits, strict=True)]

    def variance(self, outer: OuterSplit) -> float:
        """Of the ratings of a model's `tuning_rows`, about each task's mean."""
        tasks = self.tuning_rows[outer]
        total = sum(
            rows.weights @ (rows.ratings - np.average(rows.ratings, weights=rows.weights)) ** 2
            for rows in tasks
        )
        return float(total / sum(rows.weights.sum() for rows in tasks))

    def _for_each(self, function: Callable[[Subfolds], Any], left_outs: list[Subfolds]) -> list[Any]:
        jobs = 1 if self.dataset.shares_out_rows else self.options.jobs
        return list(map_in_threads(function, left_outs, jobs, ahead=len(left_outs)))

    def _fit(self, method: Method, training: TrainingSet, path: Sequence[Setting]) -> Iterable[Floats]:
        if len(training.columns) == 0:  # a tiny fold may have no vocabulary
            return [np.zeros((self.dataset.n_tasks, 0))] * len(path)
        return method.fit(training, path)

    def _score(self, method: Method, left_out: Subfolds, weights: Floats) -> Scores:
        training = self.training_sets[left_out]
        wide = np.zeros((len(weights), self.dataset.n_features))
        wide[:, training.columns] = weights
        return self.dataset.scores(left_out, wide, method.intercepts(training, weights))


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
