"""A run's results as plain tables and a summary."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa

from reviewclust.model.lexicon import spells_rating
from reviewclust.selection.options import OURS
from reviewclust.selection.results import Result
from reviewclust.training.run import Run

# With less of the mean's squared error removed than this, the groups are mostly noise.
WEAK_GAIN = 0.1


def comparison_rows(run: Run) -> list[dict[str, Any]]:
    return [_comparison_row(result) for result in run.comparison.results.values()]


def _comparison_row(result: Result) -> dict[str, Any]:
    weights = np.zeros((1, 0)) if result.fit is None else result.fit.weights
    return {
        "method": result.method,
        "mse": result.mse,
        "mse_std": result.mse_std,
        "mae": result.mae,
        "r2": result.r2,
        "distinct_weights": max(len(np.unique(task[task != 0])) for task in weights),
        "terms": int(np.count_nonzero(weights, axis=1).max()),
        "seconds": round(result.seconds, 2),
    }


def weights_table(run: Run) -> dict[str, Any]:
    """Every method's weight for every term, ours first."""
    model = run.model
    columns: dict[str, Any] = {"term": pa.concat_arrays([model.terms] * len(model.tasks))}
    if len(model.tasks) > 1:
        columns["task"] = np.repeat([task.name for task in model.tasks], len(model.terms))
    for result in run.comparison.results.values():
        if result.fit:
            columns[result.method] = result.fit.weights.ravel()
    return columns


def barely_beats_mean(run: Run) -> bool:
    results = run.comparison.results
    return results[OURS].mse > (1 - WEAK_GAIN) * results["mean"].mse


def rating_spellers(run: Run) -> list[str]:
    """Terms with a steady weight that merely spell the rating, those that matter most first."""
    sway = np.max(
        [
            np.abs(task.weights) * task.trust.reviews * (task.trust.sign_steadiness > 0.5)
            for task in run.model.tasks
        ],
        axis=0,
    )
    places = np.flatnonzero(spells_rating(run.model) & (sway > 0))
    return run.model.spellings.take(places[np.argsort(-sway[places], kind="stable")]).to_pylist()


def summary(run: Run, command: str | None = None) -> dict[str, Any]:
    source, model, results = run.source, run.model, run.comparison.results
    return {
        "files": list(source.files),
        "text_columns": list(source.text_columns),
        "rating_column": source.rating_columns[0],
        "rating_columns": list(source.rating_columns),
        "task_column": source.task_column,
        "fold_column": source.fold_column,
        "rows_read": source.rows_read,
        "rows_used": run.rows_used,
        "rows_skipped": source.rows_skipped,
        "repeated_texts": run.repeated_texts,
        "rows_outside_cross_validation": run.rows_sitting_out,
        "ratings_scored": sum(map(len, run.comparison.ratings)),
        "rating_mean": run.rating_mean,
        "rating_scale": list(model.scale),
        "notes": list(source.notes),
        "settings": {
            **asdict(run.options),
            **asdict(model.text),
            "folds": run.folds,
            "min_reviews": run.min_reviews,
        },
        "chosen": {
            name: {key: value for key, value in asdict(result.fit.setting).items() if value is not None}
            for name, result in results.items()
            if result.fit
        },
        "comparison": comparison_rows(run),
        "mse_by_groups": {
            name: result.mse_by_groups for name, result in results.items() if result.mse_by_groups
        },
        "barely_beats_mean": barely_beats_mean(run),
        "terms_that_spell_the_rating": rating_spellers(run),
        "formula": [
            {
                "task": task.name,
                "cluster": task.cluster,
                "intercept": task.intercept,
                "curve_scores": task.curve.scores.tolist(),
                "curve_ratings": task.curve.ratings.tolist(),
            }
            for task in model.tasks
        ],
        "command": command,
    }
