"""Rebuild reviewclust/text/starter_lexicon.json. It takes about twenty minutes on one core.

    pip install babel torch transformers wordfreq
    python scripts/build_starter_lexicon.py

It downloads a public model of review ratings, and asks it to rate common words. Users need none of this.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import wordfreq
from babel import Locale
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "nlptown/bert-base-multilingual-uncased-sentiment"
OUT = Path(__file__).parent.parent / "reviewclust" / "text" / "starter_lexicon.json"
CREDIT = (
    f"Model-labelled: the polarities are outputs of {MODEL}, by NLP Town (MIT licence). "
    "The words come from wordfreq, by Robyn Speer, whose lists draw on Wikipedia, OpenSubtitles, SUBTLEX "
    "(Marc Brysbaert and others; freely available data), Google Books Ngrams and other sources that its README "
    "credits. Like those lists, this file is under CC BY-SA 4.0: https://creativecommons.org/licenses/by-sa/4.0/"
)
# A word is rated alone and in a short sentence; the two readings err in different ways.
SENTENCES = {
    "en": "it was {}.",
    "fr": "c'était {}.",
    "de": "es war {}.",
    "es": "fue {}.",
    "it": "è stato {}.",
    "nl": "het was {}.",
}
WORDS_A_LANGUAGE = 20_000
COMMON_WORDS = 200
WORTH_A_SECOND_READING, LEAST_POLARITY = 0.45, 1.0
BATCH = 256
# The model has opinions of groups of people too. This and `nations` keep those out of anyone's predictions.
PEOPLE = re.compile(
    r"gay|gai|lesbi|homo|bise[xk]s?|trans(?:gen|sex|sek|ess|$)|queer|schwul|omosess|lgbt|mus[ul]+m|muslim|moslim|islam"
    r"|jew(?:s|ish)?$|juif|juive|jud[eíiaä]|jüd|ebre|jood|joden|christ|chrétien|cristian|c[h]?at[h]?[oó]li|katholi|hindu"
    r"|arab|árab|afri[ck]|asia[nt]|chin(?:a|es|ois|o|ees)|cines|m[eé][xs]+i[ck]|india|t[uü]r[ck](?!ey$)|maro[ck]|marru"
    r"|russ?[ioa]|pakist|nigeri|syri|siri[ao]|ira[nkq]|afg|somal|palestin|isra[eë]l|migra|immigr|inmigr|refug|réfug"
    r"|flücht|vlucht|ni[g]+[ae]|n[eè]g(?:r|er)|fag|gyps|gitan|zigeun|zingar|femini|fémini|autis|disabled|handicap"
    r"|female|wom[ae]n|femme|frau(?:en)?$|weib|mujer|donn[ae]$|vrouw|foreign|étrang[eè]r|ausländ|extranjer|stranier"
    r"|buitenland|black(?:s)?$|white(?:s)?$|elderly|am[eé]ri[ck]an|brit|republi|d[eé]mo[ck]rat|spaans|moroc|amérind"
)

Rater = Callable[[list[str]], NDArray[np.float64]]


def load_rater() -> Rater:
    """A function from texts to how far the model leans towards five stars rather than one."""
    tokeniser = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()
    model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, dtype=torch.qint8)

    def rate(texts: list[str]) -> NDArray[np.float64]:
        pieces = tokeniser(texts)["input_ids"]
        lengths = np.array([len(each) for each in pieces])
        leanings = np.zeros(len(texts))
        for length in np.unique(lengths):  # texts of one length need no padding
            places = np.flatnonzero(lengths == length)
            for batch in np.split(places, range(BATCH, len(places), BATCH)):
                with torch.inference_mode():
                    logits = model(torch.tensor([pieces[place] for place in batch])).logits.numpy()
                leanings[batch] = logits @ np.linspace(-1, 1, 5)
        return leanings

    return rate


def nations(language: str) -> tuple[str, ...]:
    """How the names of countries and their languages begin, which is how those of their people do."""
    locale = Locale(language)
    languages = [name for code, name in locale.languages.items() if len(code) == 2]
    names = (name.lower() for name in [*locale.territories.values(), *languages])
    return tuple(name[: max(len(name) - 2, 6)] for name in names if name.isalpha() and len(name) >= 6)


def label(language: str, rate: Rater) -> dict[str, object]:
    words = [word for word in wordfreq.top_n_list(language, WORDS_A_LANGUAGE) if word.isalpha()]
    alone = rate(words)
    alone -= np.median(alone)
    # An even sample of all words shows what the sentence says by itself.
    neutral = np.median(rate([SENTENCES[language].format(word) for word in words[::40]]))
    leaning = np.flatnonzero(np.abs(alone) > WORTH_A_SECOND_READING)
    in_sentence = rate([SENTENCES[language].format(words[place]) for place in leaning]) - neutral
    polarities = {
        words[place]: round(float(polarity), 1)
        for place, polarity in zip(leaning, (alone[leaning] + in_sentence) / 2, strict=True)
        if abs(polarity) > LEAST_POLARITY and len(words[place]) > 2
    }
    banned = nations(language)
    polarities = {
        word: each for word, each in polarities.items() if not (PEOPLE.match(word) or word.startswith(banned))
    }
    return {"common": words[:COMMON_WORDS], "polarities": polarities}


def build(rate: Rater) -> None:
    content = {"credit": CREDIT, "languages": {language: label(language, rate) for language in SENTENCES}}
    OUT.write_text(json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    build(load_rater())
