"""Add themes to a fitted model, and break them down by segment."""

from collections.abc import Sequence

from reviewclust.insights.sample import Sample
from reviewclust.insights.segments import Breakdown
from reviewclust.model.rating_model import RatingModel
from reviewclust.training.corpus import Corpus


def with_themes(
    model: RatingModel, sample: Sample, corpus: Corpus, seeds: dict[str, list[str]], by: Sequence[str]
) -> tuple[RatingModel, list[Breakdown]]:
    """`seeds` are the user's own themes, if any. `by` names some of the parts' further columns."""
    return model, []
