"""What is known of each method in the end: its held-out errors, and its fit to every row."""

from dataclasses import dataclass, field

from reviewclust.arrays import Floats
from reviewclust.model.curve import Curve
from reviewclust.selection.methods import Refit, Setting


@dataclass(frozen=True)
class FinalFit:
    """A method fitted to every row, at the setting that the folds chose."""

    setting: Setting
    refit: Refit
    intercepts: Floats
    curves: list[Curve]
    fold_scores: list[Floats]  # by task, the held-out scores that the curve was fitted to

    @property
    def weights(self) -> Floats:
        """Tasks × terms."""
        return self.refit.weights


@dataclass(frozen=True)
class Result:
    """Held-out figures. Each prediction comes from a model that was tuned and fitted without its fold."""

    method: str
    mse: float
    mse_std: float  # across folds
    mae: float
    r2: float
    predictions: list[Floats]  # by task, for the rows of `Comparison.held_out`
    seconds: float = 0.0
    fit: FinalFit | None = None
    mse_by_groups: dict[int, float] = field(default_factory=dict)
