"""The second score: the same kind of grouped model, fitted to how extreme the rating is.

One score cannot tell "okay, but" from praise and blame that cancel. This one is high for the words of extreme
ratings, good or bad, and low for those of middling ones. It is not tuned: its settings follow the first's.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from operator import call

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.curve import Surface
from reviewclust.optim.default.descent import solve_path
from reviewclust.optim.default.pruning import Pruned, best_places
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solvers.ridge import solve_ridge
from reviewclust.selection.curve_fitting import fit_surface
from reviewclust.selection.folds import NOTHING, OuterSplit, Split
from reviewclust.selection.methods import GROUP_COUNTS, Method, Setting, counts_of, on_grid
from reviewclust.selection.results import Estimates, IntensityFit
from reviewclust.selection.term_selection import Usefulness
from reviewclust.selection.training_set import TrainingSet
from reviewclust.selection.tuning import Choice, CrossValidation, Tuner
from reviewclust.threads import beside

# The target is noisy, and neither solving more exactly than this nor refitting the kept terms predicts better.
TOLERANCE = 0.08
# It keeps a term for so many uses of terms in the reviews, within these bounds.
USES_A_TERM, FEWEST_TERMS, MOST_TERMS = 100, 1000, 20_000
# It must save this share of the error, to be worth reading; and the error of this many rows,
# since a surface fits its own rows a little better than a curve even by chance.
LEAST_GAIN, LEAST_GAIN_IN_ROWS = 0.005, 12


class IntensityMethod(Method):
    """All tasks share it: which words are strong depends little on what is rated, and small tasks gain."""

    def setting(self, alpha: float) -> Setting:
        # Two to four times the first score's penalty does equally well, and a power of two lets folds share fits.
        penalty = float(2 ** np.ceil(np.log2(2 * alpha).round(6).clip(min=0)))
        return Setting(penalty, min(self.options.groups or GROUP_COUNTS[-1], GROUP_COUNTS[-1]))

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterable[Floats]:
        return [np.tile(self.fit_once(training, each).weights, (self.dataset.n_tasks, 1)) for each in path]

    def intercepts(self, training: TrainingSet, weights: Floats) -> Floats:
        return np.full(len(weights), training.extremeness.intercept(weights[0]))

    def fit_once(self, training: TrainingSet, setting: Setting) -> IntensityFit:
        design, options = training.extremeness, self.options
        loss = RidgeLoss(design, setting.alpha / training.extremeness_variances)
        weights, unrounded = np.zeros((2, design.n_features))
        # With only two values on the scale, no rating is more extreme than its value says.
        if design.n_features and design.target_norm > 1e-6 * design.total_weight:
            unrounded[:] = solve_ridge(loss, None, TOLERANCE)
        kept, usefulness = Pruned.whole(loss, unrounded), Usefulness(training.expected_norms)
        if options.neutral_terms:
            n_terms = int(np.clip(training.support.sum() / USES_A_TERM, FEWEST_TERMS, MOST_TERMS))
            best = best_places(usefulness(kept), n_terms)
            kept = Pruned(best, loss.restrict(best), unrounded[best])
        if kept.weights.any():
            rounding = usefulness.loss_for_grouping(kept) if options.term_penalties else kept.loss
            (grouping,) = solve_path(
                rounding, on_grid(kept.weights), counts_of([setting]), 0, free_zero=options.neutral_terms
            )
            weights[kept.columns] = grouping.weights
        # The words explain little of the target, so nearly all its variance is noise.
        noise = design.target_norm / design.total_weight
        estimates = Estimates(unrounded, design.column_norms, loss.penalty, noise)
        return IntensityFit(weights, design.intercept(weights), estimates)


class SecondScore:
    """One second score for all methods, so that they differ in the first alone. Each fits its own surface."""

    def __init__(self, cv: CrossValidation, alphas: dict[OuterSplit, float]) -> None:
        method = IntensityMethod("intensity", cv.options, cv.dataset)
        self.cv, self._fits = cv, Tuner(cv, method)
        self._settings = {outer: method.setting(alpha) for outer, alpha in alphas.items()}
        self._pays = {outer: [False] * cv.dataset.n_tasks for outer in cv.outers}
        self._surfaces: dict[Choice, list[Surface]] = {}
        self.final_fit: IntensityFit | None = None
        if cv.options.intensity:
            needed = [(fit, each) for outer, each in self._settings.items() for fit in outer.fits if fit]
            self.final_fit, _ = beside(
                partial(method.fit_once, cv.training_sets[NOTHING], self._settings[cv.final]),
                partial(self._fits.run, needed),
                cv.options.jobs,
            )

    def decide(self, tuner: Tuner) -> None:
        """Keep it for the models and tasks in which it lowers this method's error on their own tuning rows."""
        for outer in self.cv.outers if self.cv.options.intensity else ():
            choice = tuner.choose(outer)
            scores, intensities = tuner.scores(outer.inner, choice.setting), self.scores(outer, outer.inner)
            for task, rows in enumerate(self.cv.tuning_rows[outer]):
                surface = fit_surface(scores[task], intensities[task], rows.ratings, rows.weights)
                one = rows.error(choice.curves[task](scores[task]))
                two = rows.error(surface(scores[task], intensities[task]))
                n_rows = rows.weights.sum() ** 2 / (rows.weights @ rows.weights)
                least = max(LEAST_GAIN, LEAST_GAIN_IN_ROWS / n_rows)
                self._pays[outer][task] = surface.has_intensity and two < one * (1 - least)
        if not any(self._pays[self.cv.final]):
            self.final_fit = None

    def scores(self, outer: OuterSplit, splits: Sequence[Split]) -> list[Floats]:
        """By task, a model's intensities for the rows of these splits."""
        if self.cv.options.intensity:
            return self._fits.scores(splits, self._settings[outer])
        return [np.zeros(len(rows.ratings)) for rows in self.cv.rows(splits)]

    def surfaces(self, tuner: Tuner, outer: OuterSplit, choice: Choice) -> list[Surface]:
        if choice not in self._surfaces:
            scores, intensities = tuner.scores(outer.inner, choice.setting), self.scores(outer, outer.inner)
            self._surfaces[choice] = [
                fit_surface(scores[task], intensities[task], rows.ratings, rows.weights)
                if self._pays[outer][task]
                else Surface.of(choice.curves[task])
                for task, rows in enumerate(self.cv.tuning_rows[outer])
            ]
        return self._surfaces[choice]

    def predict(
        self, tuner: Tuner, outer: OuterSplit, choice: Choice, splits: Sequence[Split]
    ) -> list[Floats]:
        """By task, the ratings that a model makes of both scores, for the rows of these splits."""
        scores = tuner.scores(splits, choice.setting)
        return list(map(call, self.surfaces(tuner, outer, choice), scores, self.scores(outer, splits)))
