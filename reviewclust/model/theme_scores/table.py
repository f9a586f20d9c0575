"""The themes as a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from reviewclust.arrow import strings, to_arrow
from reviewclust.model.findings import Findings
from reviewclust.model.rating_model import RatingModel

DIGITS = 6
_FIGURES = ("share", "impact", "impact_low", "impact_high", "cost", "gain")
_COLUMNS = {"theme": str, "terms": str, "reviews": int} | dict.fromkeys(_FIGURES, float)
_COLUMNS |= dict.fromkeys(("added", "lowered_by", "raised_by"), str)


def themes_table(model: RatingModel, findings: Findings) -> pa.Table:
    """One row per task and theme, from the costliest."""
    rows = [
        vars(impact)
        | {
            "theme": theme.name,
            "terms": "; ".join(theme.phrases),
            "added": "; ".join(theme.added),
            "lowered_by": "; ".join(
                findings.synonyms[place].sets[each].name for each in impact.lowering_sets
            ),
            "raised_by": "; ".join(findings.synonyms[place].sets[each].name for each in impact.raising_sets),
            "task": task.name,
        }
        for place, task in enumerate(model.tasks)
        for theme in sorted(findings.themes, key=lambda theme: theme.impacts[place].cost)
        for impact in [theme.impacts[place]]
    ]
    return table_of(model, rows, _COLUMNS)


def table_of(model: RatingModel, rows: Sequence[Mapping[str, Any]], kinds: Mapping[str, type]) -> pa.Table:
    """These columns of the rows, and their task if the model has several."""
    kinds = {**kinds, "task": str} if len(model.tasks) > 1 else kinds
    columns = [_column([row[name] for row in rows], kind) for name, kind in kinds.items()]
    return pa.Table.from_arrays(columns, list(kinds))


def _column(values: list[Any], kind: type) -> pa.Array:
    if kind is str:
        return strings(values)
    if kind is float:
        values = [float(f"{value:.{DIGITS}g}") for value in values]
    return to_arrow(np.array(values, kind))
