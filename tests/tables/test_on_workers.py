import pytest
from distributed import Client

from reviewclust.cluster import read_on_workers
from reviewclust.tables.reviews import read_reviews


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with Client(**settings, set_as_default=False) as client:
        yield client


@pytest.mark.parametrize(
    "files",
    [
        [[], [1, 2, 3], [4, 5]],
        [[1, 2, 3, 4] * 4, [8, 9, 10, 5, 6, 7]],
        [[1, 2, 3, 4, 5] * 9, [99, 99, 3]],
        [["bad", "good"], ["neutral"]],
        [["4/5"], ["8/10", "3/10"]],
    ],
)
def test_a_cluster_reads_as_one_machine_does(client, as_csv, save, pairs, files):
    paths = save("", "0.csv") + save("sku,price\nA1,3\n", "1.csv")
    for number, ratings in enumerate(files):
        paths += save(as_csv([(f"soup number {n}", r) for n, r in enumerate(ratings)]), f"r{number}.csv")
    whole, parts = read_reviews(paths), read_on_workers(client, paths, {}).gather()
    assert [pair for part in parts for pair in pairs(part)] == pairs(whole)
    assert all(
        (part.source.scale, part.source.notes) == (whole.source.scale, whole.source.notes) for part in parts
    )


def test_a_cluster_predicts_files_with_different_columns(client, command, trained, save, tmp_path):
    paths = (
        save("", "a.csv")
        + save("id,review\n007,good soup\nid,review\n", "b.csv")
        + save("review,shop\nbad,A\n", "c.csv")
    )
    for name, options in {"local": [], "remote": ["--scheduler", client.scheduler.address]}.items():
        done = command("predict", trained, *paths, "--out", tmp_path / f"{name}.csv", *options)
        assert done.status == 0, done.err
        assert "b.csv: left out 1 repeated header" in done.out and "c.csv is comma-separated" in done.out
    assert (tmp_path / "remote.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()
