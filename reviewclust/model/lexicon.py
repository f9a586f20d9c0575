"""The word groups as tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Ints
from reviewclust.model.rating_model import RatingModel, Task

_NUMBER = (
    r"\d+(?:[.,/]\d)?|zero|one|two|three|four|five|ten|half|zéro|une|deux|trois|quatre|cinq|una|dos|tres|cuatro|cinco"
    "|ein|einen|zwei|drei|vier|fünf|due|tre|quattro|cinque|uma|duas|três|quatro|[一二两三四五]"
)
_STAR = "stars?|étoiles?|etoiles?|estrellas?|sterne?|stell[ae]|estrelas?|ster|sterren|звезд[аы]?|星|[★⭐]"
_SPELLS_RATING = (
    rf"^(?:NOT_)?(?:(?:{_NUMBER}) ?(?:{_STAR})|\d+(?:[.,]\d)?/(?:5|10|20|100)|[★☆⭐](?: [★☆⭐])?|\d+ out)$"
)


@dataclass(frozen=True)
class Group:
    number: int
    weight: float
    spread: float
    effect: float  # in rating points, on a typical review
    members: Ints  # places in the vocabulary, best evidence first


def ladder(model: RatingModel, task: Task) -> list[Group]:
    """The groups from worst to best, with the neutral one, if it has terms, at its place."""
    # Bare punctuation can carry a real effect, but it tells a reader nothing, so it never leads.
    order = np.lexsort((-task.trust.reviews, -task.trust.evidence, ~model.is_word))
    figures = [
        (0.0, 0.0, 0.0),
        *zip(task.levels.tolist(), task.trust.spreads.tolist(), model.effects(task).tolist(), strict=True),
    ]
    groups = [
        Group(number, *each, order[task.groups[order] == number]) for number, each in enumerate(figures)
    ]
    return sorted((group for group in groups if len(group.members)), key=lambda group: group.weight)


def leading_terms(model: RatingModel, group: Group, count: int) -> list[str]:
    return model.spellings.take(group.members[:count]).to_pylist()


def spells_rating(model: RatingModel) -> Bools:
    """True for terms such as "five stars" and "8/10", which predict well and teach nothing."""
    return pc.match_substring_regex(model.spellings, _SPELLS_RATING).to_numpy(zero_copy_only=False)


def groups_table(model: RatingModel) -> dict[str, Any]:
    """One row per term and task, in the order of the ladder."""
    spelled = spells_rating(model)
    parts = []
    for task in model.tasks:
        groups = ladder(model, task)
        order = np.concatenate([group.members for group in groups])
        sizes = [len(group.members) for group in groups]
        columns = {
            "term": model.terms.take(order),
            "group": task.groups[order],
            "weight": task.weights[order],
            "reviews": task.trust.reviews[order],
            "effect": np.repeat([float(f"{group.effect:.3g}") for group in groups], sizes),
            "weight_spread": np.repeat([float(f"{group.spread:.3g}") for group in groups], sizes),
            "evidence": task.trust.evidence[order],
            "sign_steadiness": task.trust.sign_steadiness[order],
            "group_steadiness": task.trust.group_steadiness[order],
            "spells_rating": spelled[order],
        }
        if model.text.stem:
            columns["spelling"] = model.spellings.take(order)
        if len(model.tasks) > 1:
            columns["task"] = pa.repeat(task.name, len(order))
        parts.append(pa.table(columns))
    table = pa.concat_tables(parts)
    return dict(zip(table.column_names, table.columns, strict=True))
