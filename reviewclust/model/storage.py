"""The model file: plain JSON, with a format version."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.errors import InputError
from reviewclust.model.intervals import COVERAGES, ErrorBands
from reviewclust.model.rating_model import RatingModel, Task, Trust
from reviewclust.selection.curve import Curve
from reviewclust.selection.options import TrainingOptions
from reviewclust.tables import replacing
from reviewclust.text.settings import TextSettings
from reviewclust.text.stemming import check_language

FORMAT = "reviewclust"
FORMAT_VERSION = 1
MODEL_FILE = "model.json"


def model_file(path: Path) -> Path:
    """The file itself, or the one in a folder of results."""
    return path if path.is_file() or (path.suffix == ".json" and not path.is_dir()) else path / MODEL_FILE


def is_model_file(file: Path) -> bool:
    """By its first bytes, so that a damaged model counts too."""
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return f'"{FORMAT}"'.encode() in stream.read(100)


def save_model(model: RatingModel, file: Path) -> None:
    content = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "text": asdict(model.text),
        "options": asdict(model.options),
        "text_columns": model.text_columns,
        "task_column": model.task_column,
        "scale": model.scale,
        "typical_length": model.typical_length,
        "tasks": [asdict(task) for task in model.tasks],
        "terms": model.terms.to_pylist(),
        "spellings": model.spellings.to_pylist() if model.text.stem else None,
    }
    text = json.dumps(
        content,
        ensure_ascii=False,
        allow_nan=False,
        separators=(",", ":"),
        default=lambda array: array.tolist(),
    )
    with replacing(file) as stream:
        stream.write(text.encode())


def load_model(path: Path) -> RatingModel:
    file = model_file(path)
    try:
        content = json.loads(file.read_bytes())
        _require(content["format"] == FORMAT, "it is of another kind")
        if content["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{file} is in format {content['format_version']}, from a newer reviewclust; "
                f"this one reads up to format {FORMAT_VERSION}. Upgrade reviewclust."
            )
        return _read_model(content)
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"Cannot read the model {file}: {error.strerror}. Give the folder that training wrote."
        ) from error
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(
            f"{file} is damaged or is not a reviewclust model ({cause}). Restore it, or train again."
        ) from error


def _read_model(content: dict[str, Any]) -> RatingModel:
    settings = {name: content["text"][name] for name in asdict(TextSettings())}
    stem, exclude = settings.pop("stem"), tuple(_strings(settings.pop("exclude")).to_pylist())
    _require(
        all(isinstance(switch, bool) for switch in settings.values()), "a text setting is not true or false"
    )
    if stem is not None:
        check_language(stem)
    terms = _strings(content["terms"])
    spellings = _strings(content["spellings"]) if stem else terms
    _require(0 < len(terms) == len(spellings) == len(pc.unique(terms)), "its terms are missing or repeated")
    tasks = [_read_task(task, len(terms)) for task in content["tasks"]]
    _require(bool(tasks), "it has no weights")
    low, high = _numbers(content["scale"], (2,), rising=True).tolist()
    task_column = content["task_column"]
    return RatingModel(
        text=TextSettings(**settings, stem=stem, exclude=exclude),
        options=_read_options(content["options"]),
        terms=terms,
        spellings=spellings,
        tasks=tasks,
        scale=(low, high),
        typical_length=max(int(content["typical_length"]), 1),
        text_columns=_strings(content["text_columns"]).to_pylist(),
        task_column=None if task_column is None else str(task_column),
    )


def _read_options(options: dict[str, Any]) -> TrainingOptions:
    try:
        return TrainingOptions(**{**options, "baselines": ()})
    except InputError as error:
        raise ValueError("its training options are invalid") from error


def _read_task(task: dict[str, Any], n_terms: int) -> Task:
    levels = _numbers(task["levels"], (len(task["levels"]),), rising=True)
    groups = _numbers(task["groups"], (n_terms,))
    _require(bool(np.isin(groups, range(len(levels) + 1)).all()), "a term is in a group that does not exist")
    curve, errors, trust = task["curve"], task["errors"], task["trust"]
    points = (max(len(curve["scores"]), 2),)
    borders = _numbers(errors["borders"], (len(errors["borders"]),), rising=True)
    return Task(
        name=str(task["name"]),
        intercept=float(_numbers(task["intercept"], ())),
        levels=levels,
        groups=groups.astype(np.intp),
        curve=Curve(
            _numbers(curve["scores"], points, rising=True), _numbers(curve["ratings"], points, rising=True)
        ),
        errors=ErrorBands(borders, _numbers(errors["quantiles"], (len(borders) + 1, len(COVERAGES)))),
        rating_mean=float(_numbers(task["rating_mean"], ())),
        trust=Trust(
            reviews=_numbers(trust["reviews"], (n_terms,)).astype(np.int64),
            sign_steadiness=_numbers(trust["sign_steadiness"], (n_terms,)),
            group_steadiness=_numbers(trust["group_steadiness"], (n_terms,)),
            evidence=_numbers(trust["evidence"], (n_terms,)),
            spreads=_numbers(trust["spreads"], levels.shape),
        ),
        cluster=int(task["cluster"]),
    )


def _numbers(values: Any, shape: tuple[int, ...], rising: bool = False) -> Any:
    numbers = np.array(values, dtype=np.float64)
    _require(numbers.shape == shape and bool(np.isfinite(numbers).all()), "numbers are missing or invalid")
    _require(not rising or bool((np.diff(numbers) >= 0).all()), "numbers are out of order")
    return numbers


def _strings(values: Any) -> pa.Array:
    _require(isinstance(values, list) and None not in values, "a list of names is invalid")
    return pa.array(values, pa.string())


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)
