"""From rated texts to a model, and the record of how it compares."""

from dataclasses import replace
from functools import partial

from threadpoolctl import threadpool_limits

from reviewclust.arrow import release_memory
from reviewclust.errors import InputError
from reviewclust.insights.sample import Sample
from reviewclust.insights.segments.records import COMPLAINT, THEME
from reviewclust.model.findings import Findings
from reviewclust.selection.comparison import Progress, compare
from reviewclust.selection.dataset import Dataset
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory, Partitions
from reviewclust.text.settings import TextSettings
from reviewclust.text.stemming import check_language
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.threads import beside
from reviewclust.training.assembly import assemble
from reviewclust.training.corpus import Hints, build_corpus, no_usable_words
from reviewclust.training.excerpts import choose_excerpts
from reviewclust.training.records import Run, describe_inputs, locate_scored_rows
from reviewclust.training.sampling import read_words
from reviewclust.training.segments import divide, find_breakdowns
from reviewclust.training.sources import RatedTexts, Source
from reviewclust.training.synonyms import find_synonyms
from reviewclust.training.topics import cost_topics, find_topics


def train(
    parts: Partitions[RatedTexts],
    text: TextSettings,
    options: TrainingOptions,
    source: Source,
    hints: Hints | None = None,
    excerpts: bool = False,
    progress: Progress = lambda _: None,
) -> Run:
    """Without `excerpts`, the run holds no review's text. docs/architecture.md has a table of these steps."""
    if text.stem is not None:
        check_language(text.stem)
    if options.by_column and len(source.text_columns) > 1:
        text = replace(text, columns=tuple(source.text_columns))
    progress("Counting terms")
    corpus = build_corpus(parts, text, options, hints)
    _check_tasks(corpus.dataset, source)
    # A column that cannot be divided is refused before the long work.
    divisions = [divide(corpus, column) for column in dict.fromkeys(source.segment_columns)]
    fit = partial(compare, corpus.dataset, options, progress)
    with threadpool_limits(1):  # our own threads fill the cores, so BLAS must not add any
        words, comparison = beside(partial(read_words, corpus, text), fit, options.jobs)

    release_memory()
    progress("Reading the model")
    if len(comparison.terms.columns) == 0:
        raise no_usable_words(corpus.dataset.min_support)
    sample = words.sample.matched(Vectorizer(comparison.terms.vocabulary, text))
    model = assemble(corpus, comparison, sample, options, source)
    synonyms, topics = beside(
        partial(find_synonyms, model, words, sample.matches, corpus, comparison.terms.columns),
        partial(find_topics, model, words, sample.matches, hints.themes if hints else {}),
        options.jobs,
    )
    del words
    themes, complaints = cost_topics(model, topics, corpus, comparison)
    findings = Findings(synonyms, themes.topics, complaints.topics, topics.column_sides)
    breakdowns = find_breakdowns(corpus, divisions, themes, complaints)
    costed, quoted = {COMPLAINT: complaints, THEME: themes}, None
    if excerpts:
        # The tokens are done with, and quoting needs their room.
        corpus = replace(corpus, streams=InMemory([]))
        release_memory()
        quoted = choose_excerpts(
            model, findings, sample, corpus, comparison, costed, breakdowns, options.jobs
        )
    inputs = describe_inputs(source, corpus, comparison, model, options)
    scored = locate_scored_rows(corpus, comparison)
    tasks = range(len(model.tasks)) if options.baselines else ()
    other_reviews = [corpus.dataset.reviews(task)[comparison.other_terms.columns] for task in tasks]
    stems = _stems(sample)
    return Run(model, findings, comparison, options, breakdowns, stems, quoted, inputs, scored, other_reviews)


def _stems(sample: Sample) -> dict[str, str]:
    stream, known = sample.stream, sample.matches.vocabulary.word_places
    pairs = sorted(zip(stream.tokens.spellings, stream.words, strict=True)) if stream.language else ()
    return {
        spelling: word for spelling, word in pairs if word in known and spelling not in sample.names.people
    }


def _check_tasks(dataset: Dataset, source: Source) -> None:
    for task, name in enumerate(source.task_names):
        if any(len(dataset.held_out(task, each).rows) == 0 for each in range(dataset.plan.n_subfolds)):
            remedy = "Choose another `fold_by` column" if source.fold_column else "Leave it out"
            raise InputError(
                f"{name!r} has too few ratings to stand in every fold. {remedy}, or lower `folds`."
            )
