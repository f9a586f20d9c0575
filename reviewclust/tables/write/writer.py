"""Writing tables: the extension picks the format, and a file appears only when it is complete."""

import gzip
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, Self

import pyarrow as pa

from reviewclust.errors import InputError
from reviewclust.tables.write.outputs import DelimitedOutput, JsonOutput, ParquetOutput, WorkbookOutput

TEXT_FORMATS: dict[str, Callable[..., Any]] = {
    ".csv": partial(DelimitedOutput, separator=","),
    ".tsv": partial(DelimitedOutput, separator="\t"),
    ".json": partial(JsonOutput, lines=False),
    ".jsonl": partial(JsonOutput, lines=True),
    ".ndjson": partial(JsonOutput, lines=True),
}
FORMATS: dict[str, Callable[..., Any]] = {**TEXT_FORMATS, ".parquet": ParquetOutput, ".xlsx": WorkbookOutput}

Columns = Mapping[str, Sequence[Any] | Any]


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose content replaces the file if all goes well."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    temporary = target.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("xb") as stream:
                if target.exists():
                    temporary.chmod(target.stat().st_mode)
                yield stream
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Close it if it is open, or write elsewhere."
        ) from error


class TableWriter:
    """Writes tables of one schema to one file: `with TableWriter(path) as writer: writer.write(table)`."""

    def __init__(self, path: Path) -> None:
        self.path = Path(path)
        name = self.path.name.lower()
        self._zipped = name.endswith(".gz")
        suffix = Path(name.removesuffix(".gz")).suffix
        if suffix not in (TEXT_FORMATS if self._zipped else FORMATS):
            raise InputError(
                f"Cannot tell the format of {path}. End the name with one of {', '.join(FORMATS)}; "
                "text formats may add .gz."
            )
        self._format = FORMATS[suffix]

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stream: Any = stack.enter_context(replacing(self.path))
            if self._zipped:
                stream = stack.enter_context(gzip.GzipFile("", "wb", 4, stream, mtime=0))
            self._output = stack.enter_context(closing(self._format(stream)))
            self._stack = stack.pop_all()
        return self

    def write(self, table: pa.Table) -> None:
        self._output.write(table)

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)


def write_table(path: Path, columns: Columns) -> None:
    with TableWriter(path) as writer:
        writer.write(pa.table(dict(columns)))


def write_workbook(path: Path, sheets: Mapping[str, Columns]) -> None:
    with replacing(Path(path)) as stream, closing(WorkbookOutput(stream)) as workbook:
        for name, columns in sheets.items():
            workbook.start_sheet(name)
            workbook.write(pa.table(dict(columns)))
