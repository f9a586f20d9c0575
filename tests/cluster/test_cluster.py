import json
import os
import signal
import socket
from itertools import count

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from reviewclust.cluster import OnWorkers

OPTIONS = ("--no-baselines", "--folds", 2, "--groups", 7, "--no-neutral-terms", "--by", "meal", "--jobs", 4)


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(**settings, silence_logs=50) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def shards(sample, tmp_path):
    (tmp_path / "in").mkdir()
    for part, rows in enumerate([sample[:500], sample[:0], sample[450:900]]):
        rows.to_csv(tmp_path / "in" / f"{part}.csv", index=False)
    return tmp_path / "in"


def summary(folder):
    return json.loads((folder / "summary.json").read_bytes())


def kill_a_worker_at(call, client, monkeypatch):
    """Kill the worker that holds the first part, just before the given use of `gather`."""
    calls, killed, gather = count(1), [], OnWorkers.gather

    def gather_after_killing(self):
        if next(calls) == call:
            killed.append(client.run(os.getpid)[min(client.nthreads())])
            os.kill(killed[0], signal.SIGKILL)
        return gather(self)

    monkeypatch.setattr(OnWorkers, "gather", gather_after_killing)
    return killed


def test_training_matches_the_local_run_though_a_worker_dies(command, client, shards, tmp_path, monkeypatch):
    command("train", shards, "--out", tmp_path / "local", *OPTIONS)
    killed = kill_a_worker_at(100, client, monkeypatch)
    done = command(
        "train", shards, "--out", tmp_path / "remote", *OPTIONS, "--scheduler", client.scheduler.address
    )
    assert done.status == 0, done.err
    assert killed
    local, remote = summary(tmp_path / "local"), summary(tmp_path / "remote")
    assert remote["comparison"][0]["mse"] == pytest.approx(local["comparison"][0]["mse"], rel=0.01)
    for key in ("rows_used", "repeated_texts", "rating_scale"):
        assert remote[key] == local[key]
    local, remote = (
        pd.read_csv(tmp_path / name / "groups.csv", index_col="term").reviews.to_dict()
        for name in ("local", "remote")
    )
    assert remote == local
    local, remote = (pd.read_csv(tmp_path / name / "segments.csv") for name in ("local", "remote"))
    assert len(local) > 0
    pd.testing.assert_frame_equal(remote, local, atol=0.01)


@pytest.mark.parametrize("kill", [False, True])
def test_predictions_are_identical_and_in_order(
    command, client, trained, shards, tmp_path, monkeypatch, kill
):
    client.wait_for_workers(2, timeout=60)
    command("predict", trained, shards, "--out", tmp_path / "local.csv", "--explain")
    killed = kill_a_worker_at(int(kill), client, monkeypatch)
    done = command(
        "predict",
        trained,
        shards,
        "--out",
        tmp_path / "remote.csv",
        "--explain",
        "--scheduler",
        client.scheduler.address,
    )
    assert "950 rows" in done.out
    assert bool(killed) == kill
    assert (tmp_path / "remote.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "local.csv", "remote.csv"]


def test_a_workers_complaint_reaches_the_user(command, client, sample, shards, tmp_path):
    train = ("train", shards, "--out", tmp_path / "out", "--scheduler", client.scheduler.address)
    sample[:100].assign(rating=2 * sample.rating).to_csv(shards / "0.csv", index=False)
    assert "one scale" in command(*train).err
    (shards / "0.csv").write_text("review,rating\n" + "fine,3\n" * 30 + "good, but slow,4\nfine,3\n")
    assert "line 32" in command(*train).err


def test_no_scheduler(command, shards, tmp_path, monkeypatch):
    monkeypatch.setattr("reviewclust.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        done = command(
            "train", shards, "--out", tmp_path / "out", "--scheduler", f"127.0.0.1:{silent.getsockname()[1]}"
        )
    assert "No Dask scheduler answers" in done.err
