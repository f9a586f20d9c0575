"""Choose all that the report may quote: from the sample, and where that has too little from the whole corpus."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, compress, zip_longest
from operator import call
from typing import Any, NamedTuple

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.insights.excerpts.quoting import Passage, Quoter
from reviewclust.insights.excerpts.search_passages import (
    Sentence,
    covering_sentences,
    filler_words,
    terms_to_show,
)
from reviewclust.insights.excerpts.topic_passages import PASSAGES, Evidence
from reviewclust.insights.sample import Sample
from reviewclust.insights.segments.records import COMPLAINT, THEME, Breakdown, Division, of_kind
from reviewclust.model.clauses import BLAME, PRAISE, Clauses
from reviewclust.model.findings import Findings
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topics import Tags
from reviewclust.selection.dataset import Block
from reviewclust.selection.options import OURS
from reviewclust.selection.results import Comparison
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.threads import map_in_threads
from reviewclust.training.corpus import Corpus
from reviewclust.training.sampling import SAMPLE_BYTES, fetch_rows
from reviewclust.training.topics import Costed

PASSAGES_A_WORD = 5
ROWS_A_LIST = 16  # fetched, to choose its passages from
ROWS_A_THEME_IN_A_SEGMENT = 6  # there are many of those, and they say less
MOST_SEGMENT_LISTS = 600
MOST_FURTHER_PARTS = 4  # of rows beyond the sample, each half its size
WORST_SHOWN, OPENING_CHARACTERS = 8, 1200


class Subject(NamedTuple):
    """What a list of passages shows: a topic on one side, perhaps only with some word or in some segment."""

    task: int
    kind: str  # COMPLAINT or THEME
    topic: int  # its place in the findings
    side: int
    word: str = ""  # one that drives the theme
    column: str = ""
    segment: str = ""


@dataclass(frozen=True)
class Miss:
    """The opening of a review, and what a model that had not seen it predicted."""

    task: int
    cells: list[str]  # one for each text column that the model tells apart
    rating: float
    prediction: float


@dataclass(frozen=True)
class Excerpts:
    passages: dict[Subject, list[Passage]]
    sentences: list[Sentence]  # for search; the most needed first
    filler: list[str]  # words for which search quotes nothing
    misses: list[Miss]


def choose_excerpts(
    model: RatingModel,
    findings: Findings,
    sample: Sample,
    corpus: Corpus,
    comparison: Comparison,
    costed: dict[str, Costed],
    divisions: Sequence[Division],
    breakdowns: Sequence[Breakdown],
    jobs: int,
) -> Excerpts:
    """`costed` is by kind of topic."""
    quoter, is_filler = Quoter(sample), filler_words(model, sample.languages)
    wanted, is_major = terms_to_show(model, is_filler)
    readings: list[Callable[[], Any]] = [
        partial(_topic_passages, model, findings, quoter),
        partial(covering_sentences, quoter, wanted, is_major, with_phrases=True),
    ]
    passages, (sentences, is_shown) = map_in_threads(call, readings, jobs)

    subjects, missing, term_rows = _standing_out(breakdowns), wanted & ~is_shown, np.zeros(0, int)
    if corpus.totals.text_bytes > SAMPLE_BYTES:
        subjects = [
            each for each, own in passages.items() if len(own) < PASSAGES and not each.word
        ] + subjects
        terms = np.concatenate([np.flatnonzero(missing & is_major), np.flatnonzero(missing & ~is_major)])
        holders = corpus.dataset.blocks.map(_holders, comparison.terms.columns[terms]).gather()
        term_rows = np.max(holders, axis=0)
    rows_of = {subject: _rows_about(subject, costed, divisions) for subject in subjects}
    rows = list(dict.fromkeys(np.concatenate([*rows_of.values(), term_rows[term_rows >= 0]]).tolist()))
    # More rows are read a part at a time, since a sample takes some thirty times its text in memory.
    size = SAMPLE_BYTES // 2 * corpus.totals.n_rows // corpus.totals.text_bytes + 1
    for start in range(0, min(len(rows), MOST_FURTHER_PARTS * size), size):
        fetched = np.sort(rows[start : start + size])
        vectorizer = Vectorizer(model.vocabulary, model.text, model.is_scored | missing)
        quoter = Quoter(fetch_rows(corpus, fetched, sample, vectorizer))
        places = {subject: np.flatnonzero(np.isin(fetched, own)) for subject, own in rows_of.items()}
        places = {subject: own for subject, own in places.items() if len(own)}
        for subject, more in _passages_in_rows(model, findings, quoter, places).items():
            passages[subject] = max(passages.get(subject, []), more, key=len)
        if len(term_rows):
            further, is_shown = covering_sentences(quoter, missing, is_major, with_phrases=False)
            sentences, missing = sentences + further, missing & ~is_shown
        del quoter
    return Excerpts(
        {subject: own for subject, own in passages.items() if own},
        sorted(sentences, key=lambda each: each.round),
        list(compress(model.vocabulary.words, is_filler)),
        _worst_predicted(model, corpus, comparison, sample),
    )


def _evidence(model: RatingModel, findings: Findings, quoter: Quoter) -> Iterator[tuple[int, str, Evidence]]:
    """For each task and kind of topic."""
    sample, sides = quoter.sample, findings.column_sides
    own_tasks = np.argmax(~np.isnan(sample.ratings), axis=1)
    for place, task in enumerate(model.tasks):
        # With a `task_column` a row has one task, and one table of clauses serves them all.
        if place == 0 or not model.task_column:
            tasks = own_tasks if model.task_column else np.full(len(own_tasks), place)
            clauses = Clauses.of(model, sample.matches, tasks)
            tags = {
                COMPLAINT: Tags.of_complaints(findings.complaints, clauses, sides),
                THEME: Tags.of_themes(findings.themes, clauses, sides),
            }
        for kind, own in tags.items():
            ratings = sample.ratings[:, place]
            yield place, kind, Evidence(quoter, clauses, own, ratings, task.rating_mean, kind == COMPLAINT)


def _topic_passages(model: RatingModel, findings: Findings, quoter: Quoter) -> dict[Subject, list[Passage]]:
    """Of every complaint, both sides of every theme, and every word that drives one."""
    passages: dict[Subject, list[Passage]] = {}
    for task, kind, evidence in _evidence(model, findings, quoter):
        topics, sides = (
            (findings.themes, (BLAME, PRAISE)) if kind == THEME else (findings.complaints, (BLAME,))
        )
        subjects = [Subject(task, kind, topic, side) for topic in range(len(topics)) for side in sides]
        lists = {each: evidence.mentions(each.topic, each.side) for each in subjects}
        passages |= evidence.passages(lists)

        drivers = {}
        for each in subjects:
            found = topics[each.topic].impacts[task]
            drivers[each] = found.lowered_by if each.side == BLAME else found.raised_by
        if words := sorted(set(chain(*drivers.values()))):
            clauses = evidence.clauses_with(words)
            narrowed = {
                each._replace(word=word): lists[each][evidence.are_in(lists[each], clauses[word])]
                for each in subjects
                for word in drivers[each]
            }
            for each, own in evidence.passages(narrowed, PASSAGES_A_WORD).items():
                passages[each] = [replace(one, marked=[*one.marked, each.word]) for one in own]
    return passages


def _passages_in_rows(
    model: RatingModel, findings: Findings, quoter: Quoter, rows: Mapping[Subject, Ints]
) -> dict[Subject, list[Passage]]:
    passages: dict[Subject, list[Passage]] = {}
    for task, kind, evidence in _evidence(model, findings, quoter) if rows else ():
        own = [each for each in rows if (each.task, each.kind) == (task, kind)]
        passages |= evidence.passages(
            {each: evidence.mentions(each.topic, each.side, rows[each]) for each in own}
        )
    return passages


def _standing_out(breakdowns: Sequence[Breakdown]) -> list[Subject]:
    """Where a complaint is commoner, or a theme differs. The breakdowns take turns, so that each has some."""
    by_breakdown = []
    for each in breakdowns:
        causes = [cause for move in each.rating_moves for cause, _ in move.causes]
        figures = of_kind(COMPLAINT, each.changes) + causes + of_kind(THEME, each.changes) + each.differences
        subjects = []
        for figure in figures:
            side, place = BLAME if figure.lowers else PRAISE, (each.division.column, figure.segment.name)
            if figure.kind == THEME or figure.lowers:
                subjects.append(Subject(each.task, figure.kind, figure.topic, side, "", *place))
        by_breakdown.append(subjects)
    return list(dict.fromkeys(filter(None, chain(*zip_longest(*by_breakdown)))))[:MOST_SEGMENT_LISTS]


def _rows_about(subject: Subject, costed: dict[str, Costed], divisions: Sequence[Division]) -> Ints:
    """Some of the reviews that were counted for it: first those whose rating agrees, and then the short."""
    tagged, _ = costed[subject.kind].by_task[subject.task]
    flags = tagged.complaints if subject.side == BLAME else tagged.praise
    own = np.searchsorted(flags.indptr, np.flatnonzero(flags.indices == subject.topic), "right") - 1
    for division in divisions:
        if division.column == subject.column:
            members = division.members[tagged.rows[own]]
            own = own[members[:, [division.names.index(subject.segment)]].nonzero()[0]]
    disagrees = subject.side * (tagged.ratings[own] - tagged.ratings.mean()) < 0
    # The copies of a review weigh less than other rows, and would all give the same passage.
    order = np.lexsort((tagged.lengths[own], disagrees, -tagged.weights[own]))
    count = ROWS_A_THEME_IN_A_SEGMENT if subject.kind == THEME and subject.segment else ROWS_A_LIST
    return tagged.rows[own[order[:count]]]


def _holders(block: Block, columns: Ints) -> Ints:
    """For each of these columns of the features, a row that has it, or -1."""
    is_wanted: Bools = np.bincount(columns, minlength=block.rows.n_features) > 0
    entries = np.flatnonzero(is_wanted[block.rows.columns])
    holders = np.full(len(is_wanted), -1)
    rows = np.searchsorted(block.rows.starts.astype(np.int64), entries, "right") - 1
    np.maximum.at(holders, block.rows.columns[entries], block.first_row + rows)
    return holders[columns]


def _worst_predicted(
    model: RatingModel, corpus: Corpus, comparison: Comparison, sample: Sample
) -> list[Miss]:
    """The largest errors, in different texts."""
    candidates = []
    predictions = comparison.results[OURS].predictions
    for task, (held_out, predicted) in enumerate(zip(comparison.held_out, predictions, strict=True)):
        for place in np.argsort(-np.abs(predicted - held_out.ratings), kind="stable")[: 10 * WORST_SHOWN]:
            candidates.append(
                (int(held_out.rows[place]), task, float(held_out.ratings[place]), float(predicted[place]))
            )
    candidates = sorted(candidates, key=lambda each: -abs(each[2] - each[3]))[: 10 * WORST_SHOWN]
    rows = np.unique([each[0] for each in candidates])
    quoter = Quoter(fetch_rows(corpus, rows, sample, model.vectorizer))
    # Each cell is quoted alone. Its tokens have the same key, and a blank one has at most its joint.
    stream, n_columns = quoter.stream, quoter.stream.n_columns
    bounds = np.searchsorted(
        stream.rows() * n_columns + stream.columns(), np.arange(len(rows) * n_columns + 1)
    )
    misses: dict[tuple[str, ...], Miss] = {}
    for row, task, rating, prediction in candidates:
        if len(misses) < WORST_SHOWN:
            own = np.searchsorted(rows, row) * n_columns + np.arange(n_columns)
            is_filled = bounds[own] < bounds[own + 1]
            texts = iter(
                quoter.quote(
                    bounds[own][is_filled], bounds[own + 1][is_filled], OPENING_CHARACTERS // n_columns
                )
            )
            cells = [next(texts) if filled else "" for filled in is_filled]
            misses.setdefault(tuple(cells), Miss(task, cells, rating, prediction))
    return list(misses.values())
