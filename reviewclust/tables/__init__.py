"""Read users' files, find their columns, and write tables.

`read/` opens a file of any format as an `InputTable`, and `infer/` finds its header, columns and scale. From such
tables, `batches` streams rows for prediction, and `reviews` gives rated reviews for training. Neither `reviews` nor
`infer.ratings` is imported here, since prediction starts sooner without them.
"""

from reviewclust.tables.batches import Batch, NoReviews, conform, read_batches, union
from reviewclust.tables.cells import as_text, has_text, join_texts
from reviewclust.tables.read.decoding import numbered_lines, read_lines
from reviewclust.tables.read.files import STANDARD_STREAM, is_pipe, list_files
from reviewclust.tables.read.formats import live_files, not_reviews
from reviewclust.tables.writing import TableWriter, write_table, write_workbook

__all__ = [
    "STANDARD_STREAM",
    "Batch",
    "NoReviews",
    "TableWriter",
    "as_text",
    "conform",
    "has_text",
    "is_pipe",
    "join_texts",
    "list_files",
    "live_files",
    "not_reviews",
    "numbered_lines",
    "read_batches",
    "read_lines",
    "union",
    "write_table",
    "write_workbook",
]
