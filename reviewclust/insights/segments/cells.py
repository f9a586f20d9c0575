"""A column's different cells, and what its heading says of them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import strings, to_numpy
from reviewclust.tables import as_text
from reviewclust.text.texts import Texts

# Numbers and dates may have this share of stray cells among them.
MOST_STRAYS = 0.1

_CODES = (
    "id|code|sku|ean|upc|gtin|isbn|asin|ref|product|item|article|model|version|ver|build|release|firmware"
)
# Matched against a heading's words, in lower case and parted by spaces.
_HEADINGS = {
    "date": r"(date|time|stamp|datum|jahr)\b|^date|日期|时间|時間|日付|日時|年|月|날짜|дата"
    r"|\b(fecha|data|tarih|tanggal|year|month|day|period|année|año|mois|mes|monat|created|posted|published|when|ts|at)\b",
    "amount": r"\b(age|âge|edad|alter|birth|born|naissance|price|prix|preis|precio|cost|amount|total|spend|value|income"
    r"|salary|revenue|count|quantity|qty|number of|num|per|score|rating|votes|height|weight|length|duration|tenure"
    r"|years|months|days|nights|hours|minutes|seconds)\b|geburt|出生|年龄|价格|金额",
    "code": rf"\b({_CODES})$|^id\b|version|版本",
    "name": rf"\b({_CODES}|zip|zipcode|postcode|plz|no|nr|number|store|shop|branch|hotel|room|agent|employee|rep|user"
    r"|customer|seller|driver|team|order|ticket|route|flight)$|^id\b|version|版本|[号码]$|id$(?<!paid)",
    "phone": r"phone|\b(tel|mobile|cell|fax|contact|caller|whatsapp|msisdn|handy)\b|t[eé]l[eé]f|电话|手机|電話|телефон",
}


@dataclass(frozen=True)
class DistinctCells:
    heading: str
    texts: list[str]  # each once, trimmed
    of_rows: Ints  # each row's place in `texts`

    @classmethod
    def of(cls, heading: str, column: Texts) -> DistinctCells:
        encoded: pa.DictionaryArray = pc.dictionary_encode(pc.utf8_trim_whitespace(as_text(column)))
        return cls(heading, encoded.dictionary.to_pylist(), to_numpy(encoded.indices))

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.of_rows, minlength=len(self.texts))

    @cached_property
    def commonest(self) -> Ints:
        """The places in `texts`, from the commonest."""
        return np.argsort(-self.counts, kind="stable")

    @cached_property
    def are_missing(self) -> Bools:
        """What programs write for a missing number or date. Among names, NA may be North America."""
        return self.matching(r"(?i)^(?:#?n/?a|na[nt]|null|none|nil|\\N|[-–—.? ]*|0000-00-00.*)$")

    def matching(self, pattern: str) -> Bools:
        """In the syntax of Arrow's regular expressions."""
        return to_numpy(pc.match_substring_regex(strings(self.texts), pattern))

    def replaced(self, pattern: str, replacement: str) -> DistinctCells:
        fewer = DistinctCells.of(
            self.heading, pc.replace_substring_regex(strings(self.texts), pattern, replacement)
        )
        return DistinctCells(self.heading, fewer.texts, fewer.of_rows[self.of_rows])

    def only(self, places: Ints) -> DistinctCells:
        """Some of the cells, as often as they occur."""
        rows = np.repeat(np.arange(len(places)), self.counts[places])
        return DistinctCells(self.heading, [self.texts[place] for place in places], rows)

    def heading_says(self, kind: str) -> bool:
        """Whether the heading is that of a "date", an "amount", a "name", a thing's "code" or a "phone"."""
        words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.heading).lower())
        return bool(re.search(_HEADINGS[kind], " ".join(words)))
