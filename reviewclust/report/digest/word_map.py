"""The map of effect against intensity. Both take few values, so a dot is all the terms of two groups."""

import math
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from reviewclust.model.rating_model import NEUTRAL_GROUP, STEADY
from reviewclust.model.wording import NEGATED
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


@dataclass(frozen=True)
class WordMap:
    chart: Chart
    words: list[tuple[Term, str, float, float]]  # each with its text, and the middle of its baseline


def word_map(lists: TermLists) -> list[WordMap]:
    """For a wide page and for a narrow one. Empty for a model of one score, or with no steady terms."""
    model, task = lists.model, lists.task
    intensity = model.intensity_of(task)
    is_intense = (intensity.groups != NEUTRAL_GROUP) & (intensity.steadiness >= STEADY)
    # A word that hedges has little effect either way, so its intensity alone need be steady.
    is_steady = (is_intense | (task.is_steady & (intensity.groups == NEUTRAL_GROUP))) & (
        task.trust.reviews > 0
    )
    is_steady[model.rating_spellers] = False
    # Where terms are syllables, many are only parts of words.
    whole_words = {word.text for word in lists.synonyms.words}
    for term in np.flatnonzero(is_steady & model.vocabulary.is_unspaced).tolist():
        is_steady[term] = model.vocabulary.text_of(term) in whole_words
    if not (is_steady & is_intense).any():
        return []
    vocabulary, cells = model.vocabulary, defaultdict(list)
    is_steady &= vocabulary.all_words(vocabulary.roles < Role.PAUSE)
    terms = np.flatnonzero(is_steady)
    # Single words read best, but where terms are syllables it takes two. Of each, the commonest lead.
    for term in terms[
        np.argsort((vocabulary.is_pair != vocabulary.is_unspaced)[terms], kind="stable")
    ].tolist():
        cells[int(task.groups[term]), int(intensity.groups[term])].append(term)
    words = {cell: lists.leading(own, WORDS_A_DOT) for cell, own in cells.items()}
    effects, intensities = np.append(0, model.effects(task)), np.append(0, intensity.levels)
    columns = sorted(
        {NEUTRAL_GROUP, *(group for group, _ in cells)}, key=np.append(0, task.levels).__getitem__
    )
    rows = sorted({NEUTRAL_GROUP, *(group for _, group in cells)}, key=intensities.__getitem__)
    axes = {group: effects[group] for group in columns}, {group: intensities[group] for group in rows}
    return [_layout(width, *axes, words) for width in WIDTHS]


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
            labels.append(
                Label(figure(value, places_for(effects.values()), True), xs[group], bottom + 15, "middle")
            )

    # The words far from the middle say most, so they get the room first.
    order = sorted(words, key=lambda cell: -abs(xs[cell[0]] - x0))
    taken: list[Box] = []
    placed: dict[str, tuple[Term, str, float, float]] = {}
    for turn in zip_longest(*(words[cell] for cell in order)):
        for (a, b), term in zip(order, turn, strict=True):
            if (
                term
                and (text := _text(term)) not in placed
                and (box := _free_box(text, xs[a], ys[b], right, taken))
            ):
                taken.append(box)
                placed[text] = term, text, round((box[0] + box[1]) / 2, 1), box[2]
    return WordMap(Chart(width, bottom + BOTTOM, paths, labels), list(placed.values()))


def _text(term: Term) -> str:
    return (
        NEGATED * term.negated + shorten(term.wording, 24) + (term.column and f" [{shorten(term.column, 8)}]")
    )


def _free_box(text: str, x: float, y: float, right: float, taken: list[Box]) -> Box | None:
    """Just above the dot, or else just below."""
    letters = sum(1.8 if unicodedata.east_asian_width(each) == "W" else 1 for each in text)
    half = LETTER * (letters + 1) / 2
    middle = min(max(x, LEFT + half), right - half)
    for baseline in (y - 6, y + 14):
        if not any(
            start < middle + half and middle - half < end and level == baseline for start, end, level in taken
        ):
            return middle - half, middle + half, baseline
    return None
