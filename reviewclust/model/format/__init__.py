"""Save and open `model.json`. Each version has a frozen schema, and each earlier one an upgrade to the next."""

from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from reviewclust.errors import InputError
from reviewclust.model.findings import Findings
from reviewclust.model.format import version1, version2, version3
from reviewclust.model.format.consistency import check_consistency
from reviewclust.model.format.upgrades import from_version1, from_version2
from reviewclust.model.rating_model import RatingModel
from reviewclust.scratch import replacing

FORMAT = "reviewclust"
FORMAT_VERSION = 3
MODEL_FILE = "model.json"


class _Header(msgspec.Struct):
    format: str
    format_version: int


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
    # Passing through the schema keeps the file to it, whatever becomes of the classes.
    plain = msgspec.to_builtins({"model": model, "findings": findings}, enc_hook=lambda array: array.tolist())
    content = msgspec.convert(plain, version3.File)
    header = {"format": FORMAT, "format_version": FORMAT_VERSION}
    with replacing(file) as stream:
        stream.write(msgspec.json.encode(header | msgspec.structs.asdict(content)))


def load_model(path: Path) -> tuple[RatingModel, Findings]:
    file = model_file(path)
    try:
        content = file.read_bytes()
        header = msgspec.json.decode(content, type=_Header)
        if header.format == FORMAT and header.format_version > FORMAT_VERSION:
            raise InputError(
                f"{file} is in format {header.format_version}, from a newer reviewclust; "
                f"this one reads up to format {FORMAT_VERSION}. Upgrade reviewclust."
            )
        if header.format != FORMAT:
            raise ValueError("it is of another kind")
        return _as_model(_upgraded(content, header.format_version))
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"Cannot read the model {file}: {error.strerror}. Give the folder that training wrote."
        ) from error
    except (msgspec.MsgspecError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{file} is damaged or is not a reviewclust model ({error}). Restore it, or train again."
        ) from error


def _upgraded(content: bytes, version: int) -> version3.File:
    if version == 1:
        return from_version2(from_version1(msgspec.json.decode(content, type=version1.Model)))
    if version == 2:
        return from_version2(msgspec.json.decode(content, type=version2.Model))
    return msgspec.json.decode(content, type=version3.File)


def _as_model(content: version3.File) -> tuple[RatingModel, Findings]:
    fields = msgspec.structs.asdict(content.model) | {
        "options": msgspec.structs.asdict(content.model.options)
    }
    model = msgspec.convert(fields, RatingModel, from_attributes=True, dec_hook=_as_array)
    findings = msgspec.convert(content.findings, Findings, from_attributes=True)
    check_consistency(model, findings)
    return replace(model, typical_length=max(model.typical_length, 1)), findings


def _as_array(_: type, values: list) -> np.ndarray:
    """The schema has made the values alike, and telling NumPy their type halves the time."""
    if values and not isinstance(values[0], list):
        return np.fromiter(values, type(values[0]), len(values))
    return np.array(values)
