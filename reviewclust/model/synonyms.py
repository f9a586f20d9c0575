"""The synonym sets as a table."""

import pyarrow as pa

from reviewclust.model.rating_model import RatingModel, Task


def synonyms_table(model: RatingModel, tasks: list[Task] | None = None) -> pa.Table:
    return pa.table({"set": []})
