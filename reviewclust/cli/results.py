"""The files in a folder of results, and the checks that keep an output from replacing anything else."""

import csv
import gzip
import json
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from reviewclust.errors import InputError
from reviewclust.model.format import MODEL_FILE, is_model_file, model_file
from reviewclust.model.rating_model import RatingModel
from reviewclust.tables import STANDARD_STREAM, list_files
from reviewclust.tables.limits import LINE
from reviewclust.tables.read.files import unpack

SUMMARY, REPORT = "summary.json", "report.html"
# Every release has written these. A folder's summary lists which others its training wrote.
CORE_FILES = (SUMMARY, "groups.csv", "comparison.csv", "weights.csv", REPORT, MODEL_FILE)
SEGMENT_FILES, BASELINE_GROUPS = ("segments.csv", "complaint_segments.csv"), "baseline_groups.csv"
USUAL_FILES = (*CORE_FILES, "held_out.csv", "synonyms.csv", "complaints.csv", "themes.csv")
RESULT_FILES = (*USUAL_FILES, *SEGMENT_FILES, BASELINE_GROUPS)
PREDICTIONS = "predictions.csv"
OUTDATED_PREDICTIONS = "outdated-predictions-{}.csv"


def name_of(out: Path) -> str:
    return "standard output" if out == STANDARD_STREAM else str(out)


def read_summary(folder: Path) -> dict[str, Any]:
    """Empty if there is none, as beside a model saved from Python."""
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError):
        return {}
    return summary if isinstance(summary, dict) and "comparison" in summary else {}


def summary_of(model: RatingModel, path: Path) -> dict[str, Any]:
    """The summary beside a model; empty if it tells of another."""
    summary = read_summary(model_file(path).parent)
    intercepts = [each["intercept"] for each in summary.get("formula", ())]
    return summary if intercepts == [task.intercept for task in model.tasks] else {}


def earlier_results(folder: Path) -> list[str]:
    """The names of the files there that a training wrote, and that the next may replace."""
    summary = read_summary(folder)
    ours = summary.get("results", CORE_FILES) if summary or is_model_file(folder / MODEL_FILE) else ()
    return [name for name in RESULT_FILES if name in ours and (folder / name).is_file()]


def refuse_to_replace(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    sources = [status for path in inputs if (status := _status(path))]
    for output in outputs:
        status = None if output == STANDARD_STREAM else _status(output)
        if status and any(os.path.samestat(status, source) for source in sources):
            raise InputError(f"Writing {output} would replace an input. Choose another place for the output.")


def _status(path: Path) -> os.stat_result | None:
    with suppress(OSError, ValueError):
        # The shell may have put a file on standard input.
        return os.fstat(sys.stdin.fileno()) if path == STANDARD_STREAM else path.stat()
    return None


def check_folder(folder: Path, names: Sequence[str], inputs: Iterable[Path]) -> None:
    """Refuse a folder where files of these names would replace anything but earlier results."""
    if folder == STANDARD_STREAM:
        raise InputError("The results are several files, and cannot be piped. Give --out a folder.")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, but the results need a folder. Choose another with --out.")
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"Cannot write in {nearest}: {error.strerror}. Choose another folder with --out."
        ) from error
    earlier = earlier_results(folder)
    refuse_to_replace((folder / name for name in (*names, *earlier)), inputs)
    for name in names:
        if name not in earlier and os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} is not from an earlier training and would be replaced. "
                "Move it, or choose another folder with --out."
            )


def input_files(paths: Sequence[Path], folder: Path) -> list[Path]:
    """The files that the paths name. Results kept inside a folder of reviews are not reviews."""
    ours = set()
    if earlier := earlier_results(folder):
        predictions = [folder / PREDICTIONS, *folder.glob(OUTDATED_PREDICTIONS.format("*"))]
        ours = {path.resolve() for path in (*(folder / name for name in earlier), *predictions)}
    return list_files([file for file in list_files(paths) if file in paths or file.resolve() not in ours])


def model_files(folder: Path) -> list[Path]:
    """The model and the results beside it, which only training may replace."""
    file = model_file(folder)
    return [file, *(file.parent / name for name in earlier_results(file.parent))]


# The other commands may replace only a file that they wrote before, or an empty one.

# A term of one or two words, a tab and a weight.
_LEXICON_LINE = re.compile(r"\S+( \S+)?\t-?\d+(\.\d+)?(e[-+]\d+)?(\t[^\t]+)?")
# Ratings, and weights that people have chosen, are rounder than learned ones.
_LEARNED_WEIGHT = re.compile(r"\t-?\d+\.\d{5}")


def check_replaceable(out: Path, is_earlier: Callable[[Path], bool], what: str) -> None:
    """`what` names the command's output, and `is_earlier` knows it by its content."""
    if out == STANDARD_STREAM or not out.is_file() or not out.stat().st_size:
        return
    try:
        is_ours = is_earlier(out) and out.name not in earlier_results(out.parent)
    except (OSError, EOFError, ValueError, RecursionError, csv.Error, zlib.error, pa.ArrowException):
        is_ours = False
    if not is_ours:
        raise InputError(
            f"{out} is not {what}, and would be replaced. Choose another name, or delete it first."
        )


def is_prediction(file: Path) -> bool:
    headers = _headers(file)
    return len(headers) <= 1 and _start_with(headers, "predicted_rating")


def is_evaluation(file: Path) -> bool:
    headers = _headers(file)
    return len(headers) <= 1 and _start_with(headers, "predicted_rating", "error")


def is_export(file: Path) -> bool:
    if file.suffix.lower() not in (".tsv", ".txt"):
        return _start_with(_headers(file), "term", "group", "weight")
    is_learned = False
    with file.open(encoding="utf-8") as stream:
        while line := stream.readline(LINE.most):
            if not _LEXICON_LINE.fullmatch(line.rstrip("\n")):
                return False
            is_learned |= bool(_LEARNED_WEIGHT.search(line))
    return is_learned


def _start_with(headers: list[list[str]], *names: str) -> bool:
    """Whether the first table, if there is any, has these columns. A task's name or a number may follow."""
    return all(
        any(re.match(f"{name}(_|$)", column) for column in header) for header in headers[:1] for name in names
    )


def _headers(file: Path) -> list[list[str]]:
    """The column names of each table, if the file is laid out as we write it. Text is read no further."""
    name = file.name.lower()
    if name.endswith(".parquet"):
        import pyarrow.parquet as pq

        return [pq.read_schema(file).names]
    if name.endswith(".xlsx"):
        from reviewclust.tables.read.sheets import open_sheets

        return [sheet.header for sheet in open_sheets(unpack(file)[0], ())] or [[]]
    with (gzip.open if name.endswith(".gz") else open)(file, "rt", encoding="utf-8-sig") as stream:
        lines = iter(lambda: stream.readline(LINE.most), "")
        first = next((line for line in lines if line.strip() not in ("", "[", "[]")), None)
        if first is None:
            return []
        if first.startswith("{"):
            return [list(json.JSONDecoder().raw_decode(first)[0])]
        return [next(csv.reader(chain([first], lines), delimiter="\t" if ".tsv" in name else ","))]
