"""Read users' files, find their columns, parse their ratings, and write tables."""

from reviewclust.tables.batches import Batch, NoReviews, conform, read_batches, union
from reviewclust.tables.cells import as_text, has_text, join_texts
from reviewclust.tables.infer.ratings import ParsedRatings, parse_numbers, parse_ratings
from reviewclust.tables.infer.scale_changes import refuse_different_scales, spans_of
from reviewclust.tables.read.decoding import read_lines
from reviewclust.tables.read.files import STANDARD_STREAM, list_files
from reviewclust.tables.read.formats import live_files, not_reviews
from reviewclust.tables.reviews import (
    Cells,
    ReadingOptions,
    Reviews,
    choose_columns,
    read_cells,
    read_reviews,
    settle,
    to_reviews,
)
from reviewclust.tables.write.scratch import replacing, scratch_folder
from reviewclust.tables.write.writer import TableWriter, write_table, write_workbook

__all__ = [
    "STANDARD_STREAM",
    "Batch",
    "Cells",
    "NoReviews",
    "ParsedRatings",
    "ReadingOptions",
    "Reviews",
    "TableWriter",
    "as_text",
    "choose_columns",
    "conform",
    "has_text",
    "join_texts",
    "list_files",
    "live_files",
    "not_reviews",
    "parse_numbers",
    "parse_ratings",
    "read_batches",
    "read_cells",
    "read_lines",
    "read_reviews",
    "refuse_different_scales",
    "replacing",
    "scratch_folder",
    "settle",
    "spans_of",
    "to_reviews",
    "union",
    "write_table",
    "write_workbook",
]
