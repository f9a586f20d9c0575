"""From bytes to lines of text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from reviewclust.errors import InputError
from reviewclust.tables import limits
from reviewclust.tables.read.files import File, list_files, unpack

EVIDENCE_BLOCK = 1 << 12
EVIDENCE_BYTES = 1 << 22


def _detect_encoding(file: File) -> tuple[str, str]:
    """The encoding to read with, and what to call it."""
    import chardet

    # Stretches of plain ASCII tell nothing. Leaving them out covers the whole content in bounded memory.
    with file.open() as stream:
        evidence = bytearray(last := stream.read(EVIDENCE_BLOCK))
        while len(evidence) <= EVIDENCE_BYTES and (block := stream.read(EVIDENCE_BLOCK)):
            if not (block.isascii() and last.isascii()):
                evidence += block
            last = block
    found = chardet.detect(
        evidence,
        max_bytes=EVIDENCE_BYTES,
        prefer_superset=True,
        compat_names=False,
        # Ordinary ASCII can pass for these.
        exclude_encodings=["utf-7", "hz"],
    )["encoding"]
    if found is None:
        raise InputError(
            f"{file.name} is not a table in a known format. Save it as CSV, JSON, Parquet or XLSX; "
            "if it is text, name its encoding with `encoding`."
        )
    # Plain ASCII is detected as its superset.
    return found, "ASCII" if found == "cp1252" and evidence.isascii() else found


class TextFile:
    """A file's lines, decoded strictly, as often as they are wanted."""

    def __init__(self, file: File, encoding: str | None) -> None:
        self.file, self.name = file, file.name
        self.encoding, self.encoding_name = (encoding, encoding) if encoding else _detect_encoding(file)
        try:
            "".encode(self.encoding)
        except LookupError:
            raise InputError(f"Unknown `encoding` {encoding!r}. Try utf-8, cp1252 or gb18030.") from None

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        with self.file.open() as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding, newline="")
            except UnicodeError as error:
                near = ""
                if isinstance(error, UnicodeDecodeError):
                    near = f" near {error.object[max(error.start - 30, 0) : error.end + 10]!r}"
                raise InputError(
                    f"{self.name} is not valid {self.encoding}{near}. "
                    "Correct that place, name the encoding with `encoding`, or save the file again as UTF-8."
                ) from error

    def lines(self) -> Iterator[str]:
        with self.open() as stream:
            for number, line in enumerate(iter(partial(stream.readline, limits.LINE_CHARACTERS + 1), ""), 1):
                if len(line) > limits.CELL_CHARACTERS:
                    where, remedy = f"{self.name}, line {number},", "Shorten or remove that line."
                    limits.check(len(line), limits.LINE_CHARACTERS, where, "characters in a line", remedy)
                # Files joined end to end have a byte-order mark at each joint.
                yield line.removeprefix("\ufeff")


def read_lines(path: Path) -> list[str]:
    """The filled lines of a text file in any encoding, stripped."""
    files = [file for found in list_files([path]) for file in unpack(found)]
    return [line.strip() for file in files for line in TextFile(file, None).lines() if line.strip()]
