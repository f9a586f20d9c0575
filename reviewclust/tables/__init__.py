"""Read users' files, find their columns, parse their ratings, and write tables."""

from reviewclust.tables.batches import Batch, read_batches
from reviewclust.tables.cells import JOINT, as_text, has_text, join_texts, strings, to_arrow_mask
from reviewclust.tables.infer.ratings import (
    ParsedRatings,
    parse_numbers,
    parse_ratings,
    refuse_different_scales,
    spans_of,
)
from reviewclust.tables.read.decoding import read_lines
from reviewclust.tables.read.files import list_files
from reviewclust.tables.reviews import Reading, Reviews, read_reviews
from reviewclust.tables.write.writer import TableWriter, replacing, write_table, write_workbook

__all__ = [
    "JOINT",
    "Batch",
    "ParsedRatings",
    "Reading",
    "Reviews",
    "TableWriter",
    "as_text",
    "has_text",
    "join_texts",
    "list_files",
    "parse_numbers",
    "parse_ratings",
    "read_batches",
    "read_lines",
    "read_reviews",
    "refuse_different_scales",
    "replacing",
    "spans_of",
    "strings",
    "to_arrow_mask",
    "write_table",
    "write_workbook",
]
