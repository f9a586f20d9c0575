"""The product's own model: ridge, then the fewest terms that will do, then the fewest groups."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.data.columns import spread
from reviewclust.optim.default.pruning import Merit, Narrowing, Pruned, prune_in_steps, same_loss, steps_down
from reviewclust.optim.default.solver import solve_path
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.multitask.solver import MultitaskSolution, solve_multitask, task_loss
from reviewclust.optim.solution import Grouping
from reviewclust.selection.methods import Method, Refit, Setting, group_counts, group_path, on_grid
from reviewclust.selection.term_selection import Distillation, LexiconMerit, Usefulness
from reviewclust.selection.training_set import RIDGE_TOLERANCE, ROUGH_TOLERANCE, TrainingSet

TERM_COUNTS = (20_000, 10_000, 5000, 2500, 1200, 600, 300, 150, 75, 40)
# Counts below one term for this many reviews are not tried.
REVIEWS_A_TERM = 40
ROUNDS, FINAL_ROUNDS = 4, 2
COARSE_GROUPS = 3
MOST_ENTRIES_REFINED = 10_000_000
MAX_TASK_CLUSTERS = 4
# How closely tasks keep to their centre, if they all share one.
PULLS = (2.0, 8.0, 40.0)
# With several centres: that pull, and how alike the centres are.
PULLS_AND_KINSHIPS = ((16.0, 0.0), (2.0, 0.0), (16.0, 0.75))


def _term_counts(n_rows: int) -> list[int]:
    return [count for count in TERM_COUNTS if count >= min(n_rows // REVIEWS_A_TERM, TERM_COUNTS[0])]


@dataclass(frozen=True)
class Ungrouped:
    """By task, a loss and its minimiser, before any term is dropped."""

    losses: list[RidgeLoss]
    weights: Floats
    task_clusters: Ints

    def of_task(self, task: int) -> Pruned:
        return Pruned(np.arange(self.weights.shape[1]), self.losses[task], self.weights[task])


@dataclass(frozen=True)
class Default(Method):
    # What one stage of the tuning keeps for the next. By training set, task and setting: columns and weights.
    _pruned: dict[tuple[TrainingSet, int, Setting], tuple[Ints, Floats]] = field(default_factory=dict)
    _lexicon_merits: dict[TrainingSet, LexiconMerit] = field(default_factory=dict)

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [(Setting(alpha, terms=self.options.max_terms),)]

    def next_path(self, chosen: Setting, n_rows: int) -> tuple[Setting, ...]:
        if chosen.groups:
            return ()
        if self.options.neutral_terms and not chosen.terms:
            return tuple(replace(chosen, terms=count) for count in _term_counts(n_rows)[:2])
        counts = group_counts(group_path(chosen.alpha, self.options.groups))
        return tuple(replace(chosen, groups=count) for count in counts)

    def neighbours(self, best: Setting, alpha: float, n_rows: int) -> list[Setting]:
        """Fewer terms are tried only while the fewest so far will do."""
        if best.groups or not best.terms or self.options.max_terms:
            return []
        return [replace(best, terms=count) for count in _term_counts(n_rows) if count < best.terms][:1]

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterator[Floats]:
        """The settings of a path differ in their groups, or else in their terms."""
        start = self.ungrouped(training, path[0])
        tasks = [self._fit_task(training, start, task, path) for task in range(self.n_tasks)]
        return (np.array(weights) for weights in zip(*tasks, strict=True))

    def refit(self, training: TrainingSet, setting: Setting) -> Refit:
        start = self.ungrouped(training, setting)
        weights, unrounded = np.zeros(start.weights.shape), start.weights.copy()
        for task in range(self.n_tasks):
            kept = self._kept(training, start, task, setting)
            weights[task, kept.columns] = self._group(training, kept, [setting], final=True)[0]
            unrounded[task, kept.columns] = kept.weights
        return Refit(weights, start.task_clusters, unrounded)

    def before_grouping(self, training: TrainingSet, setting: Setting) -> Floats:
        """Tasks × terms, for a setting that has been fitted."""
        width, setting = len(training.columns), replace(setting, groups=None)
        if width == 0:
            return np.zeros((self.n_tasks, 0))
        if not setting.terms:
            return self.ungrouped(training, setting).weights
        pruned = (self._pruned[training, task, setting] for task in range(self.n_tasks))
        return np.array([spread(weights, columns, width) for columns, weights in pruned])

    def ungrouped(self, training: TrainingSet, setting: Setting) -> Ungrouped:
        return Ungrouped(
            training.losses(setting.alpha), training.ridge(setting.alpha), np.zeros(self.n_tasks, int)
        )

    def _fit_task(
        self, training: TrainingSet, start: Ungrouped, task: int, path: Sequence[Setting]
    ) -> list[Floats]:
        width = len(training.columns)
        if path[0].groups:
            kept = self._kept(training, start, task, path[0])
            return [spread(weights, kept.columns, width) for weights in self._group(training, kept, path)]
        if not path[0].terms:
            return [start.weights[task]]
        self._prune(training, start, task, path[-1])
        found = (self._pruned[training, task, setting] for setting in path)
        return [spread(weights, columns, width) for columns, weights in found]

    def _kept(self, training: TrainingSet, start: Ungrouped, task: int, setting: Setting) -> Pruned:
        full, setting = start.of_task(task), replace(setting, groups=None)
        if not setting.terms:
            return full
        if (training, task, setting) not in self._pruned:
            return self._prune(training, start, task, setting)
        columns, weights = self._pruned[training, task, setting]
        return Pruned(columns, self._narrowing(training, full)(full, columns), weights)

    def _prune(self, training: TrainingSet, start: Ungrouped, task: int, setting: Setting) -> Pruned:
        """Down to the setting's number of terms, remembering the columns and weights on the way."""
        goal, kept = setting.terms or 0, start.of_task(task)
        sizes, tolerance = [count for count in TERM_COUNTS if count >= goal], ROUGH_TOLERANCE
        if self.options.max_terms:
            # A refit can turn a pair into a repeat, so the last size comes twice.
            sizes = [*steps_down(len(training.columns), goal)[:-1], goal, goal]
            tolerance = RIDGE_TOLERANCE
        steps = prune_in_steps(kept, sizes, tolerance, self._merit(training), self._narrowing(training, kept))
        for size, kept in zip(sizes, steps, strict=True):
            if size == goal or not self.options.max_terms:
                self._pruned[training, task, replace(setting, terms=size)] = kept.columns, kept.weights
        return kept

    def _merit(self, training: TrainingSet) -> Merit:
        if not (self.options.max_terms and self.options.neutral_terms):
            return Usefulness(training.expected_norms)
        # Reading every word takes longer than a fit, and all tasks and settings ask the same.
        if training not in self._lexicon_merits:
            self._lexicon_merits[training] = LexiconMerit.of(training, self.options.max_terms)
        return self._lexicon_merits[training]

    def _narrowing(self, training: TrainingSet, full: Pruned) -> Narrowing:
        # Where tuning chooses the number of terms, so little is lost that either refit does as well.
        if self.options.max_terms and self.options.term_penalties:
            return Distillation(full, training.expected_norms).loss
        return same_loss

    def _group(
        self, training: TrainingSet, kept: Pruned, path: Sequence[Setting], final: bool = False
    ) -> list[Floats]:
        if len(kept.columns) == 0:
            return [kept.weights] * len(path)
        # Where the terms were not counted out by the user, more of them may turn neutral rather than take a level.
        free_zero = bool(path[0].terms) and not self.options.max_terms
        loss = (
            Usefulness(training.expected_norms).loss_for_grouping(kept)
            if self.options.term_penalties
            else kept.loss
        )
        counts = group_counts(path)
        rounds = {count: self._rounds(training, count, final) for count in counts}
        found: dict[int, Grouping] = {}
        for effort in set(rounds.values()):
            alike = [count for count in counts if rounds[count] == effort]
            found.update(
                zip(
                    alike,
                    solve_path(loss, on_grid(kept.weights), alike, effort, free_zero=free_zero),
                    strict=True,
                )
            )
        return [found[count].weights for count in counts]

    def _rounds(self, training: TrainingSet, count: int, final: bool) -> int:
        """Descent after the rounding pays where the terms or the groups are few, and a little in the final fit."""
        if self.options.max_terms or count == self.options.groups:
            return ROUNDS
        if training.support.sum() > MOST_ENTRIES_REFINED:
            return 0
        return FINAL_ROUNDS if final else int(count <= COARSE_GROUPS)


