"""Read users' files, find their columns, and write tables.

`read/` opens a file of any format as an `InputTable`, and `infer/` finds its header, columns and scale. From such
tables, `batches` streams rows for prediction, and `reviews` gives rated reviews for training. Neither `reviews` nor
`infer.ratings` is imported here, since prediction starts sooner without them.
"""

from reviewclust.tables.batches import Batch, read_batches
from reviewclust.tables.cells import as_text, has_text, join_texts
from reviewclust.tables.read.decoding import numbered_lines, read_lines
from reviewclust.tables.read.files import STANDARD_STREAM, list_files
from reviewclust.tables.writing import TableWriter, write_table, write_workbook

__all__ = [
    "STANDARD_STREAM",
    "Batch",
    "TableWriter",
    "as_text",
    "has_text",
    "join_texts",
    "list_files",
    "numbered_lines",
    "read_batches",
    "read_lines",
    "write_table",
    "write_workbook",
]
