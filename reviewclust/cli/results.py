"""The folder of results: what goes in it, and how nothing is lost on the way."""

import json
import shutil
import signal
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewclust.errors import InputError
from reviewclust.model.format import MODEL_FILE, is_model_file, model_file
from reviewclust.tables import list_files

GROUPS, COMPARISON, WEIGHTS, SUMMARY, REPORT = (
    "groups.csv",
    "comparison.csv",
    "weights.csv",
    "summary.json",
    "report.html",
)
HELD_OUT, SYNONYMS, THEMES, SEGMENTS = "held_out.csv", "synonyms.csv", "themes.csv", "segments.csv"
RESULT_FILES = (
    SYNONYMS,
    THEMES,
    SEGMENTS,
    GROUPS,
    COMPARISON,
    WEIGHTS,
    HELD_OUT,
    SUMMARY,
    REPORT,
    MODEL_FILE,
)
PREDICTIONS = "predictions.csv"


def refuse_to_replace(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    existing = [path for path in inputs if path.exists()]
    for output in outputs:
        if output.exists() and any(output.samefile(path) for path in existing):
            raise InputError(f"Writing {output} would replace an input. Choose another place for the output.")


def check_folder(folder: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before the work starts, a folder where the results would replace anything but earlier ones."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, but the results need a folder. Choose another with --out.")
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"Cannot write in {nearest}: {error.strerror}. Choose another folder with --out."
        ) from error
    refuse_to_replace((folder / name for name in RESULT_FILES), inputs)
    ours = is_model_file(folder / MODEL_FILE) or "comparison" in read_summary(folder)
    for path in (folder / name for name in RESULT_FILES):
        if path.is_dir() or (path.exists() and not ours):
            raise InputError(
                f"{path} is not from an earlier training and would be replaced. Choose another folder with --out."
            )


def read_summary(folder: Path) -> dict:
    """Empty if there is none, as beside a model saved from Python."""
    try:
        return dict(json.loads((folder / SUMMARY).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` together, and only if all were written."""
    folder.mkdir(parents=True, exist_ok=True)
    stage = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder))
    try:
        yield stage
        with _uninterrupted():
            _swap(stage, folder)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _swap(stage: Path, folder: Path) -> None:
    # A file open in a spreadsheet may refuse to move, so every move can be undone.
    moves = [(folder / name, stage / f"{name}.old") for name in RESULT_FILES if (folder / name).exists()]
    moves += [(stage / name, folder / name) for name in RESULT_FILES]
    done: list[tuple[Path, Path]] = []
    try:
        for source, target in moves:
            source.replace(target)
            done.append((source, target))
    except OSError:
        for source, target in reversed(done):
            target.replace(source)
        raise


@contextmanager
def _uninterrupted() -> Iterator[None]:
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def input_files(paths: list[Path], folder: Path) -> list[Path]:
    """The files that the paths name. Results kept inside a folder of reviews are not reviews."""
    ours = (
        {(folder / name).resolve() for name in (*RESULT_FILES, PREDICTIONS)}
        if is_model_file(folder / MODEL_FILE)
        else set()
    )
    return list_files([file for file in list_files(paths) if file in paths or file.resolve() not in ours])


def model_files(folder: Path) -> list[Path]:
    """The model and the results beside it, which only training may replace."""
    file = model_file(folder)
    return [file, *(file.parent / name for name in RESULT_FILES)]
