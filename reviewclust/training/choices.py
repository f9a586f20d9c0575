"""The user's choices as settings. The command line and `ReviewRegressor` both come through here."""

from collections.abc import Iterable, Mapping
from typing import Any

from reviewclust.errors import InputError
from reviewclust.selection.options import PUBLISHED_BASELINES, TrainingOptions
from reviewclust.text.settings import TextSettings

TEXT_SWITCHES = ("pairs", "negation", "punctuation", "damping", "length_scaling")
MODEL_SWITCHES = ("term_penalties", "curve", "intensity", "by_column", "priors", "neutral_terms")
NUMBERS = ("groups", "max_terms", "min_reviews", "task_clusters", "folds", "seed", "jobs")


def settings_from(chosen: Mapping[str, Any]) -> tuple[TextSettings, TrainingOptions]:
    """`chosen` has them by the names of those classes' fields, and also `plain` and `prior`."""

    def switches(names: Iterable[str]) -> dict[str, Any]:
        return {name: bool(chosen[name]) and not chosen["plain"] for name in names}

    stem = str(chosen["stem"]).lower() if chosen["stem"] else None
    text = TextSettings(stem=stem, exclude=as_tuple(chosen["exclude"]), **switches(TEXT_SWITCHES))
    methods = (PUBLISHED_BASELINES if name == "all" else [name] for name in as_tuple(chosen["baselines"]))
    options = TrainingOptions(
        baselines=tuple(dict.fromkeys(name for names in methods for name in names)),
        **{name: chosen[name] for name in NUMBERS},
        **switches(MODEL_SWITCHES),
    )
    if chosen["prior"] is not None and not options.priors:
        culprit = "`plain`" if chosen["plain"] else "`priors=False`"
        raise InputError(
            f"{culprit} means learning from the ratings alone, which rules out `prior`. Drop one."
        )
    return text, options


def as_tuple(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """One name or several."""
    return (names,) if isinstance(names, str) else () if names is None else tuple(names)
