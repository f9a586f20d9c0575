"""Methods that fit several tasks together."""

from collections.abc import Iterator, Sequence

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.multitask.solver import solve_multitask, task_loss
from reviewclust.selection.methods import GROUP_COUNTS, Default, Method, Setting, nearby
from reviewclust.selection.training_set import RIDGE_TOLERANCE, TrainingSet

MAX_TASK_CLUSTERS = 4
# Pairs of how closely tasks keep to their centre, and how alike the centres are.
ONE_CLUSTER = ((2.0, 0.0), (8.0, 0.0), (40.0, 0.0))
SEVERAL_CLUSTERS = ((2.0, 0.0), (16.0, 0.0), (16.0, 0.75))
POOLING_PULL = 1e6


class ClusteredTasks(Default):
    """The product's own model of several tasks: draw them towards centres, then group each one's weights."""

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        asked = self.options.task_clusters
        counts = [asked] if asked else range(1, min(max(self.n_tasks - 1, 2), MAX_TASK_CLUSTERS) + 1)
        groups = self.options.groups or GROUP_COUNTS[-1]
        return [
            tuple(
                Setting(alpha, groups, task_clusters=count, task_pull=pull, task_kinship=kinship)
                for pull, kinship in (ONE_CLUSTER if count == 1 else SEVERAL_CLUSTERS)
            )
            for count in counts
        ]

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterator[Floats]:
        return (weights for weights, _ in self._fit_path(training, path))

    def refit(self, training: TrainingSet, setting: Setting) -> tuple[Floats, Ints]:
        return next(self._fit_path(training, [setting]))

    def _fit_path(self, training: TrainingSet, path: Sequence[Setting]) -> Iterator[tuple[Floats, Ints]]:
        losses, start = training.losses(path[0].alpha), training.ridge(path[0].alpha)
        for setting in path:
            assert setting.task_clusters and setting.task_pull
            joint = solve_multitask(
                losses,
                setting.task_clusters,
                setting.task_pull,
                start,
                self.options.seed,
                RIDGE_TOLERANCE,
                kinship=setting.task_kinship or 0,
            )
            start = joint.weights
            grouped = [
                weights
                for task, loss in enumerate(losses)
                for weights in self.fit_task(task_loss(loss, joint, task), joint.weights[task], [setting])
            ]
            yield np.array(grouped), joint.labels


class PooledRidge(Method):
    """One weight vector for all tasks; each keeps its own intercept and curve."""

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [(Setting(each),) for each in nearby(alpha, -1, 0, 1)]

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterator[Floats]:
        yield solve_multitask(
            training.losses(path[0].alpha), 1, POOLING_PULL, tolerance=RIDGE_TOLERANCE
        ).weights
