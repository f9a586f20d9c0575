"""The comparison of methods as plain data."""

from typing import Any

from reviewclust.report.contrasts import method_ends
from reviewclust.selection.options import OURS
from reviewclust.training.run import Run

_ONE_TASK = {
    OURS: (OURS, "terms share a few weights"),
    "ls": ("LS", "ridge: a weight for each term"),
    "lsk": ("LSK", "ridge, then k-means on its weights"),
    "oscar": ("OSCAR", "a penalty that ties and zeroes weights"),
    "pg": ("PG", "projected gradient"),
    "cg": ("CG", "conditional gradient on a relaxation"),
    "cgpg": ("CGPG", "CG, then PG"),
    "iht": ("IHT", "hard thresholding: a few terms, ungrouped"),
    "pooled": ("Pooled", "one ridge for all tasks"),
    "mean": ("Mean", "always guesses the average rating"),
}
_SEVERAL_TASKS = {**_ONE_TASK, "ls": ("LS", "a separate ridge for each task")}


def method_name(method: str) -> str:
    return _ONE_TASK[method][0]


def method_rows(run: Run, summary: dict[str, Any]) -> list[dict[str, Any]]:
    labels = _SEVERAL_TASKS if len(run.model.tasks) > 1 else _ONE_TASK
    rows = []
    for row in summary["comparison"]:
        name, description = labels[row["method"]]
        fit = run.comparison.results[row["method"]].fit
        ends = method_ends(run.model, fit.weights[:, run.listed]) if fit else None
        rows.append({**row, "name": name, "description": description, "ends": ends})
    return rows
