"""A command replaces its own earlier output, and no other file."""

import pytest

from reviewclust.tables import write_table

FORMATS = ["csv", "tsv", "json", "jsonl", "csv.gz", "parquet", "xlsx"]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("name", ["export", "predict", "evaluate"])
def test_only_an_earlier_output_is_replaced(command, trained, sample, small, tmp_path, name, suffix):
    out = tmp_path / f"out.{suffix}"
    arguments = [name, trained, *([] if name == "export" else [small, "--out"]), out]
    write_table(out, {"review": sample.review[:20].tolist(), "rating": sample.rating[:20].tolist()})
    reviews = out.read_bytes()
    done = command(*arguments)
    assert (done.status, out.read_bytes()) == (1, reviews) and "would be replaced" in done.err
    out.write_bytes(b"")
    assert [command(*arguments).status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("reviews.tsv", b"great\t5.0\nvery bad\t1.0\n"),
        ("lexicon.txt", b"great\t3.1\nbad\t-2.5\n"),
        ("notes.txt", b"caf\xe9"),
        ("broken.xlsx", b"PK\3\4"),
        ("broken.parquet", b"PAR1"),
        ("broken.csv.gz", b"\x1f\x8b\x08\0\0\0\0\0\0\0\xff\xff"),
        ("broken.json", b'{"term'),
    ],
)
def test_a_file_that_is_only_like_an_export_stays(command, trained, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    done = command("export", trained, tmp_path / name)
    assert (done.status, (tmp_path / name).read_bytes()) == (1, content) and "would be replaced" in done.err


def test_an_evaluation_does_not_replace_predictions(command, trained, small, tmp_path):
    assert command("predict", trained, small, "--out", tmp_path / "out.csv").status == 0
    assert "would be replaced" in command("evaluate", trained, small, "--out", tmp_path / "out.csv").err
