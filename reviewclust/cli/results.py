"""The files in a folder of results, and the checks that keep an output from replacing anything else."""

import json
import os
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from reviewclust.errors import InputError
from reviewclust.model.format import MODEL_FILE, is_model_file, model_file
from reviewclust.model.rating_model import RatingModel
from reviewclust.tables import STANDARD_STREAM, list_files

SUMMARY, REPORT = "summary.json", "report.html"
GROUPS, COMPARISON, WEIGHTS = "groups.csv", "comparison.csv", "weights.csv"
HELD_OUT, SYNONYMS, THEMES = "held_out.csv", "synonyms.csv", "themes.csv"
SEGMENTS, BASELINE_GROUPS = "segments.csv", "baseline_groups.csv"
COMPLAINTS, COMPLAINT_SEGMENTS = "complaints.csv", "complaint_segments.csv"
# Every release has written these. A folder's summary lists which others its training wrote.
CORE_FILES = (SUMMARY, GROUPS, COMPARISON, WEIGHTS, REPORT, MODEL_FILE)
RESULT_FILES = (
    *CORE_FILES,
    HELD_OUT,
    SYNONYMS,
    COMPLAINTS,
    THEMES,
    SEGMENTS,
    COMPLAINT_SEGMENTS,
    BASELINE_GROUPS,
)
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
