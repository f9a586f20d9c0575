"""The user's choices as settings. The command line and `ReviewRegressor` know them by the same names."""

from collections.abc import Iterable, Mapping
from typing import Any

from reviewclust.errors import InputError
from reviewclust.selection.options import PUBLISHED_BASELINES, TrainingOptions
from reviewclust.text.settings import TextSettings

TEXT_SWITCHES = ("pairs", "negation", "punctuation", "damping", "length_scaling")
MODEL_SWITCHES = ("term_penalties", "curve", "intensity", "by_column", "priors", "neutral_terms")


def settings_from(chosen: Mapping[str, Any]) -> tuple[TextSettings, TrainingOptions]:
    """`chosen` has the parameters of `ReviewRegressor`."""

    def switches(names: Iterable[str]) -> dict[str, Any]:
        return {name: bool(chosen[name]) and not chosen["plain"] for name in names}

    stem = chosen["stem"]
    text = TextSettings(
        **switches(TEXT_SWITCHES),
        stem=str(stem).lower() if stem else None,
        exclude=as_tuple(chosen["exclude"]),
    )
    methods = (PUBLISHED_BASELINES if name == "all" else [name] for name in as_tuple(chosen["baselines"]))
    options = TrainingOptions(
        groups=chosen["n_groups"],
        max_terms=chosen["max_terms"],
        baselines=tuple(dict.fromkeys(name for names in methods for name in names)),
        folds=chosen["folds"],
        seed=chosen["random_state"],
        jobs=chosen["n_jobs"],
        min_reviews=chosen["min_reviews"],
        task_clusters=chosen["task_clusters"],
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
