"""Take texts and keys from lists, arrays, and the frames of pandas, polars and Arrow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reviewclust.arrow import strings
from reviewclust.errors import InputError
from reviewclust.tables import as_text, join_texts
from reviewclust.text.texts import Texts

Columns = dict[Any, Any]


def columns_of(X: Any) -> Columns | None:
    """By name, or by position if they have none. None if X is a single column itself."""
    if isinstance(X, list | tuple):
        if not (X and isinstance(X[0], list | tuple)):
            return None
        X = np.array(X, dtype=object)
    if hasattr(type(X), "collect"):
        raise InputError("This frame is lazy, so its rows are not there yet. Call `.collect()` on it first.")
    if isinstance(X, pa.RecordBatchReader):
        raise InputError("A stream of record batches can be read only once. Call `.read_all()` on it first.")
    if isinstance(X, pa.Table | pa.RecordBatch):
        names, columns = X.column_names, X.columns
    elif isinstance(X, pd.DataFrame):
        names, columns = list(X.columns), [column for _, column in X.items()]
    elif isinstance(X, np.ndarray) and X.ndim == 2:
        names, columns = list(range(X.shape[1])), list(X.T)
    elif hasattr(X, "get_columns"):
        names, columns = X.columns, X.get_columns()
    elif isinstance(X, dict):
        names, columns = list(X), list(X.values())
    else:
        return None
    if len(set(names)) < len(names):
        raise InputError(f"Columns need different names, but these are {names}.")
    return dict(zip(names, columns, strict=True))


def column_named(columns: Columns | None, name: Any, parameter: str) -> Any:
    if not columns or name not in columns:
        has = f"has {list(columns)}" if columns else "is a single column"
        raise InputError(f"`{parameter}` names the column {name!r}, but X {has}.")
    return columns[name]


def as_reviews(column: Any, name: Any = None) -> Texts:
    """A column of strings, with missing ones as blanks."""
    if isinstance(column, str | bytes) or getattr(column, "ndim", 1) != 1 or not np.iterable(column):
        raise InputError("Give the texts as a list, a column or a frame, one review to a row.")
    cells = as_list(column)
    try:
        return strings(cells)
    except AttributeError:  # not all are strings
        return strings([_as_string(cell, name) for cell in cells])


def _as_string(cell: Any, name: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeDecodeError as error:
            raise InputError(f"The texts must be strings, or bytes in UTF-8: {error}.") from error
    if pd.isna(cell) is True:
        return ""
    where = "one is" if name is None else f"the column {name!r} holds"
    remedy = "" if name is None else " Name the text columns with `text`."
    raise InputError(f"The texts must be strings, but {where} {cell!r:.60}.{remedy}")


def joined(columns: Columns, names: Sequence[Any]) -> Texts:
    if not names:
        raise InputError("X has no column of texts.")
    texts = [as_reviews(columns[name], name) for name in names]
    check_lengths(
        len(texts[0]), {f"cells in {name!r}": each for name, each in zip(names, texts, strict=True)}
    )
    return texts[0] if len(texts) == 1 else join_texts(texts)


def as_keys(column: Any) -> Texts:
    """Any values as text, spelled as they are when a file is read."""
    cells = [_as_time(cell) if isinstance(cell, np.datetime64) else cell for cell in as_list(column)]
    try:
        return as_text(pa.array(cells, from_pandas=True))
    except (pa.ArrowException, OverflowError, UnicodeError, TypeError):  # values of several kinds
        return strings(["" if pd.isna(cell) is True else str(cell) for cell in cells])


def _as_time(cell: np.datetime64) -> Any:
    """Arrow takes only some of NumPy's units. Days and longer ones become dates, and NaT becomes None."""
    # In the finest units, `item` gives a bare count.
    return pd.Timestamp(cell) if isinstance(cell.item(), int) else cell.item()


def as_list(column: Any) -> list[Any]:
    if isinstance(column, list):
        return column
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column.to_pylist()
    return column.to_list() if hasattr(column, "to_list") else list(column)


def check_lengths(n_texts: int, others: dict[str, Any]) -> None:
    for what, values in others.items():
        if values is not None and len(values) != n_texts:
            raise InputError(f"There are {n_texts} texts, but not as many {what}: {len(values)}.")
