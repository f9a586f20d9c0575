"""The `train` command."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from reviewclust.arrow import to_arrow
from reviewclust.cli import results
from reviewclust.cli.findings import show_findings
from reviewclust.cli.publishing import publish, result_names
from reviewclust.cli.terminal import Bar, say, say_columns, say_notes, show_table, skipped_rows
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
from reviewclust.wording import counted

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
            del reviews  # if rows were left out, it holds a second copy of the texts
            unrated = _read_unrated(unrated_files, source, chosen["encoding"], notes)
        _show_source(source)
        say_notes(dict.fromkeys(note for note in notes if note not in source.notes))
        with Bar("Training", STEPS_BESIDE_BASELINES + len(options.baselines)) as bar:
            run = train(
                parts, text, options, source, Hints(unrated, earlier, themes), chosen["excerpts"], bar.step
            )
            bar.step("Writing the results")
            summary = records.summary(run, _encodable(command)) | {"results": names}
            outdated = publish(run, summary, out, inputs)

    _show_corpus(summary, sum(map(len, unrated)))
    show_findings(run.model, run.findings, range(len(run.model.tasks)), summary, TERMS_SHOWN)
    _show_comparison(summary)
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


# What it prints: what was read, and how good the model is

# By key of a row of the comparison: its heading and its format.
_COMPARISON = {
    "method": ("method", ""),
    "mse": ("MSE", ".4g"),
    "mse_std": ("±", ".2g"),
    "mae": ("MAE", ".3g"),
    "r2": ("R²", ".3f"),
    "auc": ("AUC", ".3f"),
    "accuracy": ("accuracy", ".1%"),
    "distinct_weights": ("weights", ","),
    "terms": ("terms", ","),
    "seconds": ("secs", ".1f"),
}


def _show_source(source: Source) -> None:
    used = source.rows_read - sum(source.rows_skipped.values())
    say_notes(source.notes)
    say_columns(source.text_columns, source.rating_columns)
    if source.scale and used:
        say(f"Scale: {source.scale[0]:g} to {source.scale[1]:g}")
    say(f"Rows: {source.rows_read:,} read, {used:,} used, {skipped_rows(source.rows_skipped)}")


def _show_corpus(summary: dict[str, Any], n_offered: int) -> None:
    """`n_offered` counts the texts in the files of unrated ones."""
    if count := summary["repeated_texts"]:
        say(
            f"{counted(count, 'row copies', 'rows copy')} another review; copies count once and share a fold."
        )
    n_seen_outside = summary["rows_seen_by_prior"] if summary["prior_used"] == "everywhere" else 0
    if count := summary["rows_outside_cross_validation"] - n_seen_outside:
        say(f"Only the final model learns from {count:,} of them, since --fold-by puts them in other folds.")
    if used := summary["unrated_texts_used"]:
        say(
            f"Used {counted(used, 'unrated text')}"
            + (f" of {n_offered:,}" if n_offered > used else "")
            + (
                " to learn which words are alike."
                if summary["unrated_texts_shaped_weights"]
                else " for synonym sets and themes at most. The weights owe nothing to unrated texts."
            )
        )
    elif n_offered:
        say("No unrated text was used: each copies a rated review.")
    if (count := summary["prior_terms_in_reviews"]) is not None:
        say(
            f"The reviews hold {counted(count, 'term')} of --prior"
            + ("." if count else ", so it was of no use.")
        )
    for note in filter(None, (summary["prior_note"], summary["language_note"])):
        say(note)
    if summary["barely_beats_mean"]:
        say(
            "The model barely beats the mean, if at all: these words say little about this rating. "
            "Do not trust what it found.",
            bold=True,
        )


def _show_comparison(summary: dict[str, Any]) -> None:
    keys = [key for key in _COMPARISON if key in summary["comparison"][0]]
    show_table(
        f"Error on one held-out part, of {summary['ratings_scored']:,} ratings"
        if summary["one_held_out_part"]
        else f"Error on held-out reviews, {summary['settings']['folds']} folds",
        [_COMPARISON[key][0] for key in keys],
        [[format(row[key], _COMPARISON[key][1]) for key in keys] for row in summary["comparison"]],
    )
    if spellers := summary["terms_that_spell_the_rating"]:
        say(f"Some terms merely spell the rating: {', '.join(spellers[:6])}. Ban them with --exclude.")
