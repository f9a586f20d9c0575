from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from reviewclust import cli

ROOT = Path(__file__).parent.parent


def pytest_addoption(parser):
    parser.addoption(
        "--rewrite-golden", action="store_true", help="store today's training results as the right ones"
    )


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def sample_file():
    return ROOT / "data" / "sample_reviews.csv"


@pytest.fixture(scope="session")
def sample(sample_file):
    return pd.read_csv(sample_file, keep_default_na=False)


@pytest.fixture(scope="session")
def trained(sample_file, tmp_path_factory):
    """The results of a default run on the sample. Tests must not change them."""
    folder = tmp_path_factory.mktemp("trained")
    with pytest.raises(SystemExit, match="0"):
        cli.main(["train", str(sample_file), "--out", str(folder)])
    return folder


@pytest.fixture
def command(capsys):
    """Run a command in this process. An exception other than an exit fails the test."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            cli.main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code, out=printed.out, err=printed.err)

    return run
