"""Writing tables: the extension picks the format, and a file appears only when it is complete."""

import gzip
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeAlias

import pyarrow as pa

from reviewclust.errors import InputError
from reviewclust.scratch import replacing
from reviewclust.tables.cells import to_array
from reviewclust.tables.read.files import STANDARD_STREAM
from reviewclust.tables.write.outputs import DelimitedOutput, JsonOutput, ParquetOutput, WorkbookOutput

TEXT_FORMATS: dict[str, Callable[..., Any]] = {
    ".csv": partial(DelimitedOutput, separator=","),
    ".tsv": partial(DelimitedOutput, separator="\t"),
    ".json": partial(JsonOutput, lines=False),
    ".jsonl": partial(JsonOutput, lines=True),
    ".ndjson": partial(JsonOutput, lines=True),
}
FORMATS: dict[str, Callable[..., Any]] = {**TEXT_FORMATS, ".parquet": ParquetOutput, ".xlsx": WorkbookOutput}

# A table, or its columns by name: Arrow or NumPy arrays, or Python values.
Columns: TypeAlias = pa.Table | Mapping[str, Any]


class TableWriter:
    """Writes tables of one schema to one file: `with TableWriter(path) as writer: writer.write(table)`.

    The path `-` stands for CSV on standard output.
    """

    def __init__(self, path: Path) -> None:
        self.path = Path(path)
        name = "-.csv" if self.path == STANDARD_STREAM else self.path.name.lower()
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
            if self.path == STANDARD_STREAM:
                stack.callback(sys.stdout.buffer.flush)
                # Other programs would take a byte-order mark for part of the first name.
                output = self._format(sys.stdout.buffer, encoding="utf-8")
            else:
                stream: Any = stack.enter_context(replacing(self.path))
                if self._zipped:
                    stream = stack.enter_context(gzip.GzipFile("", "wb", 4, stream, mtime=0))
                output = self._format(stream)
            self._output = stack.enter_context(closing(output))
            self._stack = stack.pop_all()
        return self

    def write(self, table: pa.Table) -> None:
        self._output.write(table)

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)


def _as_table(columns: Columns) -> pa.Table:
    if isinstance(columns, pa.Table):
        return columns
    return pa.Table.from_arrays([to_array(column) for column in columns.values()], list(columns))


def write_table(path: Path, columns: Columns) -> None:
    with TableWriter(path) as writer:
        writer.write(_as_table(columns))


def write_workbook(path: Path, sheets: Mapping[str, Columns]) -> None:
    with replacing(Path(path)) as stream, closing(WorkbookOutput(stream)) as workbook:
        for name, columns in sheets.items():
            workbook.start_sheet(name)
            workbook.write(_as_table(columns))
