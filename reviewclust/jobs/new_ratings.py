"""Find and read new ratings as a model's training read its own."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import pyarrow as pa

from reviewclust.errors import InputError
from reviewclust.model.rating_model import RatingModel
from reviewclust.tables import Batch, as_text
from reviewclust.tables.infer.columns import NoSuchColumn, find_rating, matching, resolve
from reviewclust.tables.infer.ratings import ParsedRatings, parse_ratings

# A model's scale may be only the span that training saw. New ratings may pass it by this share.
SLACK = 0.15


def rating_columns(model: RatingModel, batch: Batch, asked: Sequence[str]) -> list[str]:
    """A column for each of the model's outputs: as asked, or as in training, or else one named as a rating.

    Empty if the reviews are unrated.
    """
    table, n_outputs = batch.source, 1 if model.task_column else len(model.tasks)
    if asked and len(asked) != n_outputs:
        names = ", ".join(task.name for task in model.tasks[:n_outputs])
        raise InputError(
            f"Give one `rating` column for each that the model predicts, in this order: {names}."
        )
    if n_outputs > 1 and not asked and not any(matching(table, task.name) for task in model.tasks):
        return []
    if asked or n_outputs > 1:
        return resolve(table, asked or [task.name for task in model.tasks])
    trained = [column for name in model.rating_columns for column in matching(table, name)]
    if len(trained) == 1 and trained[0] not in batch.text_columns:
        return trained
    taken = [*batch.text_columns, *batch.keys]
    try:
        return [find_rating(table, taken, list(model.rating_words), may_be_unrated=True)]
    except NoSuchColumn:
        return []


def cells_in(batch: Batch, column: str) -> pa.Array:
    """Files that are read together may spell a name differently. Each fills only its own column."""
    table = batch.table.rename_columns(batch.source.schema.names)
    filled = [field for field in table.schema if table[field.name].null_count < len(table)]
    own = matching(replace(batch.source, schema=pa.schema(filled)), column)
    return as_text(table[own[0] if own else column])


def parse_as_trained(
    model: RatingModel,
    cells: Sequence[object],
    name: str,
    rating_range: tuple[float, float] | None = None,
    rating_order: Sequence[str] = (),
) -> ParsedRatings:
    """On the model's scale. A few ratings outside it are skipped, and many are refused."""
    if rating_range or rating_order or model.rating_words:
        return parse_ratings(cells, name, rating_range, rating_order or model.rating_words)
    low, high = model.scale
    slack = SLACK * (high - low)
    with suppress(InputError):
        found = parse_ratings(cells, name)
        # A small training set may lack the rare 1, but a 0 below its ratings stands for "unrated".
        if found.scale[0] >= min(low - slack, 1) and abs(found.scale[1] - high) <= slack:
            return found
    return parse_ratings(cells, name, model.scale)
