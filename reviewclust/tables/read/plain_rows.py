"""Arrow's CSV reader, for the stretches of a file where it gives what the strict reader would.

Arrow is many times faster, but passes over stray quotes and cannot mend or name an uneven row.
"""

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Ints
from reviewclust.tables import limits
from reviewclust.tables.read.dialect import NO_SEPARATOR, Dialect

QUOTE = ord('"')
# Arrow needs a separator even for one column. A text that holds this one makes its row uneven.
UNIT_SEPARATOR = "\x1f"


def _end_of_rows(block: bytes, quotes: Ints) -> int:
    """The position after the last line end that is outside quotes."""
    end = len(block)
    while (count := int(np.searchsorted(quotes, end))) % 2:
        end = block.rfind(b"\n", 0, quotes[count - 1]) + 1
    return end


def _quotes_enclose_cells(content: Ints, quotes: Ints, separator: str) -> bool:
    """Whether each quote opens a cell, closes one, or is doubled inside one."""
    is_edge = np.zeros(256, dtype=bool)
    is_edge[list(f'{separator}"\r\n'.encode())] = True
    opening, closing = quotes[0::2], quotes[1::2]
    # At either end of the block, clipping makes a quote its own neighbour.
    neighbours = content.take(np.concatenate([opening - 1, closing + 1]), mode="clip")
    return bool(is_edge[neighbours].all())


def read_plain_rows(block: bytes, dialect: Dialect, schema: pa.Schema) -> tuple[pa.Table, int] | None:
    """The whole rows at the start of a block, and their length in bytes. None unless all are plain."""
    from pyarrow import csv

    separator = UNIT_SEPARATOR if dialect.separator == NO_SEPARATOR else dialect.separator
    if dialect.backslashes or dialect.spaced or not separator.isascii():
        return None
    content, end = np.frombuffer(block, np.uint8), len(block)
    if dialect.quoted:
        quotes = np.flatnonzero(content == QUOTE)
        end = _end_of_rows(block, quotes)
        if not _quotes_enclose_cells(content, quotes[quotes < end], separator):
            return None
    if not 0 < end <= limits.CELL_CHARACTERS:
        return None
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(block).slice(0, end)),
            csv.ReadOptions(use_threads=False, block_size=end + 1, column_names=schema.names),
            csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if dialect.quoted else False,
                newlines_in_values=True,
                ignore_empty_lines=len(schema) > 1,
            ),
            csv.ConvertOptions(column_types=schema, check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return table, end
