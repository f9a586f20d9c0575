"""What a training gives: the `Run`, and its plain tables and summary."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from reviewclust import __version__
from reviewclust.arrays import Ints
from reviewclust.arrow import TEXT, strings, to_arrow, to_table
from reviewclust.insights.segments.records import Breakdown, summary_of
from reviewclust.model.accuracy import COVERAGE, Outcomes, measure, two_valued_figures
from reviewclust.model.findings import Findings
from reviewclust.model.lexicon import rounded_effects
from reviewclust.model.rating_model import RatingModel, Task, levels_and_groups
from reviewclust.selection.dataset import Block, Dataset, Plan
from reviewclust.selection.options import OURS, TrainingOptions
from reviewclust.selection.results import Comparison
from reviewclust.text.languages import lists_faults
from reviewclust.training.corpus import Corpus
from reviewclust.training.excerpts import Excerpts
from reviewclust.training.sources import ROW_COLUMN, TABLE_COLUMN, RatedTexts, Source

# With less of the mean's squared error removed than this, the groups are mostly noise.
WEAK_GAIN = 0.1
# The baselines that give many terms one weight.
TYING_METHODS = ("lsk", "oscar", "pg", "cg", "cgpg")
NO_LIST_OF_FAULTS = (
    "No language file lists this language's faults, so some complaints may be mere verdicts or things. "
    "Read their reviews before you act on them."
)


@dataclass(frozen=True)
class Run:
    """Everything that a training found, as plain results. None of it leads back to the corpus."""

    model: RatingModel
    findings: Findings
    comparison: Comparison
    options: TrainingOptions
    breakdowns: list[Breakdown]
    stems: dict[str, str]  # by spelling, for a model that stems: the report's search has no stemmer
    excerpts: Excerpts | None  # None if results may quote no review
    inputs: dict[str, Any]  # see `describe_inputs`
    scored_rows: pa.Table | None  # see `locate_scored_rows`
    other_reviews: list[Ints]  # by task, how many hold each of `comparison.other_terms`; if baselines ran


def describe_inputs(
    source: Source, corpus: Corpus, comparison: Comparison, model: RatingModel, options: TrainingOptions
) -> dict[str, Any]:
    """What was read and how it was used, as the summary tells it."""
    dataset, plan = corpus.dataset, corpus.dataset.plan
    return {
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
        "prior_terms_in_reviews": _count_prior_terms(dataset, comparison),
        "prior_used": plan.prior_use,
        "prior_note": _prior_note(plan, dataset.n_rows),
        "rows_seen_by_prior": plan.n_seen_by_prior,
        "unrated_texts_shaped_weights": dataset.background.cooccurrence is not None,
        "languages": comparison.languages,
        "language_note": None if lists_faults(comparison.languages) else NO_LIST_OF_FAULTS,
        "rows_skipped": source.rows_skipped,
        "repeated_texts": plan.n_copies,
        "rows_outside_cross_validation": plan.n_outside_folds,
        "one_held_out_part": plan.one_part,
        "ratings_scored": sum(len(task.rows) for task in comparison.held_out),
        "rating_mean": corpus.totals.rating_mean,
        "rating_scale": list(model.scale),
        "notes": list(source.notes),
        "settings": {
            **asdict(options),
            **model.text.choices(),
            "folds": plan.n_folds,
            "min_reviews": dataset.min_support,
        },
    }


def _count_prior_terms(dataset: Dataset, comparison: Comparison) -> int | None:
    """How many terms of the user's `prior`, if there is one, stand in the rated reviews."""
    if (earlier := dataset.background.earlier) is None:
        return None
    both = comparison.terms, comparison.other_terms
    return sum(int(np.count_nonzero(earlier.weights[terms.columns] * terms.support)) for terms in both)


def _prior_note(plan: Plan, n_rows: int) -> str | None:
    """Why the user's `prior` was not used for every row, if it was not."""
    learned = f"The prior learned from {plan.n_seen_by_prior:,} of these {n_rows:,} reviews"
    if plan.prior_use == "nowhere" and not plan.n_seen_by_prior:
        return "These reviews hold nearly all the prior's terms, so it probably learned from them. It was not used."
    if plan.prior_use == "nowhere":
        return f"{learned}, so it could not be tested on others, or has little to add. It was not used."
    if plan.prior_use == "final model":
        reason = learned if plan.n_seen_by_prior else "The prior may have learned from some of these reviews"
        return f"{reason}, so the error is measured without it. Only the final model uses it."
    return f"{learned}, so the error is measured on the others." if plan.n_seen_by_prior else None


def locate_scored_rows(corpus: Corpus, comparison: Comparison) -> pa.Table | None:
    """The file and the row number of each held-out rating, in the order of the corpus; if it came from files."""
    rows = np.sort(np.concatenate([task.rows for task in comparison.held_out]))
    tables = corpus.parts.map(_locate, corpus.dataset.blocks, rows).gather()
    return None if tables[0] is None else pa.concat_tables(tables)


def _locate(part: RatedTexts, block: Block, rows: Ints) -> pa.Table | None:
    if TABLE_COLUMN not in part.columns:
        return None
    places = rows - block.first_row
    own = to_arrow(places[(places >= 0) & (places < len(part.texts))])
    files, numbers = part.columns[TABLE_COLUMN].take(own), part.columns[ROW_COLUMN].take(own)
    return to_table({"file": files.cast(TEXT), "row": numbers})


