"""What a sample of a column's cells looks like."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Ints
from reviewclust.arrow import to_arrow
from reviewclust.tables.cells import as_text, has_text
from reviewclust.tables.infer.spellings import Rating, is_value, means_no_answer, numbers_in, parse_rating

# A word, or two characters of a script written without spaces.
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W\d_]\S*")
NUMBER_AND_UNIT = re.compile(r"\s*[\d.,]+\s*[^\d\s]+\s*")
LETTER = re.compile(r"[^\W\d_]")


@dataclass(eq=False)
class Profile:
    name: str
    column: pa.ChunkedArray
    sample_size: int

    @cached_property
    def texts(self) -> pa.Array:
        return as_text(self.column)

    @cached_property
    def filled_rows(self) -> Ints:
        return np.flatnonzero(has_text(self.texts))

    def cells_at(self, rows: Ints) -> list[str]:
        """About `sample_size` of these rows, evenly spaced."""
        spaced = to_arrow(rows[:: max(1, len(rows) // self.sample_size)])
        return [cell[:500] for cell in self.texts.take(spaced).to_pylist()]

    @cached_property
    def cells(self) -> Counter[str]:
        """A sample of the cells that hold an answer."""
        cells = Counter(self.cells_at(self.filled_rows))
        return Counter({cell: count for cell, count in cells.items() if not means_no_answer(cell)})

    def _if_most(self, parsed: Mapping[str, Rating | None]) -> list[Rating]:
        ratings = [rating for cell in self.cells.elements() if (rating := parsed.get(cell))]
        return ratings if 2 * len(ratings) > self.cells.total() else []

    @cached_property
    def ratings(self) -> list[Rating]:
        """Empty unless most cells are ratings."""
        return self._if_most({cell: parse_rating(cell) for cell in self.cells})

    @cached_property
    def loose_ratings(self) -> list[Rating]:
        """Also numbers with the same words in every row, such as "5 bintang", but also "Table 4"."""
        return self.ratings or self._if_most(numbers_in(self.cells))

    @property
    def needs_a_name(self) -> bool:
        """Whether its wording is unlike that of stars, a number up to 5 and a unit: "Table 4", "3 days ago"."""
        if self.ratings or any(rating.out_of for rating in self.loose_ratings):
            return False
        numbers = numbers_in(self.cells).items()
        return not all(rating.value <= 5 and NUMBER_AND_UNIT.fullmatch(cell) for cell, rating in numbers)

    @cached_property
    def is_numeric(self) -> bool:
        numbers = (n for cell, n in self.cells.items() if not cell.strip()[0].isalpha() and is_value(cell))
        return 2 * sum(numbers) > self.cells.total()

    @cached_property
    def prose(self) -> float:
        """Words per cell beyond the first. Repeats count once, so labels and product names score low."""
        if not LETTER.search("".join(self.cells)) or self.ratings or self.is_numeric:
            return 0.0
        cells = (cell for cell in self.cells if not cell.startswith(("http", "[{", '["')))
        return sum(max(len(WORD.findall(cell)) - 1, 0) for cell in cells) / self.cells.total()

    @property
    def filled_share(self) -> float:
        return len(self.filled_rows) / max(len(self.column), 1)

    @property
    def is_scale(self) -> bool:
        """Whether the cells alone suggest ratings: they vary, repeat, and stay within a usual scale."""
        values = [rating.value for rating in self.loose_ratings]
        repeats = len(set(values)) < len(values) or any(value % 1 for value in values)
        return len(set(values)) > 1 and repeats and sum(-5 <= v <= 100 for v in values) >= 0.9 * len(values)

    def _beside(self, other: "Profile") -> list[tuple[str, str]]:
        rows = np.intersect1d(self.filled_rows, other.filled_rows)
        return list(zip(self.cells_at(rows), other.cells_at(rows), strict=True))

    def repeats(self, other: "Profile") -> bool:
        """Whether most of its words are in the other column of the same row, as in a cleaned copy."""
        pairs = [
            [set(WORD.findall(re.sub(r"\W", " ", c.casefold()))) for c in pair]
            for pair in self._beside(other)
        ]
        return sum(len(own & others) for own, others in pairs) > 0.7 * sum(len(own) for own, _ in pairs)

    def is_band_of(self, other: "Profile") -> bool:
        """Whether its few values only sort the other's numbers into bands, as promoter does for 9 and 10."""
        if not 1 < len(self.cells) <= 5 or not (other.is_numeric and other.is_scale):
            return False
        pairs = self._beside(other)
        bands = sorted({(rating.value, own) for own, cell in pairs if (rating := parse_rating(cell))})
        scores = {score for score, _ in bands}
        changes = sum(one[1] != following[1] for one, following in pairwise(bands))
        # Many different fractions are some program's output, and not what people gave.
        is_answer = len(scores) <= 11 or not any(score % 1 for score in scores)
        has_evidence = len(self.cells) < len(scores) <= len(pairs) * 2 / 3
        return is_answer and has_evidence and len(scores) == len(bands) and changes == len(self.cells) - 1
