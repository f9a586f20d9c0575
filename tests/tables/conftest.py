import csv
import io

import pytest

from reviewclust.tables import read_batches

OPINIONS = ["awful", "weak", "plain", "tasty", "superb"]


@pytest.fixture
def rows():
    """Forty distinct reviews, rated 1 to 5 in turn."""
    return [(f"The soup was {OPINIONS[n % 5]}, said guest {n} of ours", n % 5 + 1) for n in range(40)]


@pytest.fixture
def as_csv():
    def as_csv(rows, header=("review", "rating"), separator=",", **options):
        text = io.StringIO()
        csv.writer(text, delimiter=separator, **options).writerows([header, *rows] if header else rows)
        return text.getvalue()

    return as_csv


@pytest.fixture
def save(tmp_path):
    """Writes a file, and gives it as a list of one path."""

    def save(content, name="reviews.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [path]

    return save


@pytest.fixture
def pairs():
    return lambda reviews: list(zip(reviews.texts.to_pylist(), reviews.ratings[:, 0].tolist(), strict=True))


@pytest.fixture
def texts_to_predict():
    def texts(paths, trained=("review",), **options):
        batches = read_batches(paths, trained_text=trained, **options)
        return [text for batch in batches for text in batch.texts.to_pylist()]

    return texts
