"""A run's results as plain tables and a summary."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pyarrow as pa

from reviewclust import __version__
from reviewclust.arrays import Ints
from reviewclust.arrow import strings, to_arrow, to_numpy, to_table
from reviewclust.insights.segments.records import summary_of
from reviewclust.model.accuracy import COVERAGE, Outcomes, measure, two_valued_figures
from reviewclust.model.lexicon import rounded_effects
from reviewclust.model.rating_model import RatingModel, Task, levels_and_groups
from reviewclust.selection.dataset import Block, Dataset
from reviewclust.selection.options import OURS
from reviewclust.selection.results import Result
from reviewclust.text.languages import lists_faults
from reviewclust.training.run import Run
from reviewclust.training.sources import ROW_COLUMN, TABLE_COLUMN, RatedTexts

# With less of the mean's squared error removed than this, the groups are mostly noise.
WEAK_GAIN = 0.1
# The baselines that give many terms one weight.
TYING_METHODS = ("lsk", "oscar", "pg", "cg", "cgpg")
NO_LIST_OF_FAULTS = (
    "No language file lists this language's faults, so some complaints may be mere verdicts or things. "
    "Read their reviews before you act on them."
)


def comparison_rows(run: Run) -> list[dict[str, Any]]:
    held_out = run.comparison.held_out
    ratings = np.concatenate([task.ratings for task in held_out])
    weights = np.concatenate([task.weights for task in held_out])
    rows = [
        _comparison_row(result)
        | two_valued_figures(ratings, np.concatenate(result.predictions), weights, run.model.scale)
        for result in run.comparison.results.values()
    ]
    if "auc" in rows[-1]:
        rows[-1]["auc"] = 0.5  # the mean ranks nothing; it only differs a little from fold to fold
    return rows


def _comparison_row(result: Result) -> dict[str, Any]:
    weights = np.zeros((1, 0)) if result.fit is None else result.fit.all_weights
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
    """Every method's weight for each of the model's terms, ours first."""
    model = run.model
    names = model.vocabulary.names
    columns: dict[str, Any] = {"term": pa.concat_arrays([names] * len(model.tasks))}
    if len(model.tasks) > 1:
        tasks = np.repeat(np.arange(len(model.tasks)), len(names))
        columns["task"] = strings([task.name for task in model.tasks]).take(to_arrow(tasks))
    for result in run.comparison.results.values():
        if result.fit:
            columns[result.method] = to_arrow(result.fit.weights.ravel())
    if model.text.columns:
        columns["column"] = pa.concat_arrays([model.column_names] * len(model.tasks))
    return columns


def baseline_groups_table(run: Run) -> pa.Table:
    """The groups of the TYING_METHODS that were run, of which there must be one, in the form of our own."""
    fits = {name: run.comparison.results[name].fit for name in run.options.baselines if name in TYING_METHODS}
    model, own, other = run.model, run.comparison.terms, run.comparison.other_terms
    names = pa.concat_arrays([own.vocabulary.names, other.vocabulary.names])
    places = [
        each.vocabulary.text_columns for each in (own, other) if each.vocabulary.text_columns is not None
    ]
    text_columns = np.concatenate(places) if places else np.zeros(len(names), int)
    parts = []
    for place, task in enumerate(model.tasks):
        reviews = run.corpus.dataset.reviews(place)[np.concatenate([own.columns, other.columns])]
        for method, fit in fits.items():
            assert fit is not None
            weights = fit.all_weights[place]
            order = np.lexsort((-reviews, weights))
            order = order[(order < len(own.columns)) | (weights[order] != 0)]
            weights = weights[order]
            levels, groups = levels_and_groups(weights)
            as_task = replace(task, levels=levels, groups=groups, surface=fit.surfaces[place])
            columns = {
                "term": names.take(to_arrow(order)),
                "group": to_arrow(groups),
                "weight": to_arrow(weights),
                "reviews": to_arrow(reviews[order]),
                "effect": to_arrow(rounded_effects(model, as_task, text_columns[order])),
                "method": pa.repeat(strings([method])[0], len(order)),
            }
            if len(model.tasks) > 1:
                columns["task"] = pa.repeat(strings([task.name])[0], len(order))
            if model.text.columns:
                columns["column"] = strings(model.text.columns).take(to_arrow(text_columns[order]))
            parts.append(to_table(columns))
    return pa.concat_tables(parts)


def held_out_figures(run: Run) -> list[dict[str, Any]]:
    """By task, the figures that evaluation on new reviews is set beside."""
    rows = []
    predictions = run.comparison.results[OURS].predictions
    for task, held_out, predicted in zip(run.model.tasks, run.comparison.held_out, predictions, strict=True):
        covered = np.abs(predicted - held_out.ratings) <= task.errors.half_widths(predicted, COVERAGE)
        outcomes = Outcomes(held_out.ratings, predicted, covered, held_out.weights)
        rows.append({"task": task.name, **asdict(measure(outcomes, run.model.scale))})
    return rows


def held_out_table(run: Run) -> dict[str, Any]:
    """Each scored review's prediction by a model that had not seen it: by row number, and without its text."""
    held_out, predictions = run.comparison.held_out, run.comparison.results[OURS].predictions
    rows = np.concatenate([task.rows for task in held_out])
    order = np.argsort(rows, kind="stable")
    places = run.corpus.parts.total(_places, run.corpus.dataset.blocks, rows[order])
    columns: dict[str, Any] = {
        "file": pa.chunked_array([strings(names).take(to_arrow(tables)) for names, tables, _ in places]),
        "row": to_arrow(np.concatenate([numbers for _, _, numbers in places])),
        "rating": to_arrow(np.concatenate([task.ratings for task in held_out])[order]),
        "predicted_rating": to_arrow(np.concatenate(predictions)[order]),
    }
    if len(held_out) > 1:
        tasks = np.repeat(np.arange(len(held_out)), [len(task.rows) for task in held_out])
        columns["task"] = strings(run.source.task_names).take(to_arrow(tasks[order]))
    return columns


