"""Each task's ladder as plain data."""

from dataclasses import dataclass

import numpy as np

from reviewclust.model.lexicon import ranked_groups
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.report.templating import decimals

TERMS_A_GROUP = 12
TERMS_IN_ALL = 5000  # of every ladder together, though each group shows one
STEADY = 0.75  # share of the fold models that must agree on a term's sign
SHADES = (0.06, 0.18, 0.4, 0.7)  # where each starts, as a share of the largest weight


@dataclass(frozen=True)
class Rung:
    number: int
    tone: str
    weight: float
    spread: float
    effect: float
    reach: float  # the effect as a share of the largest
    size: int
    terms: list[tuple[str, bool]]  # with whether the sign is steady


@dataclass(frozen=True)
class Ladder:
    task: str
    cluster: int
    rungs: list[Rung]
    effect_decimals: int
    weight_decimals: int


def tones(task: Task, faintest: int = 1) -> list[str]:
    """By group number, the CSS class that colours it; empty for next to no weight."""
    shades = np.searchsorted(SHADES, np.abs(task.levels) / np.abs(task.levels).max(initial=0))
    return [""] + [
        f"{'up' if level > 0 else 'down'}{shade}" if shade >= faintest else ""
        for level, shade in zip(task.levels, shades, strict=True)
    ]


def ladders(model: RatingModel) -> list[Ladder]:
    n_groups = sum(len(task.levels) + 1 for task in model.tasks)
    n_terms = min(max(TERMS_IN_ALL // n_groups, 1), TERMS_A_GROUP)
    return [_ladder(model, task, n_terms) for task in model.tasks]


def _ladder(model: RatingModel, task: Task, n_terms: int) -> Ladder:
    groups, tone = ranked_groups(model, task), tones(task)
    largest = max(abs(group.effect) for group in groups)
    rungs = []
    for group in groups:
        leading = group.members[:n_terms]
        steady = (task.trust.sign_steadiness[leading] >= STEADY) | (group.weight == 0)
        rungs.append(
            Rung(
                number=group.number,
                tone=tone[group.number],
                weight=group.weight,
                spread=group.spread,
                effect=group.effect,
                reach=abs(group.effect) / (largest or 1),
                size=len(group.members),
                terms=list(
                    zip(model.vocabulary.labels.take(leading).to_pylist(), steady.tolist(), strict=True)
                ),
            )
        )
    heaviest = max(abs(group.weight) for group in groups)
    return Ladder(task.name, task.cluster, rungs, decimals(largest, 3), decimals(heaviest, 4))
