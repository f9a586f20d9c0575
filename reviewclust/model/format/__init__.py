"""Save and open `model.json`: the fields of a `RatingModel` and its `Findings`, by name and in order.

To change one of those fields, raise FORMAT_VERSION and add an upgrade from the last format.
"""

import struct
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypedDict, get_args, get_origin

import msgspec
import numpy as np

from reviewclust.errors import InputError
from reviewclust.model.findings import Findings
from reviewclust.model.format.consistency import check_consistency
from reviewclust.model.format.upgrades import from_version1, from_version2
from reviewclust.model.rating_model import RatingModel
from reviewclust.scratch import replacing

FORMAT = "reviewclust"
FORMAT_VERSION = 3
MODEL_FILE = "model.json"
_DTYPES = {np.floating: np.dtype(float), np.integer: np.dtype(int), np.bool_: np.dtype(bool)}


class Options(TypedDict):
    """Those of training that the file records."""

    groups: int | None
    max_terms: int | None
    folds: int | None
    seed: int
    term_penalties: bool
    curve: bool
    min_reviews: int | None
    max_vocabulary: int | None
    task_clusters: int | None
    priors: bool
    neutral_terms: bool
    intensity: bool
    by_column: bool


def model_file(path: Path) -> Path:
    """The file itself, or the one in a folder of results."""
    return path if path.is_file() or (path.suffix == ".json" and not path.is_dir()) else path / MODEL_FILE


def is_model_file(file: Path) -> bool:
    """By its first bytes, so that a damaged model counts too."""
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return b"".join(stream.read(100).split()).startswith(f'{{"format":"{FORMAT}"'.encode())


def save_model(model: RatingModel, findings: Findings, file: Path) -> None:
    if file.exists() and not is_model_file(file) and (file.is_dir() or file.stat().st_size):
        raise InputError(f"{file} is not a reviewclust model, and would be replaced. Choose another name.")
    model = replace(model, options={name: model.options[name] for name in Options.__annotations__})
    content = {"format": FORMAT, "format_version": FORMAT_VERSION, "model": model, "findings": findings}
    with replacing(file) as stream:
        stream.write(msgspec.json.encode(content, enc_hook=lambda array: array.tolist()))


def load_model(path: Path) -> tuple[RatingModel, Findings]:
    file = model_file(path)
    try:
        plain = msgspec.json.decode(file.read_bytes(), type=dict)
        if plain.get("format") != FORMAT:
            raise ValueError("it is of another kind")
        if (version := plain["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{file} is in format {version}, from a newer reviewclust; "
                f"this one reads up to format {FORMAT_VERSION}. Upgrade reviewclust."
            )
        if version == 1:
            plain = from_version1(plain)
        if version <= 2:
            plain = from_version2(plain)
        return _as_model(plain)
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"Cannot read the model {file}: {error.strerror}. Give the folder that training wrote."
        ) from error
    except KeyError as error:
        raise _damaged(file, f"it lacks {error}") from error
    except (TypeError, AttributeError, IndexError, struct.error) as error:  # in an upgrade or an array
        raise _damaged(file, "a value is of the wrong kind") from error
    except (msgspec.MsgspecError, ValueError, OverflowError, RecursionError) as error:
        raise _damaged(file, str(error)) from error


def _damaged(file: Path, fault: str) -> InputError:
    return InputError(
        f"{file} is damaged or is not a reviewclust model ({fault}). Restore it, or train again."
    )


def _as_model(plain: dict[str, Any]) -> tuple[RatingModel, Findings]:
    model = msgspec.convert(plain["model"], RatingModel, dec_hook=_as_array)
    findings = msgspec.convert(plain["findings"], Findings)
    _check_no_defaults(model, plain["model"])
    for synonyms, saved in zip(findings.synonyms, plain["findings"]["synonyms"], strict=True):
        _check_no_defaults(synonyms, saved)
    msgspec.convert(model.options, Options)
    check_consistency(model, findings)
    return replace(model, typical_length=max(model.typical_length, 1)), findings


def _as_array(kind: Any, values: Any) -> np.ndarray:
    """`kind` is a field's type, which unfolds to `ndarray[shape, dtype[scalar]]`."""
    if values and isinstance(values, list) and isinstance(values[0], list):
        return np.array([_as_array(kind, row) for row in values])
    (scalar,) = get_args(get_args(kind)[1])
    dtype = _DTYPES[get_origin(scalar) or scalar]
    # Packing refuses what is not such a number, as NumPy would not, and is faster. But it takes anything for a truth.
    values = msgspec.convert(values, list[bool]) if dtype.kind == "b" else values
    return np.frombuffer(struct.Struct(f"{len(values)}{dtype.char}").pack(*values), dtype).copy()


def _check_no_defaults(record: Any, plain: dict[str, Any]) -> None:
    """A default must not stand in for a field that the file has lost. That raises a KeyError."""
    for field in fields(record):
        part, saved = getattr(record, field.name), plain[field.name]
        if is_dataclass(part):
            _check_no_defaults(part, saved)
