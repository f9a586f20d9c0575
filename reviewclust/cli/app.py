"""The commands and their options. Each imports its work when it runs, so that `--help` is instant."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from reviewclust.errors import InputError
from reviewclust.selection.options import DEFAULT_BASELINES, PUBLISHED_BASELINES, TrainingOptions, check_jobs
from reviewclust.text.settings import PLAIN_COUNTS, TextSettings

app = typer.Typer(
    help="Predict ratings from review text with a handful of shared word weights.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def option(panel: str | None, help_text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help_text, rich_help_panel=panel, **more)


INPUT, MODEL, FEATURES, RUN = "Input", "Model", "Features", "Run"
Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...", help="CSV, TSV, JSON, JSON Lines, Parquet or workbook; gzip, zip or a folder."
    ),
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that training wrote.")]
Text = Annotated[
    list[str] | None, option(INPUT, "The text column; repeat it to join title and body.", metavar="COL")
]
Encoding = Annotated[str | None, option(INPUT, "The files' encoding, if it is detected wrongly.")]
Jobs = Annotated[int, option(RUN, "Threads to use.", show_default="all cores")]
Scheduler = Annotated[str | None, option(RUN, "Run on this Dask cluster.", metavar="ADDRESS")]
TaskName = Annotated[str | None, option(None, "Which task, if the model has several.")]


@app.command()
def train(
    context: typer.Context,
    files: Files,
    out: Annotated[Path, option(RUN, "Where the results go.", metavar="DIR")] = Path("results"),
    text: Text = None,
    rating: Annotated[
        list[str] | None, option(INPUT, "The rating column; repeat it for one model each.", metavar="COL")
    ] = None,
    rating_range: Annotated[
        tuple[float, float] | None,
        option(INPUT, "The scale; ratings outside it are skipped.", metavar="LOW HIGH"),
    ] = None,
    rating_order: Annotated[
        str | None, option(INPUT, 'The words of a scale, worst first: "Poor,Fair,Good".', metavar="WORDS")
    ] = None,
    weight: Annotated[str | None, option(INPUT, "A column of survey weights.", metavar="COL")] = None,
    unrated: Annotated[
        list[Path] | None,
        option(INPUT, "Texts without ratings, to learn which words are alike.", metavar="FILE"),
    ] = None,
    encoding: Encoding = None,
    fold_by: Annotated[
        str | None, option(INPUT, "Keep rows that agree in this column in one fold.", metavar="COL")
    ] = None,
    task_by: Annotated[
        str | None, option(INPUT, "Train one model for each value of this column.", metavar="COL")
    ] = None,
    themes: Annotated[
        Path | None, option(MODEL, "Your own themes, a line each: delivery: courier, parcel", metavar="FILE")
    ] = None,
    by: Annotated[
        list[str] | None, option(MODEL, "Break the themes down by this column.", metavar="COL")
    ] = None,
    groups: Annotated[
        int | None, option(MODEL, "How many shared weights.", metavar="Q", show_default="chosen, at most 15")
    ] = None,
    max_terms: Annotated[
        int | None, option(MODEL, "Give at most this many terms a weight.", metavar="K")
    ] = None,
    task_clusters: Annotated[
        int | None, option(MODEL, "How many clusters the tasks form.", show_default="chosen")
    ] = None,
    methods: Annotated[
        str | None,
        option(
            MODEL,
            "What to compare with: ls, lsk, oscar, pg, cg, cgpg, iht, or all.",
            metavar="LIST",
            show_default="ls,lsk,oscar",
        ),
    ] = None,
    no_baselines: Annotated[bool, option(MODEL, "Compare with the mean only.", "--no-baselines")] = False,
    term_penalties: Annotated[bool, option(MODEL, "Penalise each term by its rarity and relevance.")] = True,
    curve: Annotated[bool, option(MODEL, "Map scores to ratings by a fitted curve.")] = True,
    neutral_terms: Annotated[bool, option(MODEL, "Give weight only to the terms that matter.")] = True,
    prior: Annotated[
        Path | None,
        option(MODEL, "Start from an earlier model, or a term<TAB>weight lexicon.", metavar="PATH"),
    ] = None,
    priors: Annotated[bool, option(MODEL, "Let spelling and a starter lexicon help the ratings.")] = True,
    stem: Annotated[
        str | None, option(FEATURES, "Merge a word's forms, by this language's rules.", metavar="LANGUAGE")
    ] = None,
    exclude: Annotated[
        Path | None, option(FEATURES, "Words and phrases to ban, one a line.", metavar="FILE")
    ] = None,
    min_reviews: Annotated[
        int | None, option(FEATURES, "How many reviews must hold a term.", show_default="3, or 1 in 20,000")
    ] = None,
    pairs: Annotated[bool, option(FEATURES, "Count pairs of words too.")] = True,
    negation: Annotated[bool, option(FEATURES, "Tell negated words from plain ones.")] = True,
    punctuation: Annotated[bool, option(FEATURES, "Count punctuation as words.")] = True,
    damping: Annotated[bool, option(FEATURES, "Use 1 + ln(count).")] = True,
    length_scaling: Annotated[bool, option(FEATURES, "Divide by the root of the review's length.")] = True,
    plain: Annotated[
        bool, option(FEATURES, "Raw counts of single words, one penalty and no curve.", "--plain")
    ] = False,
    excerpts: Annotated[bool, option(RUN, "Quote reviews in the report.")] = True,
    folds: Annotated[int, option(RUN, "Folds of cross-validation.")] = 5,
    seed: Annotated[int, option(RUN, "Decides the folds.")] = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
) -> None:
    """Learn word groups from rated reviews, compare with the baselines, and write a report."""
    options = TrainingOptions(
        groups=groups,
        max_terms=max_terms,
        baselines=_baselines(methods, no_baselines),
        folds=folds,
        seed=seed,
        jobs=jobs,
        term_penalties=term_penalties and not plain,
        curve=curve and not plain,
        priors=priors and not plain,
        neutral_terms=neutral_terms and not plain,
        min_reviews=min_reviews,
        task_clusters=task_clusters,
    )
    if task_clusters and not task_by and len(rating or ()) < 2:
        raise InputError("--task-clusters needs tasks. Add --task-by, or give --rating several times.")
    from reviewclust.cli.train import TrainRequest, run_training
    from reviewclust.training.sources import KeyColumns

    settings = PLAIN_COUNTS if plain else TextSettings(pairs, negation, punctuation, damping, length_scaling)
    request = TrainRequest(
        files=files,
        out=out,
        columns={
            "text": text or (),
            "rating": rating or (),
            "rating_range": rating_range,
            "rating_order": [word.strip() for word in rating_order.split(",")] if rating_order else (),
            "encoding": encoding,
        },
        keys=KeyColumns(fold_by, task_by, weight, tuple(dict.fromkeys(by or ()))),
        themes=themes,
        unrated=unrated or [],
        prior=prior,
        exclude=exclude,
        excerpts=excerpts,
        scheduler=scheduler,
        command=shlex.join(["reviewclust", *context.obj]).encode(errors="replace").decode(),
    )
    run_training(request, replace(settings, stem=stem and stem.lower()), options)


def _baselines(methods: str | None, no_baselines: bool) -> tuple[str, ...]:
    if methods is None:
        return () if no_baselines else DEFAULT_BASELINES
    if no_baselines:
        raise InputError("--methods and --no-baselines contradict each other. Drop one.")
    names = methods.lower().replace(",", " ").split() or [methods]
    return tuple(
        dict.fromkeys(each for name in names for each in (PUBLISHED_BASELINES if name == "all" else [name]))
    )


@app.command()
def predict(
    folder: Folder,
    files: Files,
    out: Annotated[
        Path | None,
        option(
            RUN,
            "The output; its extension picks the format.",
            metavar="FILE",
            show_default="DIR/predictions.csv",
        ),
    ] = None,
    text: Text = None,
    encoding: Encoding = None,
    interval: Annotated[
        float | None, option(MODEL, "Add bounds that hold this share of true ratings, such as 0.9.")
    ] = None,
    explain: Annotated[bool, option(MODEL, "Add each row's strongest terms.", "--explain")] = False,
    themes: Annotated[bool, option(MODEL, "Add the rating points that each theme adds.", "--themes")] = False,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
) -> None:
    """Copy every row of the files, adding a predicted rating."""
    check_jobs(jobs)
    from reviewclust.cli.predict import run_prediction
    from reviewclust.model.scoring import ScoringOptions

    run_prediction(
        folder,
        files,
        out,
        ScoringOptions(tuple(text or ()), encoding, interval, explain, themes, jobs),
        scheduler,
    )


@app.command()
def explain(
    folder: Folder,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A review, in quotes.")],
    as_json: Annotated[bool, option(None, "Print JSON.", "--json")] = False,
    task: TaskName = None,
) -> None:
    """Show what each term adds to one review's rating."""
    from reviewclust.cli.inspect import run_explain

    run_explain(folder, text, task, as_json)


@app.command()
def report(
    folder: Folder,
    terms: Annotated[int, option(None, "Terms to show for each group.", min=1)] = 8,
    task: TaskName = None,
) -> None:
    """Print the word groups."""
    from reviewclust.cli.inspect import run_report

    run_report(folder, terms, task)


@app.command()
def export(
    folder: Folder,
    out: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help=".xlsx for a sheet per group; .tsv or .txt for term<TAB>weight lines."
        ),
    ],
    task: TaskName = None,
) -> None:
    """Write the lexicon for use elsewhere."""
    from reviewclust.cli.inspect import run_export

    run_export(folder, out, task)
