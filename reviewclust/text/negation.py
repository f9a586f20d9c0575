"""Find the words that a negator governs."""

import numpy as np

from reviewclust.arrays import Bools
from reviewclust.text.tokens import PUNCTUATION
from reviewclust.text.words import Words

PREFIX = "NOT_"
SCOPE = 3

# One list serves every language: a false match only splits a term in two, and training weighs both.
_NEGATORS = {
    "English": "not no never nothing without hardly barely neither nor none nobody cannot "
    "dont didnt doesnt wasnt werent isnt arent cant couldnt wont wouldnt",
    "French": "pas jamais aucun aucune sans rien ni guère",
    "Spanish, Portuguese, Italian": "nunca nada tampoco ningún ninguna jamás não "
    "nem nenhum nenhuma sem non senza niente",
    "German, Dutch": "nicht nichts nie niemals kein keine keinen keinem keiner ohne kaum niet geen nooit zonder",
    "Nordic": "inte ikke aldrig aldri ingen inget ei",
    "Central European": "nigdy bez není nikdy nu niciodată fără",
    "Russian, Ukrainian, Greek": "не нет ни никогда без немає ніколи δεν μην ποτέ",
    "Arabic, Hebrew, Hindi": "لا لم لن ليس ليست غير مش לא אין בלי नहीं",
    "Indonesian, Vietnamese, Korean": "tidak bukan tak kurang không chưa 안 못",
    "Chinese": "不 没 沒 无 無 未",
}
NEGATORS = frozenset(" ".join(_NEGATORS.values()).split())
CONTRASTS = frozenset(["but", "mais", "pero", "mas", "ma", "aber", "sondern", "maar", "но", "لكن", "但"])


def negated(words: Words) -> Bools:
    """True for up to SCOPE words after a negator, until punctuation, a "but" or the end of the text."""
    opens = np.array([word in NEGATORS or word.endswith("n't") for word in words.spellings], bool)
    closes = np.array([word in PUNCTUATION or word in CONTRASTS for word in words.spellings], bool)
    marked = np.zeros(len(words.ids), bool)
    positions = np.flatnonzero(opens[words.ids])
    for _ in range(SCOPE):
        positions = positions[positions + 1 < len(marked)] + 1
        positions = positions[
            (words.rows[positions] == words.rows[positions - 1]) & ~closes[words.ids[positions]]
        ]
        marked[positions] = True
    return marked
