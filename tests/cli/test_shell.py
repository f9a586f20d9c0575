import io
import json
import re
import subprocess
import sys
import threading

import pandas as pd
import pytest

from reviewclust import __version__
from reviewclust.cli.app import app
from reviewclust.cli.terminal import Bar

ROWS = "review,rating\nSuperb soup,5\nA rude waiter,1\n"


def run(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "reviewclust", *arguments], capture_output=True, encoding="utf-8", **options
    )


def test_version(command):
    assert command("--version").out == f"reviewclust {__version__}\n"


@pytest.mark.parametrize("name", app.commands)
def test_help_shows_no_python_type(command, name):
    done = command(name, "--help")
    assert done.status == 0
    assert not re.search(r"<\w|BOOLEAN|INTEGER|FLOAT", done.out)


def test_help_groups_the_options_and_explains_the_baselines(command):
    printed = command("train", "-h").out
    assert re.search(r"\nInput:\n +--text COL", printed)
    assert all(re.search(rf"\n +{name} +\w+", printed) for name in ("ls", "lsk", "oscar"))


def test_a_mistyped_option_gets_a_suggestion(command):
    done = command("train", "a.csv", "--group", 3)
    assert done.status == 2
    assert "--groups" in done.err


def test_a_pipe_gets_only_data(trained):
    done = run("predict", trained, "-", "--out", "-", input=ROWS)
    assert list(pd.read_csv(io.StringIO(done.stdout))) == [
        "review",
        "rating",
        "predicted_rating",
        "known_terms",
    ]
    assert len(done.stdout.splitlines()) == 3
    assert "Wrote 2 rows to standard output" in done.stderr
    assert json.loads(run("evaluate", trained, "-", "--json", input=ROWS).stdout)["rows"] == 2


def test_evaluate_and_export_write_to_a_pipe(command, trained, tmp_path):
    (tmp_path / "new.csv").write_text(ROWS + "Superb bread,5\n" * 198)
    done = command("evaluate", trained, tmp_path / "new.csv", "--out", "-")
    assert len(pd.read_csv(io.StringIO(done.out))) == 200
    assert "mean squared error" in done.err
    done = command("export", trained, "-")
    assert f"Wrote {len(pd.read_csv(io.StringIO(done.out))):,} terms" in done.err


def test_a_reader_that_stops_early_causes_no_complaint(trained, sample_file):
    arguments = [sys.executable, "-m", "reviewclust", "predict", trained, sample_file, "--out", "-"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"review,")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_file_on_standard_input_is_not_replaced(trained, small):
    with small.open() as stream:
        assert "would replace an input" in run("predict", trained, "-", "--out", small, stdin=stream).stderr


def test_one_row_is_not_rows(command, trained, tmp_path):
    (tmp_path / "in.csv").write_text("review\nThe soup was superb\n")
    assert (
        "Wrote 1 row to"
        in command("predict", trained, tmp_path / "in.csv", "--out", tmp_path / "out.csv").out
    )


def test_the_bar_is_wiped_before_anything_else_is_printed(monkeypatch):
    drawn = threading.Event()

    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def write(self, text):
            if "Counting, 1 row" in text:
                drawn.set()
            return super().write(text)

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("reviewclust.cli.terminal.DELAY_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with Bar("Training", 3) as bar:
        bar.step("Counting")
        bar.add_rows(1)
        assert drawn.wait(60)
    assert terminal.getvalue().endswith("\x1b[2K")
