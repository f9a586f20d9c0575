"""The second score: the same kind of grouped model, fitted to how extreme the rating is.

One score cannot tell "okay, but" from praise and blame that cancel. This one is high for the words of extreme
ratings, good or bad, and low for those of middling ones. It is not tuned: its settings follow the first's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.curve import Surface
from reviewclust.optim.default.pruning import Pruned, best_places
from reviewclust.optim.default.solver import solve_path
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solvers.ridge import solve_ridge
from reviewclust.selection.curve_fitting import fit_surface
from reviewclust.selection.dataset import HeldOut
from reviewclust.selection.folds import NOTHING, OuterSplit
from reviewclust.selection.methods import GROUP_COUNTS, Method, Setting, on_grid
from reviewclust.selection.results import Estimates, IntensityFit
from reviewclust.selection.term_selection import Usefulness
from reviewclust.selection.training_set import TrainingSet
from reviewclust.selection.tuning import Choice, Tuner

# The target is noisy, and neither solving more exactly than this nor refitting the kept terms predicts better.
TOLERANCE = 0.08
# It keeps a term for so many uses of terms in the reviews, within these bounds.
USES_A_TERM, FEWEST_TERMS, MOST_TERMS = 100, 1000, 20_000
# It must save this share of the error, to be worth reading; and the error of this many rows,
# since a surface fits its own rows a little better than a curve even by chance.
LEAST_GAIN, LEAST_GAIN_IN_ROWS = 0.005, 12


@dataclass(frozen=True)
class IntensityMethod(Method):
    """All tasks share it: which words are strong depends little on what is rated, and small tasks gain."""

    finals: dict[Setting, IntensityFit] = field(default_factory=dict)

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        # Two to four times the first score's penalty does equally well, and a power of two lets folds share fits.
        penalty = float(2 ** np.ceil(np.log2(2 * alpha).round(6).clip(min=0)))
        return [(Setting(penalty, min(self.options.groups or GROUP_COUNTS[-1], GROUP_COUNTS[-1])),)]

    def prepare_refit(self, training: TrainingSet, setting: Setting) -> None:
        if setting not in self.finals:
            self.finals[setting] = self._fit(training, setting)

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterator[Floats]:
        yield np.tile(self._fit(training, path[0]).weights, (self.n_tasks, 1))

    def intercepts(self, training: TrainingSet, weights: Floats) -> Floats:
        return np.full(self.n_tasks, training.extremeness.intercept(weights[0]))

    def _fit(self, training: TrainingSet, setting: Setting) -> IntensityFit:
        design, width = training.extremeness, len(training.columns)
        loss = RidgeLoss(design, setting.alpha / training.extremeness_variances)
        weights, unrounded = np.zeros((2, width))
        # With only two values on the scale, no rating is more extreme than its value says.
        if width and design.target_norm > 1e-6 * design.total_weight:
            unrounded[:] = solve_ridge(loss, None, TOLERANCE)
            kept = Pruned(np.arange(width), loss, unrounded.copy())
            usefulness = Usefulness(training.expected_norms)
            if self.options.neutral_terms:
                n_terms = int(np.clip(training.support.sum() / USES_A_TERM, FEWEST_TERMS, MOST_TERMS))
                best = best_places(usefulness(kept), n_terms)
                kept = Pruned(best, loss.restrict(best), unrounded[best])
            if kept.weights.any():
                assert setting.groups
                rounding = usefulness.loss_for_grouping(kept) if self.options.term_penalties else kept.loss
                (grouping,) = solve_path(
                    rounding, on_grid(kept.weights), [setting.groups], 0, free_zero=self.options.neutral_terms
                )
                weights[kept.columns] = grouping.weights
        # The words explain little of the target, so nearly all its variance is noise.
        estimates = Estimates(
            unrounded, design.column_norms, loss.penalty, design.target_norm / design.total_weight
        )
        return IntensityFit(weights, design.intercept(weights), estimates)


class SecondScore:
    """One second score for all methods, so that they differ in the first alone. Each fits its own surface."""

    def __init__(self, tuner: Tuner, alphas: dict[OuterSplit, float]) -> None:
        self.tuner, self.method = tuner, IntensityMethod("intensity", tuner.options, tuner.dataset.n_tasks)
        self.settings = tuner.tune(self.method, alphas) if tuner.options.intensity else {}
        self.pays = {outer: [False] * tuner.dataset.n_tasks for outer in tuner.outers}

    def decide(self, method: Method, outer: OuterSplit, choice: Choice) -> None:
        """Keep it for the tasks in which it lowers this method's error on the split's own tuning rows."""
        if not self.settings:
            return
        for task, (scores, intensities, rows) in enumerate(self.tuning_data(method, outer, choice)):
            surface = fit_surface(scores, intensities, rows.ratings, rows.weights)
            one, two = (
                rows.mean((predicted - rows.ratings) ** 2)
                for predicted in (choice.curves[task](scores), surface(scores, intensities))
            )
            n_rows = rows.weights.sum() ** 2 / (rows.weights @ rows.weights)
            least = max(LEAST_GAIN, LEAST_GAIN_IN_ROWS / n_rows)
            self.pays[outer][task] = surface.has_intensity and two < one * (1 - least)

    def surfaces(self, method: Method, outer: OuterSplit, choice: Choice) -> list[Surface]:
        return [
            fit_surface(scores, intensities, rows.ratings, rows.weights) if pays else Surface.of(curve)
            for (scores, intensities, rows), pays, curve in zip(
                self.tuning_data(method, outer, choice), self.pays[outer], choice.curves, strict=True
            )
        ]

    def tuning_data(
        self, method: Method, outer: OuterSplit, choice: Choice
    ) -> list[tuple[Floats, Floats, HeldOut]]:
        """By task: both held-out scores of the split's tuning rows, and those rows."""
        tuner = self.tuner
        scores = tuner.tuning_scores(method, outer, choice.setting)
        intensities: list[Floats] = [np.zeros(len(each)) for each in scores]
        if self.settings:
            intensities = tuner.tuning_scores(self.method, outer, self.settings[outer][0])
        return list(zip(scores, intensities, tuner.tuning_rows[outer], strict=True))

    def held_out_scores(self, outer: OuterSplit, subfold: int, task: int) -> Floats | float:
        if not self.settings:
            return 0.0
        return self.tuner.scores[self.method.name, outer.left_out, self.settings[outer][0]][subfold][task]

    def final_fit(self) -> IntensityFit | None:
        final = self.tuner.final_split
        if not any(self.pays[final]):
            return None
        self.method.prepare_refit(self.tuner.training_sets[NOTHING], self.settings[final][0])
        return self.method.finals[self.settings[final][0]]