def _places(part: RatedTexts, block: Block, rows: Ints) -> list[tuple[list[str], Ints, Ints]]:
    """The names of the part's tables; and for each of the rows that it holds, the table and the number there."""
    own = rows[(rows >= block.first_row) & (rows < block.first_row + len(part.texts))] - block.first_row
    tables = part.columns[TABLE_COLUMN]
    return [
        (
            tables.dictionary.to_pylist(),
            to_numpy(tables.indices)[own],
            to_numpy(part.columns[ROW_COLUMN])[own],
        )
    ]


def _count_prior_terms(run: Run) -> int | None:
    """How many terms of the user's `prior`, if there is one, stand in the rated reviews."""
    earlier = run.corpus.dataset.background.earlier
    if earlier is None:
        return None
    both = run.comparison.terms, run.comparison.other_terms
    return sum(int(np.count_nonzero(earlier.weights[terms.columns] * terms.support)) for terms in both)


def _prior_note(dataset: Dataset) -> str | None:
    """Why the user's `prior` was not used for every row, if it was not."""
    learned = f"The prior learned from {dataset.n_seen_by_prior:,} of these {dataset.n_rows:,} reviews"
    if dataset.prior_use == "nowhere" and not dataset.n_seen_by_prior:
        return "These reviews hold nearly all the prior's terms, so it probably learned from them. It was not used."
    if dataset.prior_use == "nowhere":
        return f"{learned}, so it could not be tested on others, or has little to add. It was not used."
    if dataset.prior_use == "final model":
        reason = (
            learned if dataset.n_seen_by_prior else "The prior may have learned from some of these reviews"
        )
        return f"{reason}, so the error is measured without it. Only the final model uses it."
    return f"{learned}, so the error is measured on the others." if dataset.n_seen_by_prior else None


