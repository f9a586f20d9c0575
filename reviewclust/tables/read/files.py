"""From paths to bytes: folders, archives and compression."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress, takewhile
from pathlib import Path, PurePath
from typing import IO, Any

from reviewclust.errors import InputError
from reviewclust.tables import limits

TABLE_NAME = re.compile(
    r"\.((csv|tsv|tab|psv|json|jsonl|ndjson|parquet|pq|xls[xmb]?|ods)(\.(gz|bz2|xz))?|zip)$", re.IGNORECASE
)
PLAIN_NAME = re.compile(r"(\.(txt|gz|bz2|xz)|^[^.]+)$", re.IGNORECASE)
CLUTTER = re.compile(r"\.|~\$|__MACOSX|_SUCCESS|(read_?me|licen[cs]e|changelog)(\.|$)", re.IGNORECASE)
COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
STANDARD_STREAM = Path("-")
BLOCK_BYTES = 1 << 16
# Smaller compressed files are measured before use; larger ones, as they are read.
MEASURED_BYTES = 20_000_000


@dataclass(frozen=True)
class File:
    """Bytes that can be read more than once: a file on disk, or one packed inside it."""

    name: str
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    # Set if the bytes are on disk as they are.
    path: Path | None = None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise InputError(
                f"Cannot read {self.name}: {error}. Check that the file is complete and readable."
            ) from error

    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(1024)

    def measure(self, check: Callable[[int], None]) -> None:
        """Pass over the content without keeping it, so that a refusal is quick and costs no memory."""
        with self.open() as stream:
            size = 0
            while block := stream.read(BLOCK_BYTES):
                check(size := size + len(block))

    def check_whole(self) -> None:
        self.measure(partial(limits.WHOLE.check, where=self.name))

    def whole(self) -> io.BytesIO:
        self.check_whole()
        with self.open() as stream:
            return io.BytesIO(stream.read())


def _on_disk(path: Path) -> File:
    return File(str(path), lambda: path.open("rb"), path)


def _tables_among(members: Mapping[str, File]) -> list[str]:
    """The members of a folder or archive that hold data. Text files count only where nothing else does."""
    names = {PurePath(name): name for name in members}
    named_as_model = [path for path in names if path.name == "model.json"]
    models = {path.parent for path in named_as_model if b'"reviewclust"' in members[names[path]].head()[:100]}
    kept = sorted(path for path in names if path.parent not in models)
    kept = [path for path in kept if not any(map(CLUTTER.match, path.parts))]
    tables = [names[path] for path in kept if TABLE_NAME.search(path.name)]
    return tables or [names[path] for path in kept if PLAIN_NAME.search(path.name)]


def _matches(path: Path) -> list[Path]:
    """The shells of Windows leave `*.csv` for the program to expand."""
    if not re.search(r"[*?]", str(path)) or os.path.exists(path):  # noqa: PTH110, for a name that is invalid
        return [path]
    return sorted(Path(path.anchor).glob(str(path.relative_to(path.anchor)))) or [path]


def without_deleted(names: Sequence[str]) -> tuple[list[int], list[str]]:
    """The positions of the files to read, and notes on those that an export keeps in a folder `deleted`."""
    folders = [[part.lower() for part in PurePath(name).parts[:-1]] for name in names]
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))))
    deleted = ["deleted" in parts[shared:] for parts in folders]
    notes = [f"{name} was left out: it is in a folder named deleted." for name in compress(names, deleted)]
    return [position for position, gone in enumerate(deleted) if not gone], notes


def list_files(paths: Sequence[Path]) -> list[Path]:
    """The files that the paths name, each once, with folders expanded in name order."""
    files: dict[Path, Path] = {}
    for path in chain.from_iterable(_matches(Path(path)) for path in paths):
        if is_pipe(path) or path.is_file():
            found = [path]
        elif path.is_dir():
            inside = {
                str(file.relative_to(path)): _on_disk(file) for file in path.rglob("*") if file.is_file()
            }
            found = [path / name for name in _tables_among(inside)]
            if not found:
                raise InputError(f"The folder {path} holds no CSV, TSV, JSON, Parquet or workbook file.")
        elif path.exists():
            raise InputError(
                f"{path} is neither a file nor a pipe. Save its content to a file and name that."
            )
        else:
            raise InputError(f"{path} does not exist. Check the name and the current folder.")
        for file in found:
            files.setdefault(file.resolve(), file)
    if not files:
        raise InputError("No file was given. Name a file or a folder of reviews.")
    return list(files.values())


class _Capped(io.RawIOBase):
    """A stream that refuses to unpack past a limit."""

    def __init__(self, stream: IO[bytes], check: Callable[[int], None]) -> None:
        self._stream, self._check, self._count = stream, check, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._count += len(data)
        self._check(self._count)
        buffer[: len(data)] = data
        return len(data)


class _Reopened(io.RawIOBase):
    """A position of its own in a file that has no name to be opened by."""

    def __init__(self, shared: Any) -> None:
        self._shared, self._position = shared, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = 0) -> int:
        self._shared.seek(self._position)
        self._position = self._shared.seek(offset, whence)
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._shared.seek(self._position)
        self._position += (count := self._shared.readinto(buffer))
        return int(count)


def is_pipe(path: Path) -> bool:
    return path == STANDARD_STREAM or path.is_fifo()


def _copy_of_pipe(path: Path) -> tuple[File, int]:
    """A copy and its size, since text is read more than once. The system removes it, however the run ends."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    is_standard = path == STANDARD_STREAM
    with nullcontext(sys.stdin.buffer) if is_standard else path.open("rb") as pipe:
        shutil.copyfileobj(pipe, copy)
    file = File("Standard input" if is_standard else str(path), lambda: io.BufferedReader(_Reopened(copy)))
    weakref.finalize(file, copy.close)
    return file, copy.tell()


