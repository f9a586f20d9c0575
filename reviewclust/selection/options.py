"""What the user may decide about training."""

from dataclasses import dataclass
from numbers import Integral

from reviewclust.errors import InputError

OURS = "reviewclust"
DEFAULT_BASELINES = ("ls", "lsk", "oscar")
PUBLISHED_BASELINES = (*DEFAULT_BASELINES, "pg", "cg", "cgpg")
BASELINES = (*PUBLISHED_BASELINES, "iht")
MAX_FOLDS = 100
MAX_GROUPS = 100
_PYTHON_NAMES = {"groups": "n_groups", "seed": "random_state"}


@dataclass(frozen=True)
class TrainingOptions:
    groups: int | None = None
    max_terms: int | None = None
    baselines: tuple[str, ...] = DEFAULT_BASELINES
    folds: int | None = None  # five, or one held-out part if the corpus is large
    seed: int = 0
    jobs: int = -1
    term_penalties: bool = True
    curve: bool = True
    intensity: bool = True
    by_column: bool = True
    priors: bool = True
    neutral_terms: bool = True
    min_reviews: int | None = None
    max_vocabulary: int | None = None
    task_clusters: int | None = None

    def __post_init__(self) -> None:
        bounds = {
            "groups": (1, MAX_GROUPS),
            "max_terms": (1, None),
            "folds": (2, MAX_FOLDS),
            "seed": (0, None),
            "min_reviews": (1, None),
            "max_vocabulary": (1, None),
            "task_clusters": (1, None),
        }
        for name, (low, high) in bounds.items():
            value = getattr(self, name)
            is_whole = isinstance(value, Integral) and not isinstance(value, bool)
            if value is not None and not (is_whole and low <= value <= (high or value)):
                allowed = f"from {low} to {high}" if high else f"of {low} or more"
                raise InputError(
                    f"`{_PYTHON_NAMES.get(name, name)}` must be a whole number {allowed}, not {value!r}."
                )
        check_jobs(self.jobs)
        # A short lexicon is for adding up by hand, and without a curve nothing could combine two scores.
        object.__setattr__(self, "intensity", self.intensity and self.curve and not self.max_terms)
        for method in self.baselines:
            if method not in BASELINES:
                raise InputError(
                    f"There is no method {method!r}. Give `baselines` any of {', '.join(BASELINES)}, or all."
                )


def check_jobs(jobs: int) -> None:
    if jobs < 1 and jobs != -1:
        raise InputError(f"`n_jobs` must be 1 or more, or -1 for all cores, not {jobs}.")
