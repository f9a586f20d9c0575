"""Write the lexicon for use elsewhere."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools
from reviewclust.arrow import strings, to_arrow, to_numpy
from reviewclust.model.findings import Findings
from reviewclust.model.lexicon import groups_table, ranked_groups, synonyms_table, tabled_terms
from reviewclust.model.rating_model import NEUTRAL_GROUP, RatingModel, Task
from reviewclust.scratch import replacing
from reviewclust.tables import write_table, write_workbook


def export_lexicon(
    model: RatingModel, findings: Findings, place: int, path: Path, steady: bool
) -> tuple[Bools, int]:
    """Write the terms that have a weight, or the `steady` ones. A workbook adds all others that its formula needs.

    Returns which terms it wrote, and how many it left out that count in a prediction.
    """
    task, suffix = model.tasks[place], path.suffix.lower()
    is_counted = (task.weights != 0) | ((model.intensity_of(task).weights != 0) & (suffix == ".xlsx"))
    is_written = task.is_steady if steady else is_counted
    n_left_out = int(np.count_nonzero(is_counted & ~is_written))

    # Both tables are matched by the terms' places, since the same words may be a term in each text column.
    order = np.concatenate([group.members for group in ranked_groups(model, task)])
    synonyms, members = synonyms_table(model, findings, [place]), tabled_terms(findings.synonyms[place])
    rows = pc.index_in(to_arrow(order.astype(np.int64)), value_set=to_arrow(members))
    table = groups_table(model, [task])
    for name, column in (("set", "set"), ("set_name", "name")):
        table = table.append_column(name, synonyms[column].take(rows))
    table = table.filter(to_arrow(is_written[order]))
    synonyms = synonyms.filter(to_arrow(is_written[members]))
    if model.credit:
        # Beside each borrowed term, so that it stays with any part of the table that is passed on.
        is_borrowed = pc.is_in(table["origin"], strings(model.lenders))
        table = table.append_column("credit", pc.if_else(is_borrowed, *strings([model.credit, ""])))

    if suffix in (".tsv", ".txt"):
        _write_lines(table, path)
    elif suffix == ".xlsx":
        write_workbook(path, _sheets(model, task, table, synonyms, n_left_out))
    else:
        write_table(path, table)
    return is_written, n_left_out


def _write_lines(table: pa.Table, path: Path) -> None:
    # No header and no quoting. A term that starts with a quotation mark would swallow the lines after
    # it in a spreadsheet, so the mark is written in its curly form, which tokenises the same.
    terms = pc.replace_substring(table["term"], '"', "”").to_pylist()
    columns = ["\t" + " ".join(name.split()) if name else "" for name in table["column"].to_pylist()]
    rows = zip(terms, table["weight"].to_pylist(), columns, strict=True)
    lines = (f"{term}\t{weight!r}{column}\n" for term, weight, column in rows)
    with replacing(path) as stream:
        stream.write("".join(lines).encode())


def _sheets(
    model: RatingModel, task: Task, table: pa.Table, synonyms: pa.Table, n_left_out: int
) -> dict[str, Any]:
    first = table.to_pydict() | _constants(model, task) | {"formula": _formula(model, task, n_left_out)}
    height = max(map(len, first.values()))
    sheets: dict[str, Any] = {
        "Steady terms" if n_left_out else "All terms": {
            name: cells + [None] * (height - len(cells)) for name, cells in first.items()
        },
        "Synonyms": synonyms,
    }
    for group in ranked_groups(model, task):
        members = table.filter(to_arrow(to_numpy(table["group"]) == group.number))
        if group.number != NEUTRAL_GROUP and len(members):
            sheets[f"Group {group.number} ({group.effect:+.2g})"] = members
    return sheets


def _constants(model: RatingModel, task: Task) -> dict[str, list[float]]:
    surface = task.surface
    constants = {"intercept": [task.intercept]}
    if not surface.has_intensity:
        return constants | {
            "curve_score": surface.scores.tolist(),
            "curve_rating": surface.ratings[0].tolist(),
        }
    return constants | {
        "intensity_intercept": [model.intensity.intercept],
        "surface_intensity": surface.intensities.tolist(),
        "surface_score": surface.scores.tolist(),
        **{f"surface_rating_{number}": curve.tolist() for number, curve in enumerate(surface.ratings, 1)},
    }


def _formula(model: RatingModel, task: Task, n_left_out: int) -> list[str]:
    text, two, by_column = model.text, task.surface.has_intensity, bool(model.text.columns)
    value = ("(1 + ln count)" if text.damping else "count") + (" / √tokens" if text.length_scaling else "")
    tokens = "words and punctuation marks" if text.punctuation else "words"
    terms = "all the model's terms" if n_left_out else "the terms of this sheet"
    lines = {
        f"score = intercept + Σ weight × {value}": True,
        f"intensity score = intensity_intercept + Σ intensity × {value}": two,
        "rating = surface(score, intensity score)" if two else "rating = curve(score)": True,
        f"The sum runs over {terms} that a review holds; count is how often it does.": True,
        f"This sheet lacks {n_left_out:,} of them, whose sign is not steady.": n_left_out > 0,
        "So it does not give the model's ratings. For those, export without --steady.": n_left_out > 0,
        "A term counts only in its column; count and tokens are those of that column of the review.": by_column,
        "In a text without columns, a term counts once: as its row with the most reviews in groups.csv.": by_column,
        f"tokens is the number of the review's {tokens}, listed or not.": text.length_scaling,
        "The curve runs straight between the points (curve_score, curve_rating), and is flat beyond them.": not two,
        "Curve n runs straight between the points (surface_score, surface_rating_n), and is flat beyond them.": two,
        "Curve n, read at the score, is the rating if the intensity score is the n-th surface_intensity.": two,
        "Between two of those, go straight from one curve to the next; beyond them, take the nearest.": two,
        'NOT_ marks a word that closely follows a negator, such as "not".': text.negation,
        f"Terms are stems, by the {text.stem} Snowball stemmer.": bool(text.stem),
    }
    return [line for line, applies in lines.items() if applies]
