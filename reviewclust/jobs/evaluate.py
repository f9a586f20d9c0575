"""Evaluate a model on files of new reviews."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Floats
from reviewclust.arrow import to_arrow
from reviewclust.errors import InputError
from reviewclust.jobs.new_ratings import cells_of, column_named, rating_columns, read_ratings
from reviewclust.jobs.predict import (
    ScoringOptions,
    batches_for,
    by_output,
    map_ahead,
    prediction_columns,
    with_columns,
)
from reviewclust.jobs.verdict import ComplaintShare, Verdict, complaint_shares, judge, judge_unrated
from reviewclust.model.accuracy import Metrics, Outcomes, check_weights, measure
from reviewclust.model.findings import Findings
from reviewclust.model.fingerprints import Resemblance
from reviewclust.model.prediction import Predictions, predict_batches
from reviewclust.model.rating_model import RatingModel
from reviewclust.tables import STANDARD_STREAM, Batch, has_text
from reviewclust.tables.infer.ratings import parse_numbers
from reviewclust.text.copies import Sketches
from reviewclust.text.names import NameCounts
from reviewclust.text.roles import Role
from reviewclust.text.stream import read_stream
from reviewclust.text.texts import batches
from reviewclust.text.vectorizer import Matches

UNSEEN_WORDS = 20
# A word is common in this many reviews, and this share of them. Rarer ones are typos.
LEAST_HOLDERS, LEAST_SHARE = 3, 0.002


@dataclass(frozen=True)
class RatingOptions:
    """Where the true ratings are, and how to read them if not as training did."""

    columns: Sequence[str] = ()
    rating_range: tuple[float, float] | None = None
    rating_order: Sequence[str] = ()
    weight: str | None = None


@dataclass(frozen=True)
class Assessment:
    figures: Metrics
    trained: Metrics  # on the reviews that training held out
    verdict: Verdict


@dataclass(frozen=True)
class Evaluation:
    overall: Assessment
    tasks: dict[str, Assessment]  # empty for a model of one task
    rows_read: int
    rows_skipped: dict[str, int]  # by reason, those with nothing to compare
    rows_declined: int  # with a text and a rating, but too few words that the model knows
    unseen_words: dict[str, int]  # with the number of reviews that hold each
    complaints: list[ComplaintShare]
    text_columns: list[str]
    rating_columns: list[str]
    notes: list[str]
    disagreements: pa.Table | None  # the rows with a rating and a prediction, the worst predicted first


@dataclass(frozen=True)
class _Scored:
    found: Predictions
    written: Bools
    cells: dict[str, pa.Array]
    unseen: Counter[str]
    name_counts: list[NameCounts]
    resemblance: Resemblance  # to the reviews that the model learned from
    table: pa.Table | None


def evaluate_files(
    model: RatingModel,
    findings: Findings,
    files: Sequence[Path],
    options: ScoringOptions,
    rating_options: RatingOptions,
    keep_rows: bool = False,
    on_rows: Callable[[int], None] = lambda count: None,
) -> Evaluation:
    """Without `keep_rows`, no text stays in memory. `on_rows` hears the size of each batch that is done."""
    notes: list[str] = []
    read = batches_for(model, files, options, notes)
    first = next(read)
    first = next((batch for batch in chain([first], read) if len(batch.texts)), first)
    where = "Standard input" if files[0] == STANDARD_STREAM else str(files[0])
    if first.is_bare and findings.need_columns:
        findings = replace(findings, complaints=[])
        notes.append("Complaints are not counted, since this model knows them by their column.")
    names = rating_columns(model, first, rating_options.columns, where)
    weight = [column_named(first, rating_options.weight, where)] if rating_options.weight else []
    parts: list[_Scored] = []
    score = partial(_score, model, findings, options, [*names, *weight], keep_rows)
    for part in map_ahead(score, chain([first], read), options.jobs):
        parts.append(part)
        on_rows(len(part.written))

    found, written = Predictions.join([p.found for p in parts]), np.concatenate([p.written for p in parts])
    cells = {name: pa.concat_arrays([part.cells[name] for part in parts]) for name in parts[0].cells}
    names = names if any(has_text(cells[name]).any() for name in names) else []
    if keep_rows and not names:
        raise InputError(
            f"{where} has no ratings, which `out` needs to list the rows by. Give `rating`, or predict."
        )
    ratings = np.full(found.ratings.shape, np.nan)
    for output, name in enumerate(names):
        own = cells[name].filter(to_arrow(written)).to_pylist()
        parsed = read_ratings(model, own, name, rating_options.rating_range, rating_options.rating_order)
        ratings[written, output] = parsed.ratings
        notes += parsed.notes
    weights = parse_numbers(cells[weight[0]]) if weight else np.ones(len(written))

    usable, skipped = _usable_rows(
        found, written, ~np.isnan(ratings).all(axis=1) if names else written, weights
    )
    ratings[~usable] = np.nan
    errors = found.ratings - ratings
    # The model's own reviews say nothing of how it holds, though their disagreements are still worth reading.
    resemblance = Resemblance.join([part.resemblance for part in parts])
    seen = usable & model.learned_from.seen(resemblance) & bool(names)
    if seen.any():
        skipped["learned in training"] = int(seen.sum())
    usable &= ~seen
    ratings[seen] = np.nan
    overall, tasks = _assess(
        model, found, ratings, weights, int(seen.sum()), model.learned_from.finds_all(resemblance)
    )
    if not names:
        overall = _assess_unrated(model, found, usable)
    return Evaluation(
        overall=overall,
        tasks=tasks,
        rows_read=len(written),
        rows_skipped=skipped,
        rows_declined=int((usable & ~found.readable).sum()),
        unseen_words=_commonest(parts, int(written.sum())),
        complaints=complaint_shares(model, findings, found, weights),
        text_columns=first.text_columns,
        rating_columns=names,
        notes=list(dict.fromkeys(notes)),
        disagreements=_disagreements(model, parts, errors) if keep_rows else None,
    )


def _score(
    model: RatingModel,
    findings: Findings,
    options: ScoringOptions,
    columns: list[str],
    keep_rows: bool,
    batch: Batch,
) -> _Scored:
    task_names, pieces, unseen = batch.keys.get(model.task_column or ""), [], Counter[str]()
    resemblances = []
    for matches, piece in predict_batches(
        model, batch.texts, task_names, options.coverage, options.explain, (), findings
    ):
        pieces.append(piece)
        resemblances.append(model.learned_from.compare(Sketches.of(matches.stream)))
        unseen.update(_unseen_words(matches))
    found = Predictions.join(pieces)
    name_counts = [NameCounts.of(read_stream(each, model.text, lines=True)) for each in batches(batch.texts)]
    table = with_columns(batch.table, prediction_columns(model, found, options)) if keep_rows else None
    return _Scored(
        found,
        has_text(batch.texts),
        {name: cells_of(batch, name) for name in columns},
        unseen,
        name_counts,
        Resemblance.join(resemblances),
        table,
    )


def _unseen_words(matches: Matches) -> dict[str, int]:
    """How many texts hold each word that the model lacks."""
    stream, spellings = matches.stream, matches.stream.tokens.spellings
    unseen = (
        (matches.words == len(matches.vocabulary.words)) & stream.counted & (stream.roles <= Role.NEGATOR)
    )
    uses = np.unique(stream.rows()[unseen].astype(np.int64) * len(spellings) + stream.tokens.ids[unseen])
    ids, holders = np.unique(uses % max(len(spellings), 1), return_counts=True)
    return {spellings[place]: count for place, count in zip(ids.tolist(), holders.tolist(), strict=True)}


def _commonest(parts: list[_Scored], n_texts: int) -> dict[str, int]:
    holders = Counter[str]()
    for part in parts:
        holders.update(part.unseen)
    for name in NameCounts.merge([each for part in parts for each in part.name_counts]).names(n_texts).people:
        del holders[name]
    least = max(LEAST_HOLDERS, LEAST_SHARE * n_texts)
    return {word: count for word, count in holders.most_common(UNSEEN_WORDS) if count >= least}


def _usable_rows(
    found: Predictions, written: Bools, rated: Bools, weights: Floats
) -> tuple[Bools, dict[str, int]]:
    """The rows with something to compare, and why the others have nothing."""
    check_weights(weights[rated])
    needs = {
        "blank text": written,
        "no rating on the model's scale": rated,
        "unknown task": found.tasks[:, 0] >= 0,
        "weight of 0": weights > 0,
    }
    usable, skipped = np.ones(len(written), bool), {}
    for reason, is_met in needs.items():
        if count := int((usable & ~is_met).sum()):
            skipped[reason] = count
        usable &= is_met
    if not usable.any():
        reasons = (
            ", ".join(f"{reason}: {count:,}" for reason, count in skipped.items()) or "there are no rows"
        )
        raise InputError(f"No row can be compared with a prediction ({reasons}). Give rated reviews.")
    return usable, skipped


def _assess(
    model: RatingModel,
    found: Predictions,
    ratings: Floats,
    weights: Floats,
    n_seen: int,
    knows_its_rows: bool,
) -> tuple[Assessment, dict[str, Assessment]]:
    """All tasks together, and each apart if there are several."""
    rated, covered = ~np.isnan(ratings), (found.low <= ratings) & (ratings <= found.high)
    means = np.array([task.rating_mean for task in model.tasks])

    def assess(wanted: Bools) -> Assessment:
        scored = wanted & found.readable[:, None]
        rows, places = np.nonzero(scored)[0], found.tasks[scored]
        outcomes = Outcomes(ratings[scored], found.ratings[scored], covered[scored], weights[rows])
        shares = np.bincount(found.tasks[wanted], minlength=len(model.tasks))
        trained = _trained_figures(model, shares)
        n_unreadable = int((wanted & ~scored).sum())
        verdict = judge(outcomes, means[places], trained.mse, n_unreadable, n_seen, knows_its_rows)
        return Assessment(measure(outcomes, model.scale), trained, verdict)

    by_task = {task.name: rated & (found.tasks == place) for place, task in enumerate(model.tasks)}
    several = by_task.items() if len(by_task) > 1 else ()
    return assess(rated), {name: assess(wanted) for name, wanted in several if wanted.any()}


def _assess_unrated(model: RatingModel, found: Predictions, usable: Bools) -> Assessment:
    trained = _trained_figures(model, np.bincount(found.tasks[usable].ravel(), minlength=len(model.tasks)))
    return Assessment(
        Metrics(rows=0), trained, judge_unrated(int(usable.sum()), int((usable & ~found.readable).sum()))
    )


def _trained_figures(model: RatingModel, shares: np.ndarray) -> Metrics:
    """What training would expect of reviews that fall among the tasks in these shares."""
    errors = [task.held_out for task in model.tasks if task.held_out]
    if not errors or not shares.any():
        return Metrics()
    figures = [(each.mse, each.mae, each.mse_of_mean) for each in errors]
    mse, mae, mse_of_mean = np.average(figures, axis=0, weights=shares).tolist()
    return Metrics(mse=mse, mae=mae, r2=1 - mse / mse_of_mean if mse_of_mean else None)


def _disagreements(model: RatingModel, parts: list[_Scored], errors: Floats) -> pa.Table:
    columns = {name: to_arrow(values) for name, values in by_output(model, "error", errors).items()}
    table = with_columns(pa.concat_tables([part.table for part in parts]), columns)
    distances = np.fmax.reduce(np.abs(errors), axis=1)
    # Rows without an error sort last.
    return table.take(to_arrow(np.argsort(-distances, kind="stable")[: np.isfinite(distances).sum()]))
