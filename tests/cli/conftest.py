import pytest


@pytest.fixture
def small(sample, tmp_path):
    sample[:200].to_csv(tmp_path / "small.csv", index=False)
    return tmp_path / "small.csv"
