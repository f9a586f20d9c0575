"""The `train` command."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from reviewclust.arrow import to_arrow
from reviewclust.cli import results
from reviewclust.cli.publishing import publish, result_names
from reviewclust.cli.terminal.findings import show_findings
from reviewclust.cli.terminal.messages import say, say_notes
from reviewclust.cli.terminal.progress import Bar
from reviewclust.cli.terminal.training import show_comparison, show_corpus, show_source
from reviewclust.errors import InputError
from reviewclust.insights.topics.seeds import read_seeds
from reviewclust.model.format import is_model_file, model_file
from reviewclust.priors.lexicons import UserPrior
from reviewclust.selection.partitions import InMemory, Partitions
from reviewclust.tables import STANDARD_STREAM, has_text, list_files, read_batches, read_lines
from reviewclust.tables.reviews import read_reviews
from reviewclust.text.texts import Texts
from reviewclust.training import records
from reviewclust.training.choices import settings_from
from reviewclust.training.corpus import Hints
from reviewclust.training.run import train
from reviewclust.training.sources import KeyColumns, Source, prepare

READING_OPTIONS = ("text", "rating", "rating_range", "rating_order", "encoding")
STEPS_BESIDE_BASELINES = 5
TERMS_SHOWN = 6


def run_training(chosen: Mapping[str, Any], command: str) -> None:
    """`chosen` has the command's options. Whatever can be refused is, before the long work starts."""
    out = chosen["out"]
    files = results.input_files(chosen["files"], out)
    unrated_files = results.input_files(chosen["unrated"], out) if chosen["unrated"] else []
    inputs = [*files, *unrated_files, *_side_files(chosen)]
    if inputs.count(STANDARD_STREAM) > 1:
        raise InputError("Standard input can be read only once. Give - for one file at most.")
    text, options = settings_from(
        {**chosen, "exclude": read_lines(chosen["exclude"]) if chosen["exclude"] else ()}
    )
    keys = KeyColumns(
        chosen["fold_by"], chosen["task_by"], chosen["weight"], tuple(dict.fromkeys(chosen["by"]))
    )
    names = result_names(options, has_segments=bool(keys.by))
    results.check_folder(out, names, inputs)
    earlier = UserPrior.read(chosen["prior"]) if chosen["prior"] else None
    themes = read_seeds(chosen["themes"]) if chosen["themes"] else {}

    with ExitStack() as cluster:
        notes: list[str] = []
        with Bar("Reading"):
            reading = {name: chosen[name] for name in READING_OPTIONS} | {"keys": keys.names}
            reviews = _read(files, reading, chosen["scheduler"], cluster)
            parts, source = prepare(reviews, [_encodable(str(file)) for file in files], keys, options.jobs)
            unrated = _read_unrated(unrated_files, source, chosen["encoding"], notes)
        show_source(source)
        say_notes(dict.fromkeys(note for note in notes if note not in source.notes))
        with Bar("Training", STEPS_BESIDE_BASELINES + len(options.baselines)) as bar:
            run = train(
                parts, text, options, source, Hints(unrated, earlier, themes), chosen["excerpts"], bar.step
            )
            bar.step("Writing the results")
            summary = records.summary(run, _encodable(command)) | {"results": names}
            outdated = publish(run, summary, out, inputs)

    show_corpus(summary, sum(map(len, unrated)))
    show_findings(run.model, run.findings, range(len(run.model.tasks)), summary, TERMS_SHOWN)
    show_comparison(summary)
    say("")
    if outdated:
        say(f"The earlier model's {results.PREDICTIONS} is now {outdated}. Predict again for current ones.")
    say(f"Results are in {out}. Open {out / results.REPORT} in a browser.")


def _side_files(chosen: Mapping[str, Any]) -> list[Path]:
    """A model given as the prior is not among them: it may give way to the one that builds on it."""
    paths, prior = [chosen["exclude"], chosen["themes"]], chosen["prior"]
    if prior and not prior.is_dir() and not is_model_file(model_file(prior)):
        paths.append(prior)
    return [file for path in paths if path for file in list_files([path])]


def _read(
    files: list[Path], options: dict[str, Any], scheduler: str | None, cluster: ExitStack
) -> Partitions:
    """A connection to the scheduler, if there is one, stays open as long as `cluster`."""
    if scheduler is None:
        return InMemory([read_reviews(files, **options)])
    from reviewclust.cluster import connect, read_on_workers

    return read_on_workers(cluster.enter_context(connect(scheduler)), files, options)


def _read_unrated(
    files: Sequence[Path], source: Source, encoding: str | None, notes: list[str]
) -> list[Texts]:
    if not files:
        return []
    try:
        batches = read_batches(
            files, trained_text=source.text_columns, encoding=encoding, on_notes=notes.extend
        )
        unrated = [batch.texts.filter(to_arrow(has_text(batch.texts))) for batch in batches]
    except InputError as error:
        raise InputError(
            f"--unrated needs files with the same text columns as the rated ones. {error}"
        ) from error
    if not any(map(len, unrated)):
        raise InputError(f"--unrated needs texts, but {files[0]} holds none.")
    return unrated


def _encodable(text: str) -> str:
    """A file's name may hold bytes that are no text."""
    return text.encode(errors="replace").decode()
