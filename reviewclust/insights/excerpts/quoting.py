"""Cut a stretch out of a review, and mark its terms."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Ints
from reviewclust.arrow import strings
from reviewclust.model.rating_model import NEUTRAL_GROUP, RatingModel, Task
from reviewclust.text.roles import Role
from reviewclust.text.splitting import locate_tokens
from reviewclust.text.vectorizer import NO_TERM, Matches

PASSAGE_CHARACTERS, OPENING_CHARACTERS = 240, 1200
# Most words of a large model have some weight, and marking them all would single out none.
MARKED_SHARE = 0.25


@dataclass(frozen=True)
class Passage:
    rating: float  # of the review that it comes from
    pieces: list[tuple[str, int]]  # stretches of text, each with the group to colour it by


class Quoter:
    """Quotes from texts that a vectorizer has read. Tokens are numbered as in `matches`.

    Finding where tokens stand in a text is slow, so it is done for about `allowance` characters of text.
    """

    def __init__(self, texts: pa.Array, matches: Matches, allowance: int) -> None:
        self.matches, self._texts, self._allowance = matches, texts, allowance
        self.starts = matches.stream.tokens.starts
        self._located: dict[int, tuple[str, Ints]] = {}

    def rows_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.starts, tokens, side="right") - 1

    def can_quote(self, row: int) -> bool:
        return self._allowance > 0 or row in self._located

    def last_token(self, token: int, term: int) -> int:
        """Of a use of the term that starts at this token."""
        if not self.matches.vocabulary.is_pair[term]:
            return token
        partners = self.matches.stream.partners
        return token + 1 if partners is None else int(partners[token])

    def strongest_terms(self, task: Task, tokens: range) -> dict[int, int]:
        """By token, the group of the strongest term that covers it; only for the strongest few."""
        uses = [
            (term, token)
            for terms in (self.matches.singles, self.matches.pairs)
            for token, term in zip(tokens, terms[tokens.start : tokens.stop].tolist(), strict=True)
            if term != NO_TERM and task.groups[term] != NEUTRAL_GROUP
        ]
        marks: dict[int, int] = {}
        for term, token in sorted(uses, key=lambda use: -abs(task.weights[use[0]])):
            if len(marks) >= MARKED_SHARE * len(tokens):
                break
            for covered in (token, self.last_token(token, term)):
                marks.setdefault(covered, int(task.groups[term]))
        return marks

    def quote(
        self, row: int, tokens: range, marks: dict[int, int], most: int = PASSAGE_CHARACTERS
    ) -> list[tuple[str, int]]:
        """The text of these tokens, up to `most` characters. `marks` gives groups by token."""
        text, spans = self._locate(row)
        edges = spans[tokens.start - self.starts[row] : tokens.stop - self.starts[row]].tolist()
        edges = [(start, end) for start, end in edges if end - edges[0][0] <= most]
        if not edges:
            return []
        pieces = [("" if self._is_sentence_edge(row, tokens.start) else "…", NEUTRAL_GROUP)]
        done, before = edges[0][0], NEUTRAL_GROUP
        for token, (start, end) in enumerate(edges, tokens.start):
            group = marks.get(token, NEUTRAL_GROUP)
            pieces.append((text[done:start], group if group == before else NEUTRAL_GROUP))
            pieces.append((text[start:end], group))
            done, before = end, group
        if len(edges) < len(tokens) or not self._is_sentence_edge(row, tokens.stop):
            pieces.append(("…", NEUTRAL_GROUP))
        return _merged(pieces)

    def count_within(self, row: int, characters: int) -> int:
        """How many of a text's tokens end within its first characters."""
        return int(np.searchsorted(self._locate(row)[1][:, 1], characters, side="right"))

    def _locate(self, row: int) -> tuple[str, Ints]:
        if row not in self._located:
            (text,), spans = locate_tokens(self._texts[row : row + 1])
            self._located[row] = text, spans
            self._allowance -= len(text)
        return self._located[row]

    def _is_sentence_edge(self, row: int, token: int) -> bool:
        """Whether a sentence starts or ends just before this token."""
        return token in self.starts[row : row + 2] or self.matches.stream.roles[token - 1] >= Role.FULL_STOP


def quote_opening(model: RatingModel, task: Task, text: str) -> list[tuple[str, int]]:
    """As much of a review as a page shows, with its strongest terms marked."""
    texts = strings([text])
    quoter = Quoter(texts, model.vectorizer.read(texts), len(text))
    n_tokens = int(quoter.starts[1])
    shown = range(quoter.count_within(0, OPENING_CHARACTERS))
    marks = quoter.strongest_terms(task, shown)
    return quoter.quote(0, range(n_tokens), marks, OPENING_CHARACTERS)


def _merged(pieces: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    merged: list[tuple[str, int]] = []
    for text, group in pieces:
        if merged and merged[-1][1] == group:
            merged[-1] = (merged[-1][0] + text, group)
        elif text:
            merged.append((text, group))
    return merged
