import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from reviewclust.cli import leftovers, publishing

QUICK = ("--no-baselines", "--folds", 2, "--no-priors")
LATER_FILES = ("synonyms.csv", "complaints.csv", "themes.csv", "held_out.csv", "baseline_groups.csv")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def out(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "results")


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_run_leaves_earlier_results_whole(command, trained, small, tmp_path, monkeypatch, failure):
    def fail(*_):
        raise failure

    shutil.copytree(trained, tmp_path / "out")
    monkeypatch.setattr(publishing, "save_model", fail)
    assert command("train", small, "--out", tmp_path / "out", *QUICK, "--jobs", 1).status != 0
    assert contents(tmp_path / "out") == contents(trained)


def test_a_locked_file_leaves_earlier_results_whole(command, trained, small, tmp_path, monkeypatch):
    def replace(source, target, move=Path.replace):
        if source == tmp_path / "out" / "summary.json":
            raise PermissionError(13, "In use", str(source))
        return move(source, target)

    shutil.copytree(trained, tmp_path / "out")
    monkeypatch.setattr(Path, "replace", replace)
    assert "summary.json" in command("train", small, "--out", tmp_path / "out", *QUICK).err
    assert contents(tmp_path / "out") == contents(trained)


def test_no_output_replaces_an_input_or_a_strangers_file(command, small, tmp_path):
    before = small.read_bytes()
    (tmp_path / "groups.csv").write_bytes(before)
    assert "replace an input" in command("train", tmp_path / "groups.csv", "--out", tmp_path).err
    assert "not from an earlier training" in command("train", small, "--out", tmp_path).err
    assert "is a file" in command("train", small, "--out", small).err
    assert contents(tmp_path) == {"groups.csv": before, "small.csv": before}


def test_results_inside_the_folder_of_reviews_are_not_read(command, small, tmp_path):
    for _ in range(2):
        assert "200 read" in command("train", tmp_path, "--out", tmp_path / "out", *QUICK).out


@pytest.mark.parametrize("option", ["--unrated", "--themes", "--exclude", "--prior"])
def test_no_output_replaces_a_side_file(command, small, out, option):
    assert "replace an input" in command("train", small, "--out", out, option, out / "themes.csv").err


def test_a_model_may_give_way_to_one_that_builds_on_it(command, small, out):
    before = (out / "model.json").read_bytes()
    assert command("train", small, "--out", out, "--prior", out, "--no-baselines", "--folds", 2).status == 0
    assert (out / "model.json").read_bytes() != before


def test_a_file_that_the_user_put_beside_older_results_is_safe(command, small, out):
    summary = json.loads((out / "summary.json").read_bytes())
    del summary["results"]
    (out / "summary.json").write_text(json.dumps(summary))
    for name in LATER_FILES:
        (out / name).unlink()
    for name in (*LATER_FILES, "segments.csv"):
        (out / name).write_text("mine")
        assert f"{name} is not from an earlier" in command("train", small, "--out", out, "--by", "meal").err
        (out / name).unlink()
    (out / "segments.csv").write_text("mine")
    assert command("train", small, "--out", out, *QUICK).status == 0
    assert (out / "segments.csv").read_text() == "mine"
    assert "segments.csv is not from an earlier" in command("train", small, "--out", out, "--by", "meal").err


def test_no_stale_file_passes_as_current(command, small, out):
    command("predict", out, small)
    first = (out / "predictions.csv").read_bytes()
    assert "outdated-predictions-1.csv" in command("train", small, "--out", out, "--by", "meal", *QUICK).out
    assert not {"predictions.csv", "baseline_groups.csv"} & set(contents(out))
    assert (out / "segments.csv").exists()

    command("predict", out, small)
    second = (out / "predictions.csv").read_bytes()
    command("train", small, "--out", out, *QUICK)
    assert not (out / "segments.csv").exists()
    assert (out / "predictions.csv").read_bytes() == second, "the model is the same"

    command("train", small, "--out", out, "--groups", 2, *QUICK)
    assert [(out / f"outdated-predictions-{number}.csv").read_bytes() for number in (1, 2)] == [first, second]


def test_a_killed_runs_folder_is_cleared_but_not_a_live_ones(command, small, out):
    program = (
        "import sys; from pathlib import Path; from reviewclust.cli import leftovers\n"
        "from reviewclust.scratch import scratch_folder\n"
        "with leftovers.writing_in(Path(sys.argv[1])), scratch_folder(Path(sys.argv[1], 'file')) as stage:\n"
        "    (stage / 'report.html').write_text('a review')\n"
        "    print(stage, flush=True); input()"
    )
    (out / ".partial-notes").mkdir()
    (out / ".partial-notes" / "mine.txt").touch()
    with subprocess.Popen(
        [sys.executable, "-c", program, out], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as other:
        stage = Path(other.stdout.readline().strip())
        assert command("predict", out, small).status == 0
        assert (stage / "report.html").exists()
        other.send_signal(signal.SIGKILL)
    (out / ".partial-x1y2_z34").mkdir()
    (out / ".partial-x1y2_z34" / "report.html").touch()
    command("predict", out, small)
    assert [path.name for path in out.glob(".*")] == [".partial-notes"]


def test_without_locks_only_an_idle_folder_is_cleared(tmp_path, monkeypatch):
    idle, fresh = tmp_path / ".partial-0000000a-0000000b", tmp_path / ".partial-0000000c-0000000d"
    idle.mkdir()
    fresh.mkdir()
    os.utime(idle, (0, 0))
    monkeypatch.setattr(sys, "platform", "win32")
    with leftovers.writing_in(tmp_path):
        assert list(tmp_path.iterdir()) == [fresh]


def test_results_get_ordinary_permissions(trained, tmp_path):
    (tmp_path / "file").touch()
    assert {path.stat().st_mode for path in trained.iterdir()} == {(tmp_path / "file").stat().st_mode}
