"""The commands and their options. Each imports its work when it runs, so that `--help` is instant."""

import shlex
from pathlib import Path
from typing import Any

import click

from reviewclust import __version__
from reviewclust.errors import InputError
from reviewclust.selection.options import DEFAULT_BASELINES, check_jobs


class Option(click.Option):
    """One that `--help` lists under a heading."""

    def __init__(self, *arguments: Any, heading: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.heading = heading


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                # Without a heading of its own, --help joins the last.
                heading = getattr(parameter, "heading", None) or next(reversed(sections), "Options")
                sections.setdefault(heading, []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=24)


def option(heading: str, usage: str, text: str, *name: str, **settings: Any) -> Any:
    """`usage` is as it is shown: "--folds N", or a flag alone. `name` is the argument's, if not the flag's."""
    flag, _, metavar = usage.partition(" ")
    settings = ({"metavar": metavar} if metavar else {"is_flag": True}) | settings
    return click.option(flag, *name, cls=Option, heading=heading, help=text, **settings)


def switch(heading: str, name: str, text: str) -> Any:
    """Something that is on unless `--no-NAME` is given. `text` says what that does."""
    return click.option(f"--{name}/--no-{name}", cls=Switch, heading=heading, help=text, default=True)


class Switch(Option):
    def get_help_record(self, ctx: click.Context) -> tuple[str, str]:
        return self.secondary_opts[0], self.help or ""


INPUT, FINDINGS, MODEL, COMPARISON = "Input", "Findings", "Model", "Comparison"
HELP, INGREDIENTS, OUTPUT, RUN = "Help for few ratings", "Ingredients", "Output", "Run"
FORMATS = "FILE is CSV, TSV, JSON, JSON Lines, Parquet or a workbook; gzip, zip or a folder; or - for a pipe."
FOLDER = "DIR is the folder that training wrote."
METHODS = """\b
Methods to compare with, all on the same terms and folds:
  ls      least squares with a ridge penalty: each term has its own weight
  lsk     ls, with its weights then rounded to a few values by k-means
  oscar   a penalty that makes weights equal or zero, in any number of groups
  pg, cg, cgpg
          the published solvers for shared weights; they take minutes
  all     those six
  iht     keeps --max-terms terms, or 1,000, each with its own weight"""
PATH = click.Path(path_type=Path, readable=False)


def _words(context: click.Context, parameter: click.Parameter, listed: str | None) -> list[str]:
    return [word.strip() for word in listed.split(",")] if listed else []


folder = click.argument("folder", metavar="DIR", type=PATH)
files = click.argument("files", metavar="FILE...", type=PATH, nargs=-1, required=True)
text = option(INPUT, "--text COL", "The text column; repeat it to join title and body.", multiple=True)
rating = option(INPUT, "--rating COL", "The rating column; repeat it for several.", multiple=True)
rating_range = option(
    INPUT, "--rating-range LOW HIGH", "The scale; ratings outside it are skipped.", type=float, nargs=2
)
rating_order = option(
    INPUT, "--rating-order WORDS", 'The words of a scale, worst first: "Poor,Fair,Good".', callback=_words
)
weight = option(INPUT, "--weight COL", "A column of survey weights.")
encoding = option(INPUT, "--encoding NAME", "The files' encoding, if it is detected wrongly.")
jobs = option(RUN, "--jobs N", "Threads to use. Default: all cores.", default=-1)
scheduler = option(RUN, "--scheduler ADDRESS", "Run on this Dask cluster.")
task = option("Options", "--task NAME", "Which task, if the model has several.")


class Commands(click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order in which people use them."""
        return list(self.commands)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="%(prog)s %(version)s")
def app() -> None:
    """Predict ratings from review text, and find which words and themes move them."""


@app.command(help=f"Learn from rated reviews, and write a model and a report.\n\n{FORMATS}", epilog=METHODS)
@files
@text
@rating
@rating_range
@rating_order
@weight
@encoding
@option(FINDINGS, "--themes FILE", 'Your own themes, a line each: "delivery: courier, next day".', type=PATH)
@option(FINDINGS, "--by COL", "Break the themes down by this column; repeatable.", multiple=True)
@switch(FINDINGS, "excerpts", "Quote no review in the report.")
@option(MODEL, "--groups Q", "How many shared weights. Default: chosen, at most 15.", type=int)
@option(MODEL, "--max-terms K", "Give at most this many terms a weight.", type=int)
@option(MODEL, "--min-reviews N", "How many reviews must hold a term. Default: 3, or 1 in 20,000.", type=int)
@option(MODEL, "--stem LANGUAGE", "Merge a word's forms, by this language's rules.")
@option(MODEL, "--exclude FILE", "Words and phrases to ban, one a line.", type=PATH)
@option(MODEL, "--task-by COL", "Train one model for each value of this column.")
@option(MODEL, "--task-clusters N", "How many clusters the tasks form. Default: chosen.", type=int)
@option(
    HELP,
    "--unrated FILE",
    "Texts without ratings, to learn which words are alike; repeatable.",
    type=PATH,
    multiple=True,
)
@option(HELP, "--prior PATH", "Start from an earlier model, or a lexicon of term, tab and weight.", type=PATH)
@switch(HELP, "priors", "Learn each term from the rated reviews alone.")
@option(COMPARISON, "--methods LIST", "What to compare with; see below. Default: ls,lsk,oscar.")
@option(COMPARISON, "--no-baselines", "Compare with the mean only, which is faster.")
@option(
    COMPARISON,
    "--folds N",
    "Folds of cross-validation. Default: 5, or one held-out part from 20,000 reviews.",
    type=int,
)
@option(COMPARISON, "--fold-by COL", "Keep rows that agree in this column in one fold.")
@option(COMPARISON, "--seed N", "Decides the folds. Default: 0.", default=0)
@switch(INGREDIENTS, "pairs", "Count single words only.")
@switch(INGREDIENTS, "negation", "Do not tell negated words from plain ones.")
@switch(INGREDIENTS, "punctuation", "Do not count punctuation.")
@switch(INGREDIENTS, "damping", "Use a term's count, not 1 + ln(count).")
@switch(INGREDIENTS, "by-column", "Give a term one weight, whichever text column it stands in.")
@switch(INGREDIENTS, "length-scaling", "Do not divide by the root of the review's length.")
@switch(INGREDIENTS, "term-penalties", "Penalise all terms alike.")
@switch(INGREDIENTS, "curve", "Take the score as the rating, with no fitted curve.")
@switch(INGREDIENTS, "intensity", "One score only: none for how strong or hedging the words are.")
@switch(INGREDIENTS, "neutral-terms", "Give every term a weight.")
@option(INGREDIENTS, "--plain", "All of these and --no-priors: the published method.")
@option(RUN, "--out DIR", "Where the results go. Default: results.", type=PATH, default="results")
@jobs
@scheduler
@click.pass_obj
def train(arguments: list[str], methods: str | None, no_baselines: bool, **chosen: Any) -> None:
    if methods is not None and no_baselines:
        raise InputError("--methods and --no-baselines contradict each other. Drop one.")
    if chosen["task_clusters"] and not chosen["task_by"] and len(chosen["rating"]) < 2:
        raise InputError("--task-clusters needs tasks. Add --task-by, or give --rating several times.")
    if methods is None:
        chosen["baselines"] = () if no_baselines else DEFAULT_BASELINES
    else:
        chosen["baselines"] = methods.lower().replace(",", " ").split() or [methods]
    from reviewclust.cli.train import run_training

    run_training(chosen, shlex.join(["reviewclust", *arguments]))


@app.command(help=f"Copy the files' reviews, adding a predicted rating.\n\n{FOLDER} {FORMATS}")
@folder
@files
@text
@encoding
@option(
    OUTPUT,
    "--out FILE",
    "Its extension picks the format; - is CSV to a pipe. Default: DIR/predictions.csv.",
    type=PATH,
)
@option(
    OUTPUT,
    "--interval SHARE",
    "Add bounds that hold this share of true ratings, such as 0.9.",
    "coverage",
    type=float,
)
@option(OUTPUT, "--explain", "Add each row's strongest terms.")
@option(OUTPUT, "--themes", "Add the rating points that each theme adds to the row.")
@option(OUTPUT, "--complaints", "Add the complaints that each row makes, and a passage as evidence.")
@jobs
@scheduler
def predict(folder: Path, files: list[Path], out: Path | None, scheduler: str | None, **chosen: Any) -> None:
    check_jobs(chosen["jobs"])
    from reviewclust.cli.predict import run_prediction
    from reviewclust.jobs.predict import ScoringOptions

    run_prediction(folder, files, out, ScoringOptions(**chosen), scheduler)


@app.command(
    help=f"Say whether a model still holds on new reviews, and which complaints have changed.\n\n{FOLDER} {FORMATS}"
)
@folder
@files
@text
@rating
@rating_range
@rating_order
@weight
@encoding
@option(
    OUTPUT, "--out FILE", "List the rows by how far rating and text disagree; - is CSV to a pipe.", type=PATH
)
@option(
    OUTPUT,
    "--interval SHARE",
    "The interval whose coverage is measured. Default: 0.9.",
    "coverage",
    default=0.9,
)
@option(OUTPUT, "--json", "Print JSON.", "as_json")
@jobs
def evaluate(folder: Path, files: list[Path], out: Path | None, as_json: bool, **chosen: Any) -> None:
    check_jobs(chosen["jobs"])
    from reviewclust.cli.evaluate import run_evaluation
    from reviewclust.jobs.evaluate import EvaluationOptions

    run_evaluation(folder, files, EvaluationOptions(explain=out is not None, **chosen), out, as_json)


@app.command(
    help=f"Show what each term adds to one review's rating.\n\n{FOLDER} TEXT is a review, in quotes; "
    "or one for each text column, in the order of training."
)
@folder
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@option("Options", "--json", "Print JSON.", "as_json")
@task
def explain(folder: Path, texts: tuple[str, ...], as_json: bool, task: str | None) -> None:
    from reviewclust.cli.inspect import run_explain

    run_explain(folder, texts, task, as_json)


@app.command(help=f"Print the synonym sets, themes and word groups.\n\n{FOLDER}")
@folder
@option(
    "Options",
    "--terms N",
    "Terms to show for each set and group. Default: 8.",
    type=click.IntRange(1),
    default=8,
)
@task
def report(folder: Path, terms: int, task: str | None) -> None:
    from reviewclust.cli.inspect import run_report

    run_report(folder, terms, task)


@app.command(
    help=f"Write the weighted terms for use elsewhere.\n\n{FOLDER} FILE ends in .xlsx for a workbook with the "
    "formula; in .tsv or .txt for lines of term, tab and weight; or in .csv, .json, .jsonl or .parquet for a "
    "table. - is CSV to a pipe."
)
@folder
@click.argument("out", metavar="FILE", type=PATH)
@task
@click.option(
    "--steady", is_flag=True, help="Only the terms whose sign would very likely hold on new reviews."
)
def export(folder: Path, out: Path, task: str | None, steady: bool) -> None:
    from reviewclust.cli.inspect import run_export

    run_export(folder, out, task, steady)
