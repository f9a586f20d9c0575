"""What a word does to its neighbours."""

from enum import IntEnum

from reviewclust.text.cleaning import MASK
from reviewclust.text.tokens import PUNCTUATION, fold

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
NEGATORS = frozenset(map(fold, " ".join(_NEGATORS.values()).split()))
CONTRASTS = frozenset(["but", "mais", "pero", "mas", "ma", "aber", "sondern", "maar", "но", "لكن", "但"])
FULL_STOPS = frozenset(["!", "?", ".", "..."])
# Longer runs of letters are padding, typed to reach a form's least length.
LONGEST_WORD = 45


class Role(IntEnum):
    """In order of how firmly the word ends what came before it."""

    WORD = 0
    NEGATOR = 1
    SYMBOL = 2  # a number, an emoji, a smiley or padding: a word, but of no language
    CONTRAST = 3  # this and the rest end a negation
    PAUSE = 4
    FULL_STOP = 5
    BREAK = 6  # a masked detail or the joint of two columns: no term, and no pair across it


def role_of(word: str) -> Role:
    """Of a folded word, before any stemming."""
    if word in NEGATORS or word.endswith("n't"):
        return Role.NEGATOR
    if word in CONTRASTS:
        return Role.CONTRAST
    if word in PUNCTUATION:
        return Role.FULL_STOP if word in FULL_STOPS else Role.PAUSE
    if word == MASK:
        return Role.BREAK
    return Role.WORD if word[0].isalpha() and len(word) <= LONGEST_WORD else Role.SYMBOL
