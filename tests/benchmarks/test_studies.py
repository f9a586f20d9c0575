import io
import sys
import tarfile
from functools import partial

import pandas as pd
import pytest

from benchmarks import accuracy, benchmark, few_ratings, movies, paper, tasks


@pytest.fixture
def study(monkeypatch, capsys):
    """Run a script, and return its tables' rows by their first cell."""

    def run(module, *arguments):
        monkeypatch.setattr(sys, "argv", ["script", *map(str, arguments)])
        module.main()
        rows = [
            line.removeprefix("| ").removesuffix(" |").split(" | ")
            for line in capsys.readouterr().out.splitlines()
        ]
        return {first: rest for first, *rest in rows}

    return run


def make_archive(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"scaledata/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


FILMS = {
    "b/subj.b": b"dull , so dull\n",
    "b/rating.b": b"0.1\n",
    "a/subj.a": b'a "caf\xe9" \x85 film\nfine\n',
    "a/rating.a": b"0.9\n0.55\n",
    "a/id.a": b"1\n2\n",
}


@pytest.mark.parametrize("downloaded", [False, True])
def test_fetch_movies(study, tmp_path, monkeypatch, downloaded):
    archive = make_archive(tmp_path / "scale.tar.gz", FILMS)
    monkeypatch.setattr(movies, "URL", archive.as_uri())
    study(movies, "--out", tmp_path / "out.csv", *(() if downloaded else ("--archive", archive)))
    assert pd.read_csv(tmp_path / "out.csv").to_numpy().tolist() == [
        ['a "café" \x85 film', 0.9, "a"],
        ["fine", 0.55, "a"],
        ["dull , so dull", 0.1, "b"],
    ]


@pytest.mark.parametrize("files", [{}, FILMS | {"a/rating.a": b"0.9\n"}])
def test_fetch_movies_refuses_another_archive(study, tmp_path, capsys, files):
    with pytest.raises(SystemExit):
        study(
            movies, "--out", tmp_path / "out.csv", "--archive", make_archive(tmp_path / "other.tar.gz", files)
        )
    assert "not the scale data" in capsys.readouterr().err
    assert not (tmp_path / "out.csv").exists()


def test_the_synthetic_errors_are_near_the_published_ones():
    errors = paper.mean_errors(150, 0.5, draws=5, jobs=1)
    assert errors["ls"] == pytest.approx(0.70, rel=0.2)
    assert errors["oracle"] == pytest.approx(0.09, rel=0.4)
    assert errors["reviewclust"] <= 1.1 * min(errors[name] for name in paper.ON_FILMS)


def test_the_paper_script_prints_every_method(study, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "SAMPLE_SIZES", (150,))
    monkeypatch.setattr(paper, "NOISES", (0.05,))
    # Tuning the published solvers takes most of the time, and changes nothing that is checked here.
    monkeypatch.setattr(paper, "TrainingOptions", partial(paper.TrainingOptions, folds=2, groups=5))
    sample[:150].to_csv(tmp_path / "in.csv", index=False)
    films = study(paper, tmp_path / "in.csv", "--draws", 0, "--jobs", 1)
    synthetic = study(paper, "--draws", 1, "--jobs", 1)
    assert {"LS", "LSK", "PG", "CG", "CGPG", "OSCAR", "default solver"} <= films.keys() & synthetic.keys()
    assert films["CGPG"][1] == "1.49"
    assert synthetic["CGPG"][0].endswith("(1.52)")


def test_the_default_beats_the_peer_on_the_sample(study, sample_file):
    rows = study(accuracy, sample_file, "--rows", 600, "--ingredients")
    assert float(rows["default"][0]) < 1
    assert float(rows["LS, + negation scope"][0]) < float(rows["LS, + punctuation"][0])


def test_the_errors_with_few_ratings_are_given_for_each_kind_of_help(study, sample_file):
    rows = study(few_ratings, sample_file, "--sizes", 100, "--draws", 1)
    method, ratio = rows["sample_reviews"]
    assert method == "--unrated"
    assert float(ratio) < 1


def test_like_tasks_gain_from_each_other(study, sample, tmp_path):
    sample.assign(again=sample.rating).to_csv(tmp_path / "in.csv", index=False)
    clustered, separate, *_ = study(tasks, tmp_path / "in.csv", "rating", "again", "--sizes", 150)["150"]
    assert float(clustered) < float(separate)


def test_the_oscar_benchmark_races_to_one_objective(sample_file):
    ours, peer = (job() for job in benchmark.oscar_jobs(benchmark.read_reviews([sample_file])))
    assert ours.weights == pytest.approx(peer.coef_.ravel(), abs=0.05)
