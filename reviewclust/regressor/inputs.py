"""From what Python callers give (lists, arrays, and the frames of pandas, polars and Arrow) to what training takes."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from joblib import effective_n_jobs

from reviewclust.arrays import Floats
from reviewclust.arrow import strings
from reviewclust.errors import InputError
from reviewclust.insights.topics.seeds import AND_ALIKE, read_seeds, with_ellipsis_last
from reviewclust.priors.lexicons import UserPrior
from reviewclust.tables import as_text, has_text, join_texts, read_lines
from reviewclust.tables.infer.ratings import ParsedRatings
from reviewclust.text.texts import Texts
from reviewclust.training.choices import as_tuple
from reviewclust.training.sources import choose_tasks, ratings_by_task

# Texts and keys


class Frame:
    """X, or y: columns by name, or by position if they have none; or else a single column, with no `columns`."""

    def __init__(self, given: Any) -> None:
        columns = _columns_of(given)
        self.given, self.is_single, self.columns = given, columns is None, columns or {}
        self.spelled = {str(name): name for name in self.columns}  # a model records names as text

    def column(self, name: Any, parameter: str) -> Any:
        if name not in self.columns:
            has = f"has {list(self.columns)}" if self.columns else "is a single column"
            raise InputError(f"`{parameter}` names the column {name!r}, but X {has}.")
        return self.columns[name]

    def names_of(self, names: Sequence[Any], default: str) -> list[str]:
        """As a model records them."""
        names = names or [getattr(self.given, "name", None) or default]
        return [default] if list(names) == [0] else [str(name) for name in names]

    def texts(self, names: Sequence[Any]) -> Texts:
        """These columns, joined."""
        if self.is_single:
            return as_reviews(self.given)
        if not names:
            raise InputError("X has no column of texts.")
        texts = {name: as_reviews(self.column(name, "text"), name) for name in names}
        check_lengths(len(texts[names[0]]), {f"cells in {name!r}": each for name, each in texts.items()})
        return texts[names[0]] if len(names) == 1 else join_texts([texts[name] for name in names])

    def texts_like(self, trained: Sequence[str], others: Sequence[str | None] = ()) -> Texts:
        """The columns that a model was trained on, by name if they have names. `others` hold no text."""
        if all(name in self.spelled for name in trained):
            return self.texts([self.spelled[name] for name in trained])
        rest = [name for name in self.columns if name not in others and str(name) not in others]
        by_position = not any(isinstance(name, str) for name in rest) or all(map(str.isdigit, trained))
        # Those that are too few to take their places make a bare text.
        are_some = rest and all(str(name) in trained for name in rest)
        if self.is_single or len(rest) == 1 or (len(rest) == len(trained) and by_position) or are_some:
            return self.texts(rest)
        raise InputError(
            f"The model was trained on the text columns {list(trained)}, but X has {list(self.columns)}."
        )


def _columns_of(X: Any) -> dict[Any, Any] | None:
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


# Ratings, weights and the other arguments of `fit`

_THEMES_TAKES = '`themes` takes a path, or the words of each theme: {"delivery": ["courier", "next day"]}.'


@dataclass(frozen=True)
class Ratings:
    values: Floats  # rows × columns; NaN where missing
    names: list[str]
    words: dict[str, float]
    scale: tuple[float, float] | None  # None if it is just the span of the values


def read_ratings(
    y: Any, parse: Callable[..., ParsedRatings], rating_range: Any, rating_order: Any
) -> Ratings:
    """Numbers are taken as they are, unless a scale is stated. Anything else is read as in a file."""
    stated = {"rating_range": _as_range(rating_range), "rating_order": _as_order(rating_order)}
    frame = Frame(y)
    if not frame.columns and (y is None or isinstance(y, str) or not np.iterable(y)):
        raise InputError("ReviewRegressor requires y to be passed: a rating for each text.")
    names = frame.names_of(list(frame.columns), "rating")
    values, parsed = [], []
    for name, column in zip(names, frame.columns.values() or [y], strict=True):
        cells = pd.Series(as_list(column), dtype=object)
        cells = cells.where(cells.notna(), None)
        if not any(stated.values()) and (numbers := _as_numbers(cells)) is not None:
            values.append(numbers)
        else:
            parsed.append(parse(cells.tolist(), name, **stated))
            values.append(parsed[-1].ratings)
    ends = [end for each in parsed for end in each.scale]
    is_known = len(parsed) == len(names) and np.isfinite(ends).all()
    scale = (float(min(ends)), float(max(ends))) if is_known else None
    return Ratings(np.column_stack(values), names, parsed[0].rating_words if parsed else {}, scale)


def _as_numbers(cells: Any) -> Floats | None:
    try:
        return np.asarray(cells, dtype=float)
    except (ValueError, TypeError):
        return None


def as_weights(sample_weight: Any) -> Floats:
    weights = _as_numbers(sample_weight)
    # Strings of digits are identifiers.
    if weights is None or weights.ndim != 1 or pd.api.types.infer_dtype(as_list(sample_weight)) == "string":
        raise InputError(
            "`sample_weight` must be a number of 0 or more for each text. Give fold keys by name, as `fold_by`."
        )
    return weights


def _as_range(rating_range: Any) -> tuple[float, float] | None:
    if rating_range is None:
        return None
    ends = _as_numbers(rating_range)
    if ends is None or ends.shape != (2,):
        raise InputError("`rating_range` takes the lowest rating and the highest, such as (1, 5).")
    return float(ends[0]), float(ends[1])


def _as_order(order: Any) -> list[str]:
    if isinstance(order, str):
        return [word.strip() for word in order.split(",")]
    return [*map(str, as_tuple(order))]


def count_jobs(n_jobs: Any) -> int:
    if n_jobs == 0 or not isinstance(n_jobs, Integral | None):
        raise InputError(f"`n_jobs` must be 1 or more, or -1 for all cores, not {n_jobs!r}.")
    return effective_n_jobs(n_jobs)


def split_among_tasks(ratings: Floats, tasks: Texts, texts: Texts) -> tuple[Floats, list[str]]:
    """A column of ratings for each task that has enough reviews, and their names."""
    by_row = np.array([name.strip() for name in tasks.to_pylist()], object)
    sizes = Counter(by_row[has_text(texts) & ~np.isnan(ratings[:, 0])])
    names = choose_tasks(sizes, ratings.shape[1], "this one")
    return ratings_by_task(ratings, tasks, names), names


def read_banned(exclude: Any) -> tuple[str, ...]:
    """A string is a word or phrase; only a `Path` is a file."""
    return tuple(read_lines(Path(exclude))) if isinstance(exclude, PathLike) else as_tuple(exclude)


def read_prior(prior: Any) -> UserPrior | None:
    if prior is None:
        return None
    if isinstance(prior, str | PathLike):
        return UserPrior.read(Path(prior))
    if not hasattr(prior, "model_"):
        raise InputError(
            "`prior` takes the path of a model or a lexicon, or a fitted ReviewRegressor. "
            "Cloning, as in cross-validation, unfits the latter: save it, and give its path."
        )
    return UserPrior.of(prior.model_)


def read_themes(themes: Any) -> dict[str, list[str]]:
    if themes is None:
        return {}
    if isinstance(themes, str | PathLike):
        return read_seeds(Path(themes))
    if not (isinstance(themes, Mapping) and themes):
        raise InputError(_THEMES_TAKES)
    return {str(name): _phrases_of(words) for name, words in themes.items()}


def _phrases_of(words: Any) -> list[str]:
    listed = words.split(",") if isinstance(words, str) else words if np.iterable(words) else []
    given = [str(each).strip() for each in listed]
    phrases = with_ellipsis_last(given)
    own = [phrase for phrase in phrases if phrase != AND_ALIKE]
    if not (own and all(given)):
        raise InputError(_THEMES_TAKES)
    return phrases
