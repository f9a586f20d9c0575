"""The themes and the complaints as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from reviewclust.arrow import strings, to_arrow
from reviewclust.model.findings import CostedTopic, Findings, Impact
from reviewclust.model.rating_model import RatingModel

DIGITS = 6
_THEME_COLUMNS = (
    {"theme": str, "terms": str, "reviews": int}
    | dict.fromkeys(("share", "impact", "impact_low", "impact_high", "cost", "gain"), float)
    | dict.fromkeys(("added", "lowered_by", "raised_by"), str)
    | {"complaints": int, "praises": int}
)
_COMPLAINT_COLUMNS = {"complaint": str, "terms": str, "theme": str, "reviews": int} | dict.fromkeys(
    ("share", "rating", "cost", "cost_low", "cost_high"), float
)


def costliest_first(topics: Sequence[CostedTopic], task: int) -> list[tuple[CostedTopic, Impact]]:
    return sorted(((topic, topic.impacts[task]) for topic in topics), key=lambda each: each[1].cost)


def complaints_of(findings: Findings, task: int) -> list[tuple[CostedTopic, Impact]]:
    """Those that cost this task anything."""
    return [each for each in costliest_first(findings.complaints, task) if each[1].cost < 0]


def themes_table(model: RatingModel, findings: Findings) -> pa.Table:
    """One row per task and theme, from the costliest."""
    rows = [
        {**_cells(theme, impact), "theme": theme.name, "task": task.name}
        for place, task in enumerate(model.tasks)
        for theme, impact in costliest_first(findings.themes, place)
    ]
    return table_of(model, rows, _THEME_COLUMNS)


def complaints_table(model: RatingModel, findings: Findings) -> pa.Table:
    """One row per task and complaint, from the costliest."""
    rows = [
        {**_cells(each, impact), "complaint": each.name, "theme": each.theme or "", "task": task.name}
        for place, task in enumerate(model.tasks)
        for each, impact in complaints_of(findings, place)
    ]
    return table_of(model, rows, _COMPLAINT_COLUMNS)


def _cells(topic: CostedTopic, impact: Impact) -> dict[str, Any]:
    cells = vars(impact) | {"terms": topic.phrases, "added": topic.added}
    return {name: "; ".join(cell) if isinstance(cell, list) else cell for name, cell in cells.items()}


def table_of(model: RatingModel, rows: Sequence[Mapping[str, Any]], kinds: Mapping[str, type]) -> pa.Table:
    """These columns of the rows, and their task if the model has several. A figure of None is left blank."""
    kinds = {**kinds, "task": str} if len(model.tasks) > 1 else kinds
    columns = [_column([row[name] for row in rows], kind) for name, kind in kinds.items()]
    return pa.Table.from_arrays(columns, list(kinds))


def _column(values: list[Any], kind: type) -> pa.Array:
    if kind is str:
        return strings(values)
    present = np.array([value is not None and value == value for value in values], bool)
    values = [value or 0 for value in values]
    if kind is float:
        values = [float(f"{value:.{DIGITS}g}") for value in values]
    return to_arrow(np.array(values, kind), present)