def summary(run: Run, command: str | None = None) -> dict[str, Any]:
    model, results = run.model, run.comparison.results
    return {
        "version": __version__,
        **run.inputs,
        "chosen": {
            name: {key: value for key, value in asdict(result.fit.setting).items() if value is not None}
            for name, result in results.items()
            if result.fit
        },
        "comparison": comparison_rows(run),
        "held_out": _held_out_figures(run),
        "mse_by_groups": {
            name: result.mse_by_groups for name, result in results.items() if result.mse_by_groups
        },
        "barely_beats_mean": results[OURS].mse > (1 - WEAK_GAIN) * results["mean"].mse,
        "terms_that_spell_the_rating": rating_spellers(model),
        "by": [summary_of(model, breakdown) for breakdown in run.breakdowns],
        "formula": [_formula(model, task) for task in model.tasks],
        "credit": model.credit,
        "command": command,
    }


def comparison_rows(run: Run) -> list[dict[str, Any]]:
    ratings = np.concatenate([task.ratings for task in run.comparison.held_out])
    row_weights = np.concatenate([task.weights for task in run.comparison.held_out])
    rows = []
    for result in run.comparison.results.values():
        weights = np.zeros((1, 0)) if result.fit is None else result.fit.all_weights
        row = {name: getattr(result, name) for name in ("method", "mse", "mse_std", "mae", "r2")}
        row["distinct_weights"] = max(len(np.unique(task[task != 0])) for task in weights)
        row["terms"] = int(np.count_nonzero(weights, axis=1).max())
        row["seconds"] = round(result.seconds, 2)
        predictions = np.concatenate(result.predictions)
        rows.append(row | two_valued_figures(ratings, predictions, row_weights, run.model.scale))
    if "auc" in rows[-1]:
        rows[-1]["auc"] = 0.5  # the mean ranks nothing; it only differs a little from fold to fold
    return rows


def _held_out_figures(run: Run) -> list[dict[str, Any]]:
    """By task, the figures that evaluation on new reviews is set beside."""
    rows = []
    predictions = run.comparison.results[OURS].predictions
    for task, held_out, predicted in zip(run.model.tasks, run.comparison.held_out, predictions, strict=True):
        covered = np.abs(predicted - held_out.ratings) <= task.errors.half_widths(predicted, COVERAGE)
        outcomes = Outcomes(held_out.ratings, predicted, covered, held_out.weights)
        rows.append({"task": task.name, **asdict(measure(outcomes, run.model.scale))})
    return rows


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


def held_out_table(run: Run) -> pa.Table:
    """Each scored review's prediction by a model that had not seen it: by row number, and without its text."""
    assert run.scored_rows is not None
    held_out, predictions = run.comparison.held_out, run.comparison.results[OURS].predictions
    parts = []
    for task, own, predicted in zip(run.model.tasks, held_out, predictions, strict=True):
        columns = {"rating": own.ratings, "predicted_rating": predicted}
        parts.append(to_table(columns | _task_column(run.model, task, len(predicted))))
    order = np.argsort(np.concatenate([task.rows for task in held_out]), kind="stable")
    table = pa.concat_tables(parts).take(to_arrow(order))
    return table.add_column(0, "file", run.scored_rows["file"]).add_column(1, "row", run.scored_rows["row"])


def weights_table(run: Run) -> pa.Table:
    """Every method's weight for each of the model's terms, ours first."""
    model, results, parts = run.model, run.comparison.results, []
    for place, task in enumerate(model.tasks):
        columns = {"term": model.vocabulary.names} | _task_column(model, task, len(model.vocabulary))
        columns |= {name: each.fit.weights[place] for name, each in results.items() if each.fit}
        if model.text.columns:
            columns["column"] = model.column_names
        parts.append(to_table(columns))
    return pa.concat_tables(parts)


def baseline_groups_table(run: Run) -> pa.Table:
    """The groups of the TYING_METHODS that were run, of which there must be one, in the form of our own."""
    fits = {name: run.comparison.results[name].fit for name in run.options.baselines if name in TYING_METHODS}
    model, both = run.model, (run.comparison.terms.vocabulary, run.comparison.other_terms.vocabulary)
    names = pa.concat_arrays([each.names for each in both])
    text_columns = np.concatenate(
        [np.zeros(len(each), int) if each.text_columns is None else each.text_columns for each in both]
    )
    parts = []
    for place, task in enumerate(model.tasks):
        reviews = np.concatenate([task.trust.reviews, run.other_reviews[place]])
        for method, fit in fits.items():
            assert fit is not None
            weights = fit.all_weights[place]
            order = np.lexsort((-reviews, weights))
            order = order[(order < len(model.vocabulary)) | (weights[order] != 0)]
            levels, groups = levels_and_groups(weights[order])
            as_task = replace(task, levels=levels, groups=groups, surface=fit.surfaces[place])
            columns = {
                "term": names.take(to_arrow(order)),
                "group": groups,
                "weight": weights[order],
                "reviews": reviews[order],
                "effect": rounded_effects(model, as_task, text_columns[order]),
                "method": pa.repeat(strings([method])[0], len(order)),
                **_task_column(model, task, len(order)),
            }
            if model.text.columns:
                columns["column"] = strings(model.text.columns).take(to_arrow(text_columns[order]))
            parts.append(to_table(columns))
    return pa.concat_tables(parts)


def _task_column(model: RatingModel, task: Task, n_rows: int) -> dict[str, Any]:
    """Only a model of several tasks needs one."""
    return {"task": pa.repeat(strings([task.name])[0], n_rows)} if len(model.tasks) > 1 else {}
