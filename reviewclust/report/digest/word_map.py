"""The map of effect against intensity. Both take few values, so a dot is all the terms of two groups."""

import math
import unicodedata
from collections import defaultdict
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.rating_model import NEUTRAL_GROUP, STEADY
from reviewclust.report.digest.charts import Chart, Label
from reviewclust.report.digest.terms import Term, TermLists
from reviewclust.report.templating import figure, places_for, shorten
from reviewclust.text.roles import Role

WIDTHS = (680, 330)
LEFT, TOP, RIGHT, BOTTOM = 46, 26, 4, 40
ROW, TICK, LETTER = 36, 56, 7.4  # the room that each takes
WORDS_A_DOT = 2

Cell = tuple[int, int]  # the group of the weight, and that of the intensity
Box = tuple[float, float, float]  # left, right and baseline


class WordMap(NamedTuple):
    chart: Chart
    words: list[tuple[Term, str, float, float]]  # each with its text, and the middle of its baseline


def word_map(lists: TermLists) -> list[WordMap]:
    """For a wide page and for a narrow one. Empty for a model of one score, or with no steady terms."""
    model, task, vocabulary = lists.model, lists.task, lists.model.vocabulary
    intensity = model.intensity_of(task)
    # A word that hedges has little effect either way, so its intensity alone need be steady.
    has_intensity = intensity.groups != NEUTRAL_GROUP
    is_shown = np.where(has_intensity, intensity.steadiness >= STEADY, task.is_steady)
    is_shown &= task.trust.reviews > 0
    is_shown[model.rating_spellers] = False
    # Where terms are syllables, many are only parts of words.
    whole_words = {word.text for word in lists.synonyms.words}
    for term in np.flatnonzero(is_shown & vocabulary.is_unspaced).tolist():
        is_shown[term] = vocabulary.text_of(term) in whole_words
    if not (is_shown & has_intensity).any():
        return []
    terms = np.flatnonzero(is_shown & vocabulary.all_words(vocabulary.roles < Role.PAUSE))
    cells = defaultdict(list)
    # Single words read best, but where terms are syllables it takes two. Of each, the commonest lead.
    reads_badly = (vocabulary.is_pair != vocabulary.is_unspaced)[terms]
    for term in terms[np.argsort(reads_badly, kind="stable")].tolist():
        cells[int(task.groups[term]), int(intensity.groups[term])].append(term)
    words = {cell: lists.leading(own, WORDS_A_DOT) for cell, own in cells.items()}
    effects = _axis([group for group, _ in cells], task.levels, model.effects(task))
    intensities = _axis([group for _, group in cells], intensity.levels, intensity.levels)
    return [_layout(width, effects, intensities, words) for width in WIDTHS]


def _axis(groups: list[int], levels: Floats, values: Floats) -> dict[int, float]:
    """The value of each of these groups and of the neutral one, in the order of their levels."""
    levels, values = np.append(0, levels), np.append(0, values)
    return {group: values[group] for group in sorted({NEUTRAL_GROUP, *groups}, key=levels.__getitem__)}


def _layout(
    width: int, effects: dict[int, float], intensities: dict[int, float], words: dict[Cell, list[Term]]
) -> WordMap:
    """The groups are in order. They are evenly spaced, or the many weak ones would crowd the middle."""
    right, bottom = width - RIGHT, TOP + ROW * len(intensities)
    column = (right - LEFT) / len(effects)
    xs = {group: round(LEFT + column * (rank + 0.5), 1) for rank, group in enumerate(effects)}
    ys = {group: bottom - ROW * (rank + 0.5) for rank, group in enumerate(intensities)}
    x0, y0 = xs[NEUTRAL_GROUP], ys[NEUTRAL_GROUP]
    paths = [("grid zero", f"M{LEFT} {y0}H{right}M{x0} {TOP}V{bottom}")]
    for style, sign in (("down", -1), ("plain", 0), ("up", 1)):
        dots = [f"M{xs[a]} {ys[b]}h0" for a, b in words if np.sign(xs[a] - x0) == sign]
        paths.append((f"dots {style}", "".join(dots)))

    labels = [
        Label("Intensity: ↑ strong, ↓ hedging", 0, 14, "start"),
        Label("← lowers · Effect · raises →", (LEFT + right) / 2, bottom + BOTTOM - 4, "middle"),
    ]
    for group, value in intensities.items():
        text = figure(value, places_for(intensities.values()), True)
        labels.append(Label(text, LEFT - 4, ys[group] + 4, "end"))
    for group, value in effects.items():
        if round((xs[group] - x0) / column) % math.ceil(TICK / column) == 0 and xs[group] < right - TICK / 4:
            text = figure(value, places_for(effects.values()), True)
            labels.append(Label(text, xs[group], bottom + 15, "middle"))

    # The words far from the middle say most, so they get the room first.
    order = sorted(words, key=lambda cell: -abs(xs[cell[0]] - x0))
    taken: list[Box] = []
    placed: dict[str, tuple[Term, str, float, float]] = {}
    for turn in zip_longest(*(words[cell] for cell in order)):
        for (a, b), term in zip(order, turn, strict=True):
            text = _text(term) if term else ""
            if text and text not in placed and (box := _free_box(text, xs[a], ys[b], right, taken)):
                taken.append(box)
                placed[text] = term, text, round((box[0] + box[1]) / 2, 1), box[2]
    return WordMap(Chart(width, bottom + BOTTOM, paths, labels), list(placed.values()))


def _text(term: Term) -> str:
    return str(replace(term, text=shorten(term.text, 24), column=shorten(term.column, 8)))


def _free_box(text: str, x: float, y: float, right: float, taken: list[Box]) -> Box | None:
    """Just above the dot, or else just below."""
    letters = sum(1.8 if unicodedata.east_asian_width(each) == "W" else 1 for each in text)
    half = LETTER * (letters + 1) / 2
    middle = min(max(x, LEFT + half), right - half)
    for baseline in (y - 6, y + 14):
        if not any(
            start < middle + half and middle - half < end for start, end, level in taken if level == baseline
        ):
            return middle - half, middle + half, baseline
    return None
