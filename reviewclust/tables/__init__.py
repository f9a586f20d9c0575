"""Read users' files, find their columns, parse their ratings, and write tables."""

from reviewclust.tables.batches import Batch, read_batches
from reviewclust.tables.decoding import read_lines
from reviewclust.tables.files import list_files
from reviewclust.tables.reviews import Reading, Reviews, read_reviews
from reviewclust.tables.writer import TableWriter, replacing, write_table, write_workbook

__all__ = [
    "Batch",
    "Reading",
    "Reviews",
    "TableWriter",
    "list_files",
    "read_batches",
    "read_lines",
    "read_reviews",
    "replacing",
    "write_table",
    "write_workbook",
]
