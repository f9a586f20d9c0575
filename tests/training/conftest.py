import numpy as np
import pytest

from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.text.settings import TextSettings
from reviewclust.training.run import train
from reviewclust.training.sources import RatedTexts, Source
from tests.helpers import as_texts


@pytest.fixture(scope="session")
def fit():
    """Train on texts and ratings, without baselines unless they are asked for."""

    def run(texts, ratings, hints=None, **options):
        part = RatedTexts(as_texts(list(texts)), np.array(ratings, float)[:, None]).usable()
        return train(
            InMemory([part]), TextSettings(), TrainingOptions(**{"baselines": (), **options}), Source(), hints
        )

    return run
