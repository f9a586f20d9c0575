"""Nested cross-validation: which folds train and which tune each model."""

from dataclasses import dataclass
from typing import NamedTuple

# A model gets no more inner splits once it has this many rows to be tuned on.
ENOUGH_TUNING_ROWS = 900

Subfolds = frozenset[int]
NOTHING: Subfolds = frozenset()


class Split(NamedTuple):
    """A trial fit without the subfolds `left_out`, scored on one of them."""

    left_out: Subfolds
    scored_on: int


@dataclass(frozen=True)
class Nest:
    """One model: the subfolds that it never sees, and the splits that choose its settings and its curve."""

    held_out: Subfolds
    splits: tuple[Split, ...]

    @property
    def fits(self) -> list[Subfolds]:
        """What each fit that this model needs leaves out."""
        return [self.held_out, *(split.left_out for split in self.splits)]


def nest_models(n_folds: int, n_subfolds: int, n_rows: int) -> tuple[list[Nest], Nest]:
    """The model of each fold, and the final one, which the folds' own fits tune.

    The fit that leaves out folds i and j tunes i's model on j and j's model on i, so nested
    cross-validation of five folds takes between three and ten inner fits, not twenty.
    """
    folds = [frozenset(range(fold, n_subfolds, n_folds)) for fold in range(n_folds)]
    nests = [
        Nest(
            held_out,
            tuple(
                Split(held_out | {other}, other) for other in _tuned_on(fold, held_out, n_subfolds, n_rows)
            ),
        )
        for fold, held_out in enumerate(folds)
    ]
    return nests, Nest(NOTHING, tuple(Split(fold, subfold) for fold in folds for subfold in sorted(fold)))


def _tuned_on(fold: int, held_out: Subfolds, n_subfolds: int, n_rows: int) -> list[int]:
    """One partner if that has rows enough; or else the neighbours on each side, one deep or two."""
    partner = fold + 1 if fold % 2 == 0 else fold - 1
    candidates = [[partner % n_subfolds]]
    for reach in (1, 2):
        candidates.append(
            sorted({(fold + step) % n_subfolds for step in range(-reach, reach + 1)} - held_out)
        )
    enough = (each for each in candidates if len(each) * n_rows >= ENOUGH_TUNING_ROWS * n_subfolds)
    return next(enough, candidates[-1])