@dataclass(frozen=True)
class ClusteredTasks(Default):
    """The product's own model of several tasks: draw them towards centres, then group each one's weights."""

    # Later stages start from these again, and the search for clusters is most of the work.
    _joint: dict[tuple[TrainingSet, Setting], MultitaskSolution] = field(default_factory=dict)

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        # Too many clusters cost little, while too few would hide that there are any. So the search starts high.
        asked, most = self.options.task_clusters, min(max(self.n_tasks - 1, 2), MAX_TASK_CLUSTERS)
        return [(self._settings(alpha, count)[0],) for count in ([asked] if asked else [1, most])]

    def neighbours(self, best: Setting, alpha: float, n_rows: int) -> list[Setting]:
        """Other ways to draw the tasks together; and for several clusters, fewer of them."""
        count = best.task_clusters
        assert count
        if best.groups or best.terms != self.options.max_terms:  # a later stage
            return super().neighbours(best, alpha, n_rows)
        ways = self._settings(alpha, count)
        if self.options.task_clusters:
            return ways
        if count == 1:
            # Where the tasks are much alike, one may still stand apart.
            return ways[:2] if best == ways[0] else [*ways, self._settings(alpha, 2)[-1]]
        fewer = [replace(best, task_clusters=each) for each in range(2, count)]
        return ways + fewer + self._settings(alpha, 1)[:2]

    def _settings(self, alpha: float, count: int) -> list[Setting]:
        ways = [(pull, 0.0) for pull in PULLS] if count == 1 else PULLS_AND_KINSHIPS
        setting = Setting(alpha, terms=self.options.max_terms, task_clusters=count)
        return [replace(setting, task_pull=pull, task_kinship=kinship) for pull, kinship in ways]

    def prepare_refit(self, training: TrainingSet, setting: Setting) -> None:
        training.ridge(setting.alpha)
        if setting.terms != self.options.max_terms or setting.groups:  # the clusters have been chosen
            self._solve_jointly(training, setting)

    def ungrouped(self, training: TrainingSet, setting: Setting) -> Ungrouped:
        joint, losses = self._solve_jointly(training, setting), training.losses(setting.alpha)
        return Ungrouped(
            [task_loss(loss, joint, task) for task, loss in enumerate(losses)],
            joint.weights.astype(np.float64),
            joint.labels,
        )

    def _solve_jointly(self, training: TrainingSet, setting: Setting) -> MultitaskSolution:
        key = training, replace(setting, terms=None, groups=None)
        if key in self._joint:
            return self._joint[key]
        assert setting.task_clusters and setting.task_pull
        losses, weights = training.losses(setting.alpha), training.ridge(setting.alpha)
        # A term that no task's reviews hold keeps its prior's centre, and need not slow the search.
        seen = np.flatnonzero(training.support)
        # Every other way to draw the tasks together starts from the loosest.
        loosest = replace(key[1], task_clusters=1, task_pull=PULLS[0], task_kinship=0.0)
        start = weights if key[1] == loosest else self._solve_jointly(training, loosest).weights
        joint = solve_multitask(
            losses if training.support.all() else [loss.restrict(seen) for loss in losses],
            setting.task_clusters,
            setting.task_pull,
            start[:, seen],
            self.options.seed,
            ROUGH_TOLERANCE,
            kinship=setting.task_kinship or 0,
        )
        weights[:, seen] = joint.weights
        centres = np.array([spread(centre, seen, weights.shape[1]) for centre in joint.centres], np.float32)
        self._joint[key] = replace(joint, weights=weights.astype(np.float32), centres=centres)
        return self._joint[key]
