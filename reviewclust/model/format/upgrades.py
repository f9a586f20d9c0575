"""Bring the plain JSON of a model from each format to the next. Fields that are left over are never read."""

import re
from typing import Any

import numpy as np

from reviewclust.text.tokens import fold
from reviewclust.text.vocabulary import NO_WORD, parse_name

Record = dict[str, Any]

# Format 1 flagged these terms by their spelling alone.
_NUMBER = (
    r"\d+(?:[.,/]\d)?|zero|one|two|three|four|five|ten|half|zéro|une|deux|trois|quatre|cinq|una|dos|tres|cuatro|cinco"
    "|ein|einen|zwei|drei|vier|fünf|due|tre|quattro|cinque|uma|duas|três|quatro|[一二两三四五]"
)
_STAR = "stars?|étoiles?|etoiles?|estrellas?|sterne?|stell[ae]|estrelas?|ster|sterren|звезд[аы]?|星|[★⭐]"
_SPELLS_RATING = (
    rf"(?:NOT_)?(?:(?:{_NUMBER}) ?(?:{_STAR})|\d+(?:[.,]\d)?/(?:5|10|20|100)|[★☆⭐](?: [★☆⭐])?|\d+ out)"
)
# Formats 1 and 2 read every text with these, whatever the language files have come to hold.
_NEGATORS = (
    "لا لم لن ليس ليست غير مش není nikdy bez ikke aldrig ingen nicht nichts nie niemals kein keine keinen "
    "keinem keiner ohne kaum δεν μην ποτέ not no never nothing without hardly barely neither nor none "
    "nobody cannot dont didnt doesnt wasnt werent isnt arent cant couldnt wont wouldnt ni nunca nada "
    "tampoco ningún ninguna jamás ei pas jamais aucun aucune sans rien guère non לא אין בלי नहीं tidak "
    "bukan tak kurang senza niente 안 못 niet geen nooit zonder aldri nigdy não nem nenhum nenhuma sem nu "
    "niciodată fără не нет ни никогда без inte inget немає ніколи không chưa 不 没 沒 无 無 未"
)
_CONTRASTS = "لكن aber sondern but pero mais ma maar mas но 但"


def from_version1(model: Record) -> Record:
    """Terms get their structure. What format 1 did not measure stays empty."""
    # Terms were spelled out, as "NOT_very good". Their spellings are the same without stemming.
    names, spellings, stemmed = model["terms"], model["spellings"], bool(model["text"]["stem"])
    labels = spellings if stemmed and spellings else names
    # Two words of format 1 may now be one. The commoner term goes first, and so is the one that texts match.
    support = np.sum([task["trust"]["reviews"] for task in model["tasks"]], axis=0)
    order = np.argsort(-support, kind="stable").tolist()

    def reordered(values: list) -> list:
        if len(values) != len(order):
            raise ValueError("a list does not have an entry for each term")
        return [values[term] for term in order]

    for task in model["tasks"]:
        task |= {"n_reviews": None, "held_out": None, "synonyms": [], "phrases": []}
        task["groups"] = reordered(task["groups"])
        for figure in ("reviews", "sign_steadiness", "group_steadiness", "evidence"):
            task["trust"][figure] = reordered(task["trust"][figure])
    names, labels = reordered(names), reordered(labels)
    model["options"] |= {"priors": False, "neutral_terms": False}
    return model | {
        "rating_columns": [],
        "rating_words": {},
        "readability": {"known_shares": [0.0] * 8},
        "themes": [],
        "vocabulary": _vocabulary(names, labels) | {"stemmed": stemmed},
        "origins": [0] * len(order),
        "rating_spellers": [term for term, label in enumerate(labels) if re.fullmatch(_SPELLS_RATING, label)],
    }


def _vocabulary(names: list[str], labels: list[str]) -> Record:
    places: dict[tuple[str, str], int] = {}  # by word and its spelling
    terms: Record = {"first": [], "second": [], "negated": []}
    for name, label in zip(names, labels, strict=True):
        negated, words = parse_name(name)
        first, *second = (
            places.setdefault(word, len(places)) for word in zip(words, parse_name(label)[1], strict=True)
        )
        terms["first"].append(first)
        terms["second"].append(second[0] if second else NO_WORD)
        terms["negated"].append(negated)
    return terms | {"words": [fold(word) for word, _ in places], "spellings": [each for _, each in places]}


def from_version2(model: Record) -> Record:
    """The findings move out of the model. What format 2 lacked is given the value that changes no prediction."""
    tasks, zeros = model["tasks"], [0] * len(model["origins"])
    notices = ("reply_headings", "reply_dates", "translation_headings", "original_headings", "buttons")
    model["text"] |= {
        "columns": [],
        "negators": sorted(fold(_NEGATORS).split()),
        "contrasts": sorted(fold(_CONTRASTS).split()),
        "notices": dict.fromkeys(notices, ()),
    }
    model["options"] |= {"intensity": False, "by_column": False}
    model["readability"] |= {"foreign_words": [], "shared_words": []}
    model["vocabulary"]["text_columns"] = None
    model |= {
        "learned_from": {"short": "", "long": "", "complete": False},
        "prior_borrowed": model["options"]["priors"],  # it may have, and a needless credit does no harm
        "column_lengths": [],
        "intensity": {"intercept": 0.0, "levels": [], "groups": zeros, "steadiness": zeros},
    }
    synonyms = []
    for task in tasks:
        curve = task["curve"]
        task["surface"] = {"scores": curve["scores"], "intensities": [0.0], "ratings": [curve["ratings"]]}
        task["typical_intensity"] = 0.0
        phrases = [phrase | {"reviews": None} for phrase in task["phrases"]]
        synonyms.append({"sets": task["synonyms"], "phrases": phrases, "words": []})
    for theme in model["themes"]:
        theme |= {"exceptions": [], "theme": None}
        # It keeps the figures of its day, and names the synonym sets that drove it.
        for impact, task in zip(theme["impacts"], tasks, strict=True):
            set_names = {place: each["name"] for place, each in enumerate(task["synonyms"])}
            impact |= dict.fromkeys(("complaints", "rating", "cost_low", "cost_high", "praises"))
            impact["lowered_by"] = [set_names[place] for place in impact["lowering_sets"]]
            impact["raised_by"] = [set_names[place] for place in impact["raising_sets"]]
    findings = {"synonyms": synonyms, "themes": model["themes"], "complaints": [], "column_sides": []}
    return {"model": model, "findings": findings}
