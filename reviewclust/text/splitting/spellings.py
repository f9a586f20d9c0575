"""Number the spellings that have been met, so that what is known of each can be kept in arrays."""

from collections.abc import Callable

import numpy as np

from reviewclust.arrays import Ints
from reviewclust.jit import jit_if_worthwhile

_NOT_YET = np.iinfo(np.int32).min
_MOST_FUNCTIONS = 8


class Spellings:
    """It only grows, so a number stays good for as long as anyone holds this."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._numbers: dict[str, int] = {}
        self._answers: dict[Callable[[str], int], Ints] = {}

    def number(self, spelling: str) -> int:
        number = self._numbers.setdefault(spelling, len(self.texts))
        if number == len(self.texts):
            self.texts.append(spelling)
        return number

    def apply(self, function: Callable[[str], int], numbers: Ints) -> Ints:
        """The function of these spellings. It is called only for those that it has not been asked about."""
        answers = self._answers.get(function)
        if answers is None or len(answers) < len(self.texts):
            known = np.zeros(0, np.int32) if answers is None else answers
            answers = np.full(2 * len(self.texts), _NOT_YET, np.int32)
            answers[: len(known)] = known
            if len(self._answers) > _MOST_FUNCTIONS:
                self._answers = {}
            self._answers[function] = answers
        found, unanswered = np.empty((2, len(numbers)), np.int32)
        if count := _look_up(numbers.view(np.uint32), answers, found, unanswered):
            wanted = numbers[unanswered[:count]]
            ranked = np.sort(wanted)
            new = ranked[np.diff(ranked, prepend=-1) > 0]
            answers[new] = list(map(function, map(self.texts.__getitem__, new.tolist())))
            found[unanswered[:count]] = answers[wanted]
        return found

    def __getstate__(self) -> dict[str, object]:
        return {"texts": self.texts[:], "_numbers": {}, "_answers": {}}


@jit_if_worthwhile
def _look_up(numbers: Ints, answers: Ints, found: Ints, unanswered: Ints) -> int:
    count = 0
    for place in range(len(numbers)):
        found[place] = answer = answers[numbers[place]]
        if answer == _NOT_YET:
            unanswered[count] = place
            count += 1
    return count
