"""Regression whose weights take a few distinct values, with its settings given or cross-validated."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.model_selection import GroupKFold, check_cv

from reviewclust.arrays import Floats, Ints
from reviewclust.errors import InputError
from reviewclust.estimators.base import GroupedRegressor
from reviewclust.estimators.validation import TrainingRows, non_negative, one_of, seed_of, whole_number
from reviewclust.optim.default.descent import solve_path
from reviewclust.optim.default.solver import ROUNDS, solve_auto
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import (
    Bands,
    BoundedSizes,
    Clustered,
    GroupingConstraint,
    SparseClustered,
)
from reviewclust.optim.solution import Solution, first_adequate
from reviewclust.optim.solvers.published import RELAXED, solve_published
from reviewclust.optim.solvers.ridge import RidgeMemory, solve_ridge

# The runs that one projection onto bands may have to try; a fit takes tens of projections.
MAX_BAND_TRIALS = 2 * 10**9
RELATIVE_ALPHAS = np.geomspace(1e2, 1e-4, 13)


class ClusteredRegressor(GroupedRegressor):
    """Minimise ‖y − Xw − b‖² + Σⱼ αⱼwⱼ² over weights with at most `n_groups` distinct values.

    Parameters
    ----------
    n_groups : the most distinct weights. With as many as there are features, this is `Ridge(alpha)`.
    alpha : the ridge penalty, one number or one for each feature.
    fit_intercept : whether to fit an unpenalised intercept.
    solver : "auto", or one of the published "pg", "cg" and "cgpg".
    random_state : seeds the search of "auto". None is seed 0.
    max_nonzero : the most non-zero weights. Zero then does not count as a group.
    min_group_size, max_group_size : bounds on the number of features in each group that is used.
    contiguous : whether each group must be one run of neighbouring features, a band.

    "cg" and "cgpg" take none of the last four, and `max_nonzero` goes with none of the other three.

    Attributes
    ----------
    coef_, intercept_ : the linear model.
    levels_ : the shared weights, in increasing order.
    labels_ : each feature's index into `levels_`, or -1 if `max_nonzero` holds it at zero.
    objective_ : the loss reached.
    lower_bound_ : a loss that no weights with `n_groups` values go below. None unless "cg" or "cgpg".
    dual_gap_ : how far the convex relaxation may be from its optimum. None unless "cg" or "cgpg".
    """

    def __init__(
        self,
        n_groups: int = 5,
        alpha: float | ArrayLike = 1.0,
        fit_intercept: bool = True,
        solver: str = "auto",
        random_state: Any = None,
        *,
        max_nonzero: int | None = None,
        min_group_size: int | None = None,
        max_group_size: int | None = None,
        contiguous: bool = False,
    ) -> None:
        self.n_groups = n_groups
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.solver = solver
        self.random_state = random_state
        self.max_nonzero = max_nonzero
        self.min_group_size = min_group_size
        self.max_group_size = max_group_size
        self.contiguous = contiguous

    def _constraint(self) -> GroupingConstraint:
        n_groups = whole_number("n_groups", self.n_groups)
        limits = {
            name: whole_number(name, getattr(self, name))
            for name in ("max_nonzero", "min_group_size", "max_group_size")
            if getattr(self, name) is not None
        }
        asked = [*limits, "contiguous"] if one_of("contiguous", self.contiguous, (True, False)) else [*limits]
        if not asked:
            return Clustered(n_groups)
        if self.solver in RELAXED:
            raise InputError(
                f"solver={self.solver!r} does not support {' or '.join(asked)}. Use 'auto' or 'pg'."
            )
        if "max_nonzero" not in limits:
            size: int = self.n_features_in_
            return self._sized(n_groups, limits.get("min_group_size", 1), limits.get("max_group_size", size))
        if len(asked) > 1:
            raise InputError(f"max_nonzero cannot be combined with {' or '.join(asked[1:])}. Drop one side.")
        return SparseClustered(n_groups, limits["max_nonzero"])

    def _sized(self, n_groups: int, least: int, most: int) -> GroupingConstraint:
        size = self.n_features_in_
        constraint = (Bands if self.contiguous else BoundedSizes)(n_groups, least, min(most, size))
        if not constraint.fits(size):
            raise InputError(
                f"{size} feature(s) cannot be split into at most n_groups={n_groups} groups with "
                f"min_group_size={self.min_group_size} and max_group_size={self.max_group_size}. "
                "Some number of groups q up to n_groups needs q × min_group_size ≤ features ≤ q × max_group_size."
            )
        if self.contiguous and min(n_groups, size) * size * (constraint.most - least + 1) > MAX_BAND_TRIALS:
            raise InputError(
                f"contiguous=True needs n_groups × features × band widths of at most {MAX_BAND_TRIALS:,}. "
                "Set a smaller max_group_size, or sum neighbouring features first."
            )
        return constraint

    def _solve(self, loss: RidgeLoss) -> Solution:
        solver = one_of("solver", self.solver, ("auto", "pg", *RELAXED))
        constraint, seed = self._constraint(), seed_of(self.random_state)
        solution = (
            solve_auto(loss, constraint, seed)
            if solver == "auto"
            else solve_published(solver, loss, constraint)
        )
        self.lower_bound_, self.dual_gap_ = solution.lower_bound, solution.dual_gap
        return solution


class ClusteredRegressorCV(GroupedRegressor):
    """`ClusteredRegressor`, with `alpha` and `n_groups` chosen by cross-validation and refitted on all rows.

    Parameters
    ----------
    n_groups : the most groups to try, or a list of the counts to try.
    alphas : the penalties to try. None is 13 of them, from 10⁻⁴ to 100 times the mean squared column norm.
    fit_intercept : whether to fit an unpenalised intercept.
    cv : a number of folds, a scikit-learn splitter, or a list of (train, test) indices.
    slack : the fewest groups whose error is within this share of the lowest are chosen.
    n_jobs : the folds to run at once, in threads.
    random_state : seeds the final fit. None is seed 0.

    Attributes
    ----------
    alpha_, n_groups_ : the choice.
    alphas_, group_counts_ : what was tried; the first falls and the second rises.
    mse_path_ : the held-out mean squared errors, of shape (alphas, group counts, folds).
    coef_, intercept_, levels_, labels_, objective_ : as in `ClusteredRegressor`.
    """

    def __init__(
        self,
        n_groups: int | ArrayLike = 15,
        alphas: ArrayLike | None = None,
        fit_intercept: bool = True,
        *,
        cv: Any = 5,
        slack: float = 0.01,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_groups = n_groups
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.cv = cv
        self.slack = slack
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Fit to a dense or sparse matrix. `groups` go to `cv`; with a number of folds, none is split."""
        rows = self._training_rows(X, y, sample_weight)
        slack, design = non_negative("slack", self.slack), rows.design()
        self.alphas_ = self._alphas(float(design.column_norms.mean()) or 1.0)
        self.group_counts_ = self._group_counts()
        folds = self._folds(rows, np.asarray(y).ravel(), groups)
        errors = Parallel(self.n_jobs, prefer="threads")(
            delayed(_held_out_errors)(rows, train, test, self.alphas_, self.group_counts_)
            for train, test in folds
        )
        self.mse_path_ = np.stack(errors, axis=-1)
        mean = np.average(self.mse_path_, axis=-1, weights=[rows.weight[test].sum() for _, test in folds])
        rounding = 1e-12 * design.target_norm / design.total_weight
        count = first_adequate(mean.min(axis=0), slack, rounding)
        self.n_groups_ = int(self.group_counts_[count])
        self.alpha_ = float(self.alphas_[mean[:, count].argmin()])
        return self._fit_loss(rows, RidgeLoss(design, self.alpha_))

    def _solve(self, loss: RidgeLoss) -> Solution:
        return solve_auto(loss, Clustered(self.n_groups_), seed_of(self.random_state))

    def _alphas(self, scale: float) -> Floats:
        if self.alphas is None:
            return scale * RELATIVE_ALPHAS
        if np.ndim(self.alphas) != 1 or not np.size(self.alphas):
            raise InputError(f"alphas must be a list of one or more penalties; got {self.alphas!r}.")
        alphas = [non_negative("Each of alphas", alpha) for alpha in np.ravel(self.alphas).tolist()]
        return np.unique(alphas)[::-1]

    def _group_counts(self) -> Ints:
        if np.ndim(self.n_groups) != 1 or not np.size(self.n_groups):
            return np.arange(min(whole_number("n_groups", self.n_groups), self.n_features_in_)) + 1
        return np.unique(
            [whole_number("Each of n_groups", count) for count in np.ravel(self.n_groups).tolist()]
        )

    def _folds(self, rows: TrainingRows, y: Any, groups: ArrayLike | None) -> list[tuple[Ints, Ints]]:
        splitter = check_cv(self.cv)
        if groups is not None and (self.cv is None or np.isscalar(self.cv)):
            splitter = GroupKFold(splitter.get_n_splits())
        folds = [
            (train, test)
            for train, test in splitter.split(rows.X, y, groups)
            if rows.weight[train].any() and rows.weight[test].any()
        ]
        if not folds:
            raise InputError("No fold of cv has sample_weight on both sides. Give more rows a weight.")
        return folds


def _held_out_errors(rows: TrainingRows, train: Ints, test: Ints, alphas: Floats, counts: Ints) -> Floats:
    """One fold's errors. Each ridge builds on the earlier ones, and one k-means programme serves every count."""
    design, held_out = rows.take(train).design(), rows.take(test)
    memory, errors = RidgeMemory(), []
    for alpha in alphas:
        loss = RidgeLoss(design, alpha)
        ridge = solve_ridge(loss, tolerance=1e-5, memory=memory)
        path = [grouping.weights for grouping in solve_path(loss, ridge, counts.tolist(), ROUNDS)]
        predicted = held_out.X @ np.transpose(path) + [design.intercept(weights) for weights in path]
        errors.append(np.average((predicted - held_out.y[:, None]) ** 2, axis=0, weights=held_out.weight))
    return np.array(errors)
