"""From paths to bytes: folders, archives and compression."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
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
BLOCK_BYTES = 1 << 16
# Smaller compressed files are measured before use; larger ones, as they are read.
MEASURED_BYTES = 20_000_000


def _tables_among(names: Sequence[PurePath]) -> list[PurePath]:
    """The members of a folder or archive that hold data. Text files count only where nothing else does."""
    models = {name.parent for name in names if name.name == "model.json"}
    kept = sorted(name for name in names if name.parent not in models)
    kept = [name for name in kept if not any(map(CLUTTER.match, name.parts))]
    return [name for name in kept if TABLE_NAME.search(name.name)] or [
        name for name in kept if PLAIN_NAME.search(name.name)
    ]


def list_files(paths: Sequence[Path]) -> list[Path]:
    """The files that the paths name, each once, with folders expanded in name order."""
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if path.is_dir():
            inside = [file.relative_to(path) for file in path.rglob("*") if file.is_file()]
            found = [path / name for name in _tables_among(inside)]
            if not found:
                raise InputError(f"The folder {path} holds no CSV, TSV, JSON, Parquet or workbook file.")
        elif path.is_file():
            found = [path]
        elif path.exists():
            raise InputError(f"{path} is not an ordinary file. Save its content to a file and name that.")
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
        self.measure(partial(limits.check_whole, where=self.name))

    def whole(self) -> io.BytesIO:
        self.check_whole()
        with self.open() as stream:
            return io.BytesIO(stream.read())


def unpack(path: Path) -> list[File]:
    """The file itself or, if it is compressed or an archive, what it holds."""
    plain = File(str(path), lambda: path.open("rb"), path)
    check = partial(limits.check_unpacked, packed=path.stat().st_size, where=plain.name)

    def decompressed(file: File) -> File:
        head = file.head()
        opener = next((opener for magic, opener in COMPRESSIONS.items() if re.match(magic, head)), None)

        @contextmanager
        def open_inner() -> Iterator[IO[bytes]]:
            assert opener
            with file.opener() as packed, opener(packed) as stream:
                yield io.BufferedReader(_Capped(stream, check), BLOCK_BYTES)

        if not opener:
            return file
        inner = File(file.name, open_inner)
        if path.stat().st_size < MEASURED_BYTES:
            inner.measure(check)
        return inner

    @contextmanager
    def open_member(name: str) -> Iterator[IO[bytes]]:
        with zipfile.ZipFile(path) as archive:
            try:
                member = archive.open(name)
            except (RuntimeError, NotImplementedError) as error:
                raise InputError(f"Cannot unpack {path}: {error}. Unpack it yourself.") from error
            with member:
                yield member

    if not plain.head().startswith((b"PK\3\4", b"PK\5\6")):
        return [decompressed(plain)]
    with plain.open() as stream, zipfile.ZipFile(stream) as archive:
        members = {PurePath(item.filename): item for item in archive.infolist() if not item.is_dir()}
        if WORKBOOK_PARTS.intersection(archive.namelist()):
            return [plain]
    chosen = [members[name] for name in _tables_among(list(members))]
    if not chosen:
        raise InputError(f"The archive {path} holds no CSV, TSV, JSON, Parquet or workbook file.")
    check(sum(item.file_size for item in chosen))
    return [
        decompressed(File(f"{path}/{item.filename}", partial(open_member, item.filename))) for item in chosen
    ]