def _decompressed(file: File, size: int, check: Callable[[int], None]) -> File:
    """The file as it is, unless it is compressed. `size` is that of the file on disk."""
    head = file.head()
    opener = next((opener for magic, opener in COMPRESSIONS.items() if re.match(magic, head)), None)
    if opener is None:
        return file

    @contextmanager
    def open_inner() -> Iterator[IO[bytes]]:
        with file.opener() as packed, opener(packed) as stream:
            yield io.BufferedReader(_Capped(stream, check), BLOCK_BYTES)

    inner = File(file.name, open_inner)
    if size < MEASURED_BYTES:
        inner.measure(check)
    return inner


@contextmanager
def _open_member(archive: File, name: str) -> Iterator[IO[bytes]]:
    with archive.opener() as stream, zipfile.ZipFile(stream) as opened:
        try:
            member = opened.open(name)
        except (RuntimeError, NotImplementedError) as error:
            raise InputError(f"Cannot unpack {archive.name}: {error}. Unpack it yourself.") from error
        with member:
            yield member


def unpack(path: Path) -> list[File]:
    """The file itself or, if it is compressed or an archive, what it holds."""
    file, size = _copy_of_pipe(path) if is_pipe(path) else (_on_disk(path), path.stat().st_size)
    limit = limits.unpacked(size, "If you trust it, unpack it yourself and name the result.")
    check = partial(limit.check, where=file.name)
    if not file.head().startswith((b"PK\3\4", b"PK\5\6")):
        return [_decompressed(file, size, check)]
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        if WORKBOOK_PARTS.intersection(archive.namelist()):
            return [file]
        sizes = {item.filename: item.file_size for item in archive.infolist() if not item.is_dir()}
    members = {name: File(f"{path}/{name}", partial(_open_member, file, name)) for name in sizes}
    if not (chosen := _tables_among(members)):
        raise InputError(f"The archive {path} holds no CSV, TSV, JSON, Parquet or workbook file.")
    check(sum(sizes[name] for name in chosen))
    return [_decompressed(members[name], size, check) for name in chosen]