def barely_beats_mean(run: Run) -> bool:
    results = run.comparison.results
    return results[OURS].mse > (1 - WEAK_GAIN) * results["mean"].mse


def rating_spellers(model: RatingModel) -> list[str]:
    """Weighted terms that merely spell the rating, those that matter most first."""
    terms = np.array(model.rating_spellers, int)
    sway = np.max([np.abs(task.weights[terms]) * task.trust.reviews[terms] for task in model.tasks], axis=0)
    labels = model.vocabulary.labels_of(terms[np.argsort(-sway, kind="stable")][: np.count_nonzero(sway)])
    return list(dict.fromkeys(labels))


def _formula(model: RatingModel, task: Task) -> dict[str, Any]:
    surface = task.surface
    formula = {
        "task": task.name,
        "cluster": task.cluster,
        "intercept": task.intercept,
        "intensity_intercept": model.intensity_of(task).intercept,
        "surface_scores": surface.scores.tolist(),
        "surface_intensities": surface.intensities.tolist(),
        "surface_ratings": surface.ratings.tolist(),
        "typical_length": model.typical_length,
        "column_lengths": dict(zip(model.text.columns, model.column_lengths, strict=True)),
        "typical_rating": task.rating_mean,
        "typical_intensity": task.typical_intensity,
    }
    if not surface.has_intensity:  # only then does one curve give the model's rating
        formula |= {"curve_scores": task.curve.scores.tolist(), "curve_ratings": task.curve.ratings.tolist()}
    return formula


def summary(run: Run, command: str | None = None) -> dict[str, Any]:
    source, model, corpus, results = run.source, run.model, run.corpus, run.comparison.results
    return {
        "version": __version__,
        "files": list(source.files),
        "text_columns": list(source.text_columns),
        "rating_column": source.rating_columns[0],
        "rating_columns": list(source.rating_columns),
        "task_column": source.task_column,
        "fold_column": source.fold_column,
        "weight_column": source.weight_column,
        "rows_read": source.rows_read,
        "rows_used": corpus.totals.n_rows,
        "unrated_texts_used": len(corpus.unrated.texts),
        "prior_terms_in_reviews": _count_prior_terms(run),
        "prior_used": corpus.dataset.prior_use,
        "prior_note": _prior_note(corpus.dataset),
        "rows_seen_by_prior": corpus.dataset.n_seen_by_prior,
        "unrated_texts_shaped_weights": corpus.dataset.background.cooccurrence is not None,
        "languages": run.comparison.languages,
        "language_note": None if lists_faults(run.comparison.languages) else NO_LIST_OF_FAULTS,
        "rows_skipped": source.rows_skipped,
        "repeated_texts": corpus.n_copies,
        "rows_outside_cross_validation": corpus.n_outside_folds,
        "one_held_out_part": corpus.dataset.one_part,
        "ratings_scored": sum(len(task.rows) for task in run.comparison.held_out),
        "rating_mean": corpus.totals.rating_mean,
        "rating_scale": list(model.scale),
        "notes": list(source.notes),
        "settings": {
            **asdict(run.options),
            **model.text.choices(),
            "folds": corpus.dataset.n_folds,
            "min_reviews": corpus.dataset.min_support,
        },
        "chosen": {
            name: {key: value for key, value in asdict(result.fit.setting).items() if value is not None}
            for name, result in results.items()
            if result.fit
        },
        "comparison": comparison_rows(run),
        "held_out": held_out_figures(run),
        "mse_by_groups": {
            name: result.mse_by_groups for name, result in results.items() if result.mse_by_groups
        },
        "barely_beats_mean": barely_beats_mean(run),
        "terms_that_spell_the_rating": rating_spellers(model),
        "by": [summary_of(model, breakdown) for breakdown in run.breakdowns],
        "formula": [_formula(model, task) for task in model.tasks],
        "credit": model.credit,
        "command": command,
    }
