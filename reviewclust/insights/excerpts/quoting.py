"""Cut a stretch out of a review, and mark its terms."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import MASK, strings
from reviewclust.model.rating_model import NEUTRAL_GROUP, RatingModel, Task
from reviewclust.text.roles import Role
from reviewclust.text.splitting import locate_tokens
from reviewclust.text.vectorizer import NO_TERM, Matches

PASSAGE_CHARACTERS, OPENING_CHARACTERS = 240, 1200
# Most words of a large model have some weight, and marking them all would single out none.
MARKED_SHARE, WEAKEST_OF_ONE_SIGN = 0.2, 0.4


@dataclass(frozen=True)
class Passage:
    rating: float  # of the review that it comes from
    pieces: list[tuple[str, int]]  # stretches of text, each with the group to colour it by


class Quoter:
    """Quotes from texts that a vectorizer has read. Tokens are numbered as in `matches`.

    Finding where tokens stand in a text is slow, so it is done for about `allowance` characters of text.
    `is_name` says by token which to mask.
    """

    def __init__(self, texts: pa.Array, matches: Matches, is_name: Bools, allowance: int) -> None:
        self.matches, self._texts, self._is_name, self._allowance = matches, texts, is_name, allowance
        self.starts = matches.stream.tokens.starts
        self._located: dict[int, tuple[str, Ints]] = {}
        self._is_located = np.zeros(len(texts), bool)

    def rows_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.starts, tokens, side="right") - 1

    def can_quote(self, rows: Ints | int) -> Bools:
        return self._is_located[rows] | (self._allowance > 0)

    def last_token(self, token: int, term: int) -> int:
        """Of a use of the term that starts at this token."""
        if not self.matches.vocabulary.is_pair[term]:
            return token
        partners = self.matches.stream.partners
        return token + 1 if partners is None else int(partners[token])

    def strongest_terms(self, task: Task, tokens: range, sign: int = 0) -> dict[int, int]:
        """By token, the group of the strongest term that covers it: only the strongest few, of any or one sign."""
        stretch = slice(tokens.start, tokens.stop)
        terms = np.concatenate([self.matches.singles[stretch], self.matches.pairs[stretch]])
        weights = np.where(terms == NO_TERM, 0, task.weights[terms])
        strengths = sign * weights if sign else np.abs(weights)
        least = WEAKEST_OF_ONE_SIGN * strengths.max(initial=0) if sign else 0
        marks: dict[int, int] = {}
        for use in np.argsort(-strengths, kind="stable").tolist():
            if strengths[use] <= least or len(marks) >= MARKED_SHARE * len(tokens):
                break
            token, term = tokens[use % len(tokens)], terms[use]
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
            pieces.append((MASK if self._is_name[token] else text[start:end], group))
            done, before = end, group
        if len(edges) < len(tokens) or not self._is_sentence_edge(row, tokens.stop):
            pieces.append(("…", NEUTRAL_GROUP))
        return _merged(pieces)

    def _locate(self, row: int) -> tuple[str, Ints]:
        if row not in self._located:
            (text,), spans = locate_tokens(self._texts[row : row + 1])
            self._located[row] = text, spans
            self._is_located[row] = True
            self._allowance -= len(text)
        return self._located[row]

    def _is_sentence_edge(self, row: int, token: int) -> bool:
        """Whether a sentence starts or ends just before this token."""
        is_text_edge = token in self.starts[row : row + 2].tolist()
        return is_text_edge or int(self.matches.stream.roles[token - 1]) >= Role.FULL_STOP


def quote_opening(model: RatingModel, task: Task, cleaned: str) -> list[tuple[str, int]]:
    """As much of a review as a page shows, with its strongest terms marked. It must have been masked."""
    # A little more than is shown, so that the last word shown is whole.
    texts = strings([cleaned[: OPENING_CHARACTERS + 100]])
    matches = model.vectorizer.read(texts)
    quoter = Quoter(texts, matches, np.zeros(len(matches.words), bool), OPENING_CHARACTERS)
    tokens = range(quoter.starts[1])
    return quoter.quote(0, tokens, quoter.strongest_terms(task, tokens), OPENING_CHARACTERS)


def _merged(pieces: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    merged: list[tuple[str, int]] = []
    for text, group in pieces:
        if merged and merged[-1][1] == group:
            merged[-1] = (merged[-1][0] + text, group)
        elif text:
            merged.append((text, group))
    return merged
