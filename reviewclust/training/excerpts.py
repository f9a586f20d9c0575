"""Choose all that the report may quote: from the sample, and where that has too little from the whole corpus."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from operator import call
from typing import Any, NamedTuple

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.insights.excerpts.quoting import Quoter
from reviewclust.insights.excerpts.search_passages import Sentence, covering_sentences, terms_to_show
from reviewclust.insights.excerpts.topic_passages import PASSAGES, Passage, Subject, topic_passages
from reviewclust.insights.sample import Sample
from reviewclust.insights.segments.records import COMPLAINT, THEME, Breakdown, Division, of_kind
from reviewclust.model.clauses import BLAME, PRAISE
from reviewclust.model.findings import Findings
from reviewclust.model.rating_model import RatingModel
from reviewclust.selection.dataset import Block
from reviewclust.selection.options import OURS
from reviewclust.selection.results import Comparison
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.threads import map_in_threads
from reviewclust.training.corpus import Corpus
from reviewclust.training.sampling import SAMPLE_BYTES, fetch_rows
from reviewclust.training.topics import Costed

ROWS_A_LIST = 16  # fetched, to choose its passages from
ROWS_A_THEME_IN_A_SEGMENT = 6  # there are many of those, and they say less
MOST_SEGMENT_LISTS = 600
MOST_FURTHER_PARTS = 4  # of rows beyond the sample, each half its size
WORST_SHOWN, OPENING_CHARACTERS = 8, 1200


class Miss(NamedTuple):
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
    breakdowns: Sequence[Breakdown],
    jobs: int,
) -> Excerpts:
    """`costed` is by kind of topic."""
    quoter = Quoter(sample)
    wanted, is_major, filler = terms_to_show(model, sample.languages)
    readings: list[Callable[[], Any]] = [
        partial(topic_passages, model, findings, quoter, dict.fromkeys(_subjects(findings))),
        partial(covering_sentences, quoter, wanted, is_major, with_phrases=True),
        partial(_worst_predicted, model, corpus, comparison, sample),
    ]
    passages, (sentences, is_shown), misses = map_in_threads(call, readings, jobs)

    subjects, missing, term_rows = _standing_out(breakdowns), wanted & ~is_shown, np.zeros(0, int)
    if corpus.totals.text_bytes > SAMPLE_BYTES:
        subjects[:0] = [each for each, own in passages.items() if len(own) < PASSAGES and not each.word]
        terms = np.concatenate([np.flatnonzero(missing & is_major), np.flatnonzero(missing & ~is_major)])
        holders = corpus.dataset.blocks.map(_holders, comparison.terms.columns[terms]).gather()
        term_rows = np.max(holders, axis=0)
    divisions = {each.division.column: each.division for each in breakdowns}
    rows_of = {subject: _rows_about(subject, costed[subject.kind], divisions) for subject in subjects}
    rows = list(dict.fromkeys(np.concatenate([*rows_of.values(), term_rows[term_rows >= 0]]).tolist()))
    # More rows are read a part at a time, since a sample takes some thirty times its text in memory.
    size = SAMPLE_BYTES // 2 * corpus.totals.n_rows // corpus.totals.text_bytes + 1
    for start in range(0, min(len(rows), MOST_FURTHER_PARTS * size), size):
        fetched = np.sort(rows[start : start + size])
        vectorizer = Vectorizer(model.vocabulary, model.text, model.is_scored | missing)
        quoter = Quoter(fetch_rows(corpus, fetched, sample, vectorizer))
        places = {subject: np.flatnonzero(np.isin(fetched, own)) for subject, own in rows_of.items()}
        places = {subject: own for subject, own in places.items() if len(own)}
        for subject, more in topic_passages(model, findings, quoter, places).items():
            passages[subject] = max(passages.get(subject, []), more, key=len)
        if len(term_rows):
            further, is_shown = covering_sentences(quoter, missing, is_major, with_phrases=False)
            sentences, missing = sentences + further, missing & ~is_shown
        del quoter
    sentences.sort(key=lambda each: each.round)
    passages = {subject: own for subject, own in passages.items() if own}
    return Excerpts(passages, sentences, filler, misses)


def _subjects(findings: Findings) -> Iterator[Subject]:
    """Every complaint, both sides of every theme, and every word that drives one."""
    for task in range(len(findings.synonyms)):
        yield from (Subject(task, COMPLAINT, number, BLAME) for number in range(len(findings.complaints)))
        drivers = {
            Subject(task, THEME, number, side): words
            for number, found in enumerate(theme.impacts[task] for theme in findings.themes)
            for side, words in ((BLAME, found.lowered_by), (PRAISE, found.raised_by))
        }
        yield from drivers
        yield from (each._replace(word=word) for each, words in drivers.items() for word in words)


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


def _rows_about(subject: Subject, costed: Costed, divisions: dict[str, Division]) -> Ints:
    """Some of the reviews that were counted for it: first those whose rating agrees, and then the short."""
    tagged, _ = costed.by_task[subject.task]
    flags = tagged.complaints if subject.side == BLAME else tagged.praise
    own = np.searchsorted(flags.indptr, np.flatnonzero(flags.indices == subject.topic), "right") - 1
    if division := divisions.get(subject.column):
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
        worst = np.argsort(-np.abs(predicted - held_out.ratings), kind="stable")[: 10 * WORST_SHOWN]
        candidates += [
            (held_out.rows[at], task, float(held_out.ratings[at]), float(predicted[at])) for at in worst
        ]
    candidates = sorted(candidates, key=lambda each: -abs(each[2] - each[3]))[: 10 * WORST_SHOWN]
    rows = sorted({each[0] for each in candidates})
    quoter = Quoter(fetch_rows(corpus, np.array(rows), sample, model.vectorizer))
    misses: dict[tuple[str, ...], Miss] = {}
    for row, task, rating, prediction in candidates:
        if len(misses) < WORST_SHOWN:
            cells = quoter.opening(rows.index(row), OPENING_CHARACTERS)
            misses.setdefault(tuple(cells), Miss(task, cells, rating, prediction))
    return list(misses.values())
