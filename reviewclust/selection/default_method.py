"""The product's own model: ridge, then the fewest terms that will do, then the fewest groups."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.data.columns import spread
from reviewclust.optim.default.descent import solve_path
from reviewclust.optim.default.pruning import Merit, Narrowing, Pruned, prune_in_steps, same_loss, steps_down
from reviewclust.optim.multitask import MultitaskSolution, solve_multitask, task_loss
from reviewclust.selection.dataset import Dataset
from reviewclust.selection.methods import Method, Setting, Stage, by_setting, counts_of, on_grid
from reviewclust.selection.options import TrainingOptions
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


class Default(Method):
    """Each stage simplifies the choice of the one before."""

    def __init__(self, name: str, options: TrainingOptions, dataset: Dataset) -> None:
        super().__init__(name, options, dataset)
        # What one stage of the tuning keeps for the next. By training set, setting and task: columns and weights.
        self._pruned: dict[tuple[TrainingSet, Setting, int], tuple[Ints, Floats]] = {}
        # Reading every word takes longer than a fit, and all tasks and settings ask the same.
        self._lexicon_merit = cache(LexiconMerit.of)

    def stages(self) -> list[Stage]:
        if self.options.neutral_terms and not self.options.max_terms:
            return [self.candidates, self.term_counts, self.group_counts]
        return [self.candidates, self.group_counts]

    def candidates(self, start: Setting, best: Setting | None) -> list[Setting]:
        return [replace(start, terms=self.options.max_terms)]

    def term_counts(self, start: Setting, best: Setting | None) -> list[Setting]:
        """Fewer terms are tried only while the fewest so far will do."""
        least = min(self.dataset.n_rows // REVIEWS_A_TERM, TERM_COUNTS[0])
        settings = [replace(start, terms=count) for count in TERM_COUNTS if count >= least]
        return settings[: 2 + (settings.index(best) if best else 0)]

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterable[Floats]:
        tasks, setting = [], replace(path[0], groups=None)
        for task, full in enumerate(self.with_every_term(training, setting)):
            kept = self._kept(training, setting, task, full)
            found = self._group(training, kept, path) if path[0].groups else [kept.weights]
            tasks.append([spread(weights, kept.columns, len(training.columns)) for weights in found])
        return by_setting(tasks)

    def unrounded(self, training: TrainingSet, setting: Setting) -> Floats:
        """The weights before they were grouped; for a term that was dropped, before any was."""
        weights, setting = [], replace(setting, groups=None)
        for task, full in enumerate(self.with_every_term(training, setting)):
            kept = self._kept(training, setting, task, full)
            weights.append(full.weights.copy())
            weights[task][kept.columns] = kept.weights
        return np.array(weights)

    def with_every_term(self, training: TrainingSet, setting: Setting) -> list[Pruned]:
        """By task, the loss and its minimiser before any term is dropped."""
        return list(map(Pruned.whole, training.losses(setting.alpha), training.ridge(setting.alpha)))

    def task_clusters(self, training: TrainingSet, setting: Setting) -> Ints:
        return np.zeros(self.dataset.n_tasks, int)

    def _kept(self, training: TrainingSet, setting: Setting, task: int, full: Pruned) -> Pruned:
        """The task's `full` model, pruned to the setting's number of terms."""
        goal, options = setting.terms, self.options
        if not goal:
            return full
        merit: Merit = Usefulness(training.expected_norms)
        narrow: Narrowing = same_loss
        # Where tuning chooses the number of terms, so little is lost that either refit does as well.
        if options.max_terms and options.term_penalties:
            narrow = Distillation(full, training.expected_norms).loss
        if (training, setting, task) in self._pruned:
            columns, weights = self._pruned[training, setting, task]
            return Pruned(columns, narrow(full, columns), weights)

        if options.max_terms:
            merit = self._lexicon_merit(training, goal) if options.neutral_terms else merit
            # A refit can turn a pair into a repeat, so the last size comes twice.
            sizes = [*steps_down(len(training.columns), goal)[:-1], goal, goal]
            kept = prune_in_steps(full, sizes, RIDGE_TOLERANCE, merit, narrow)
        else:
            more = min((count for count in TERM_COUNTS if count > goal), default=None)
            before = self._kept(training, replace(setting, terms=more), task, full)
            kept = prune_in_steps(before, [goal], ROUGH_TOLERANCE, merit, narrow)
        self._pruned[training, setting, task] = kept.columns, kept.weights
        return kept

    def _group(self, training: TrainingSet, kept: Pruned, path: Sequence[Setting]) -> list[Floats]:
        if len(kept.columns) == 0:
            return [kept.weights] * len(path)
        # Where the terms were not counted out by the user, more of them may turn neutral rather than take a level.
        free_zero = bool(path[0].terms) and not self.options.max_terms
        loss, weights = kept.loss, on_grid(kept.weights)
        if self.options.term_penalties:
            loss = Usefulness(training.expected_norms).loss_for_grouping(kept)
        return [
            grouping.weights
            for rounds, counts in groupby(counts_of(path), lambda count: self._rounds(training, count))
            for grouping in solve_path(loss, weights, list(counts), rounds, free_zero=free_zero)
        ]

    def _rounds(self, training: TrainingSet, count: int) -> int:
        """Descent after the rounding pays where the terms or the groups are few, and a little in the final fit."""
        if self.options.max_terms or count == self.options.groups:
            return ROUNDS
        if training.support.sum() > MOST_ENTRIES_REFINED:
            return 0
        return int(count <= COARSE_GROUPS) if training.left_out else FINAL_ROUNDS


class ClusteredTasks(Default):
    """The product's own model of several tasks: draw them towards centres, then group each one's weights."""

    def __init__(self, name: str, options: TrainingOptions, dataset: Dataset) -> None:
        super().__init__(name, options, dataset)
        # Later stages start from these again, and the search for clusters is most of the work.
        self._joint: dict[tuple[TrainingSet, Setting], MultitaskSolution] = {}

    def candidates(self, start: Setting, best: Setting | None) -> list[Setting]:
        """After the first few: other ways to draw the tasks together, and for several clusters, fewer of them."""

        def ways(count: int) -> list[Setting]:
            base = replace(start, terms=self.options.max_terms, task_clusters=count)
            pairs = [(pull, 0.0) for pull in PULLS] if count == 1 else PULLS_AND_KINSHIPS
            return [replace(base, task_pull=pull, task_kinship=kinship) for pull, kinship in pairs]

        if asked := self.options.task_clusters:
            return ways(asked) if best else ways(asked)[:1]
        if not (best and best.task_clusters):
            # Too many clusters cost little, while too few would hide that there are any. So the search starts high.
            return [ways(1)[0], ways(min(max(self.dataset.n_tasks - 1, 2), MAX_TASK_CLUSTERS))[0]]
        if best.task_clusters == 1:
            # Where the tasks are much alike, one may still stand apart.
            return ways(1)[:2] if best == ways(1)[0] else [*ways(1), ways(2)[-1]]
        fewer = [replace(best, task_clusters=count) for count in range(2, best.task_clusters)]
        return ways(best.task_clusters) + fewer + ways(1)[:2]

    def with_every_term(self, training: TrainingSet, setting: Setting) -> list[Pruned]:
        joint = self._solve_jointly(training, setting)
        return [
            Pruned.whole(task_loss(loss, joint, task), joint.weights[task].astype(np.float64))
            for task, loss in enumerate(training.losses(setting.alpha))
        ]

    def task_clusters(self, training: TrainingSet, setting: Setting) -> Ints:
        return self._solve_jointly(training, setting).labels

    def _solve_jointly(self, training: TrainingSet, setting: Setting) -> MultitaskSolution:
        setting = replace(setting, terms=None, groups=None)
        if (training, setting) in self._joint:
            return self._joint[training, setting]
        assert setting.task_clusters and setting.task_pull
        losses, weights = training.losses(setting.alpha), training.ridge(setting.alpha)
        # Every other way to draw the tasks together starts from the loosest.
        loosest = replace(setting, task_clusters=1, task_pull=PULLS[0], task_kinship=0.0)
        start = weights if setting == loosest else self._solve_jointly(training, loosest).weights
        # A term that no task's reviews hold keeps its prior's centre, and need not slow the search.
        seen = slice(None) if training.support.all() else np.flatnonzero(training.support)
        joint = solve_multitask(
            losses if isinstance(seen, slice) else [loss.restrict(seen) for loss in losses],
            setting.task_clusters,
            setting.task_pull,
            start[:, seen],
            self.options.seed,
            ROUGH_TOLERANCE,
            kinship=setting.task_kinship or 0,
        )
        weights = weights.astype(np.float32)
        centres = np.zeros((len(joint.centres), start.shape[1]), np.float32)
        weights[:, seen], centres[:, seen] = joint.weights, joint.centres
        self._joint[training, setting] = replace(joint, weights=weights, centres=centres)
        return self._joint[training, setting]
