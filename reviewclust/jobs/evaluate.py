"""Evaluate a model on files of new reviews."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import to_arrow
from reviewclust.errors import InputError
from reviewclust.jobs.new_ratings import cells_in, parse_as_trained, rating_columns
from reviewclust.jobs.predict import (
    ScoringOptions,
    batches_for,
    by_output,
    map_batches,
    prediction_columns,
    with_columns,
)
from reviewclust.jobs.verdict import ComplaintShare, complaint_shares, judge, judge_unrated
from reviewclust.model.accuracy import Metrics, Outcomes, check_weights, measure
from reviewclust.model.findings import Findings
from reviewclust.model.fingerprints import Resemblance
from reviewclust.model.prediction import Predictions, predict_batches
from reviewclust.model.rating_model import RatingModel
from reviewclust.tables import Batch, has_text
from reviewclust.tables.infer.columns import resolve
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
class EvaluationOptions(ScoringOptions):
    """Adds where the true ratings are, and how to read them if not as training did."""

    rating: Sequence[str] = ()
    rating_range: tuple[float, float] | None = None
    rating_order: Sequence[str] = ()
    weight: str | None = None


@dataclass(frozen=True, kw_only=True)
class Assessment(Metrics):
    training: Metrics  # the same figures on the reviews that training held out
    verdict: str  # "holds", "worse", "fails" or "unknown"
    reason: str


@dataclass(frozen=True, kw_only=True)
class Evaluation(Assessment):
    """Of all tasks together. Its fields are the keys of `evaluate --json`."""

    tasks: dict[str, Assessment]  # empty for a model of one task
    interval: float | None
    rows_read: int
    rows_skipped: dict[str, int]  # by reason, those with nothing to compare
    rows_declined: int  # with a text and a rating, but too few words that the model knows
    unseen_words: dict[str, int]  # with the number of reviews that hold each
    complaints: list[ComplaintShare]
    text_columns: list[str]
    rating_columns: list[str]
    notes: list[str]


class _Scored:
    """What is kept of a batch of rows. No text stays in memory unless the rows are to be explained."""

    def __init__(
        self,
        model: RatingModel,
        findings: Findings,
        options: ScoringOptions,
        columns: list[str],
        batch: Batch,
    ) -> None:
        self.written = has_text(batch.texts)
        self.cells = {name: cells_in(batch, name) for name in columns}
        streams = (read_stream(each, model.text, lines=True) for each in batches(batch.texts))
        self.name_counts = list(map(NameCounts.of, streams))
        self.unseen = Counter[str]()
        self.resemblances: list[Resemblance] = []  # to the reviews that the model learned from
        task_names, pieces = batch.keys.get(model.task_column or ""), []
        for matches, piece in predict_batches(
            model, batch.texts, task_names, options.coverage, options.explain, (), findings
        ):
            pieces.append(piece)
            self.resemblances.append(model.learned_from.compare(Sketches.of(matches.stream)))
            self.unseen.update(_unseen_words(matches))
        self.found = Predictions.join(pieces)
        if options.explain:
            self.table = with_columns(batch.table, prediction_columns(model, self.found, options))


def evaluate_files(
    model: RatingModel,
    findings: Findings,
    files: Sequence[Path],
    options: EvaluationOptions,
    on_rows: Callable[[int], None],
) -> tuple[Evaluation, pa.Table | None]:
    """With `options.explain`, also the rows that have a rating and a prediction, the worst predicted first.

    `on_rows` hears the size of each batch that is done.
    """
    notes: list[str] = []
    read = batches_for(model, files, options, notes)
    first = next(read)
    first = next((batch for batch in chain([first], read) if len(batch.texts)), first)
    if first.is_bare and findings.need_columns:
        findings = replace(findings, complaints=[])
        notes.append("Complaints are not counted, since this model knows them by their column.")
    names = rating_columns(model, first, options.rating)
    weight = resolve(first.source, [options.weight]) if options.weight else []
    parts: list[_Scored] = []
    score = partial(_Scored, model, findings, options, [*names, *weight])
    for part in map_batches(score, chain([first], read), options.jobs):
        parts.append(part)
        on_rows(len(part.written))

    found, written = Predictions.join([p.found for p in parts]), np.concatenate([p.written for p in parts])
    cells = {name: pa.concat_arrays([part.cells[name] for part in parts]) for name in parts[0].cells}
    names = names if any(has_text(cells[name]).any() for name in names) else []
    if options.explain and not names:
        raise InputError(
            f"{first.source.name} has no ratings, which `out` needs to list the rows by. Give `rating`, or predict."
        )
    ratings = np.full(found.ratings.shape, np.nan)
    for output, name in enumerate(names):
        own = cells[name].filter(to_arrow(written)).to_pylist()
        parsed = parse_as_trained(model, own, name, options.rating_range, options.rating_order)
        ratings[written, output] = parsed.ratings
        notes += parsed.notes
    weights = parse_numbers(cells[weight[0]]) if weight else np.ones(len(written))

    rated = ~np.isnan(ratings).all(axis=1) if names else written
    usable, skipped = _usable_rows(found, written, rated, weights)
    ratings[~usable] = np.nan
    disagreements = _disagreements(model, parts, found.ratings - ratings) if options.explain else None
    if names:
        # The model's own reviews say nothing of how it holds, though their disagreements are still worth reading.
        resemblance = Resemblance.join([each for part in parts for each in part.resemblances])
        seen = usable & model.learned_from.seen(resemblance)
        if n_seen := int(seen.sum()):
            skipped["learned in training"] = n_seen
        usable[seen], ratings[seen] = False, np.nan
        knows_its_rows = model.learned_from.finds_all(resemblance)
        overall, tasks = _assess(model, found, ratings, weights, n_seen, knows_its_rows)
    else:
        verdict, reason = judge_unrated(int(usable.sum()), int((usable & ~found.readable).sum()))
        trained = _trained_figures(model, found.tasks[usable])
        overall, tasks = Assessment(rows=0, training=trained, verdict=verdict, reason=reason), {}
    evaluation = Evaluation(
        **vars(overall),
        tasks=tasks,
        interval=options.coverage,
        rows_read=len(written),
        rows_skipped=skipped,
        rows_declined=int((usable & ~found.readable).sum()),
        unseen_words=_commonest(parts, int(written.sum())),
        complaints=complaint_shares(model, findings, found, weights),
        text_columns=first.text_columns,
        rating_columns=names,
        notes=list(dict.fromkeys(notes)),
    )
    return evaluation, disagreements


def _unseen_words(matches: Matches) -> Iterator[str]:
    """Each word that the model lacks, once for each text that holds it. They come in order, which decides ties."""
    stream, spellings = matches.stream, matches.stream.tokens.spellings
    is_new = matches.words == len(matches.vocabulary.words)
    unseen = is_new & stream.counted & (stream.roles <= Role.NEGATOR)
    uses = zip(stream.rows()[unseen].tolist(), stream.tokens.ids[unseen].tolist(), strict=True)
    return (spellings[spelling] for _, spelling in dict.fromkeys(uses))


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
        trained = _trained_figures(model, found.tasks[wanted])
        n_unreadable = int((wanted & ~scored).sum())
        verdict, reason = judge(outcomes, means[places], trained.mse, n_unreadable, n_seen, knows_its_rows)
        return Assessment(
            **vars(measure(outcomes, model.scale)), training=trained, verdict=verdict, reason=reason
        )

    by_task = {task.name: rated & (found.tasks == place) for place, task in enumerate(model.tasks)}
    several = by_task.items() if len(by_task) > 1 else ()
    return assess(rated), {name: assess(wanted) for name, wanted in several if wanted.any()}


def _trained_figures(model: RatingModel, tasks: Ints) -> Metrics:
    """What training would expect of ratings that belong to these tasks."""
    shares = np.bincount(tasks.ravel(), minlength=len(model.tasks))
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
