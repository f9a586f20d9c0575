"""Add synonym sets to a fitted model."""

from reviewclust.insights.sample import Sample
from reviewclust.model.rating_model import RatingModel
from reviewclust.training.corpus import Corpus


def with_synonyms(model: RatingModel, sample: Sample, corpus: Corpus, columns: object) -> RatingModel:
    """`columns` gives, for each of the model's terms, its column in the corpus's blocks."""
    return model
