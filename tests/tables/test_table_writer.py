import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from reviewclust.errors import InputError
from reviewclust.tables import TableWriter, read_batches, write_table, write_workbook

READERS = {
    "csv": lambda path: pd.read_csv(path),
    "tsv.gz": lambda path: pd.read_csv(path, sep="\t"),
    "json": lambda path: pd.DataFrame(json.loads(path.read_bytes())),
    "jsonl": lambda path: pd.DataFrame(map(json.loads, path.read_bytes().splitlines())),
    "parquet": pd.read_parquet,
    "xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
}


@pytest.mark.parametrize("suffix", READERS)
def test_other_readers_get_the_same_cells(tmp_path, suffix):
    texts = ['a "fine",\tsoup\nhere', "très bon ❤", "<r>x & y</r>", "http://example.org"]
    numbers = [0.1 + 0.2, None, float("nan"), -1e-300]
    path = tmp_path / f"out.{suffix}"
    with TableWriter(path) as writer:
        for _ in range(2):
            writer.write(pa.table({"review": texts, "score": numbers}))
    frame = READERS[suffix](path)
    assert frame["review"].tolist() == texts * 2
    np.testing.assert_array_equal(frame["score"], np.array(numbers * 2, dtype=float))
    assert list(tmp_path.iterdir()) == [path]


def test_formulas_stay_text(tmp_path):
    risky, safe = ["=1+1", "+cmd", "-2+3", "@x", "\t=1", " =1", "＝1", "＠x"], ["-3", "+4.5", "-1,5", "a=b"]
    write_table(tmp_path / "out.csv", {"=name": risky + safe})
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [cell for (cell,) in csv.reader(file)] == ["'" + text for text in ["=name", *risky]] + safe
    write_workbook(tmp_path / "out.xlsx", {"One": {"=name": risky + safe}, "Two": {"n": np.arange(2)}})
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [(c.value, c.data_type) for c in book["One"]["A"]] == [(t, "s") for t in ["=name", *risky, *safe]]
    assert [cell.value for cell in book["Two"]["A"]] == ["n", 0, 1]


def test_json_lists_are_lists_again(save, tmp_path):
    record = {"text": "good", "tags": ["a", {"b": 1}], "seen": True, "n": 3}
    (batch,) = read_batches(save(json.dumps(record), "in.jsonl"), trained_text=["text"])
    with TableWriter(tmp_path / "out.json") as writer:
        writer.write(batch.table)
    assert json.loads((tmp_path / "out.json").read_bytes()) == [record]


@pytest.mark.parametrize("suffix", READERS)
def test_a_failure_leaves_the_old_file(save, tmp_path, suffix):
    (path,) = save("old", f"out.{suffix}")
    with pytest.raises(KeyboardInterrupt), TableWriter(path) as writer:
        writer.write(pa.table({"a": [1]}))
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_permissions_are_ordinary(save, tmp_path):
    (ordinary,) = save("")
    write_table(tmp_path / "out.csv", {"a": [1]})
    assert (tmp_path / "out.csv").stat().st_mode == ordinary.stat().st_mode


def python(code, *arguments):
    paths = os.pathsep.join(sys.path)
    command = [sys.executable, "-c", f"import os, sys; from reviewclust.tables import *\n{code}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": paths})


def test_a_write_leaves_another_that_is_under_way_alone(tmp_path):
    with TableWriter(tmp_path / "out.csv") as slower:
        write_table(tmp_path / "out.csv", {"a": [1]})
        slower.write(pa.table({"b": [2]}))
    assert [file.read_text(encoding="utf-8-sig").split() for file in tmp_path.iterdir()] == [["b", "2"]]


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
@pytest.mark.parametrize("rows", [1, 5000])
@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_a_full_disk_gives_one_message(tmp_path, suffix, rows):
    code = f"""import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))
try: write_table(sys.argv[1], {{"a": range({rows})}})
except ValueError as error: print(error)"""
    done = python(code, tmp_path / f"out.{suffix}")
    assert (done.stdout[:12], done.stderr, list(tmp_path.iterdir())) == ("Cannot write", "", [])


def test_csv_goes_to_standard_output_without_pandas(save):
    code = """with TableWriter("-") as writer:
    for batch in read_batches(sys.argv[1:], trained_text=["said"]): writer.write(batch.table)
write_table("-", {"n": [1.5, float("nan")], "ok": [True, None]})
sys.exit("pandas" in sys.modules)"""
    done = python(code, *save("id,review\n007,good soup\n"))
    assert (done.returncode, done.stdout) == (0, 'id,review\n"007","good soup"\nn,ok\n1.5,"true"\n,""\n')


@pytest.mark.parametrize("suffix", ["xlsx", "jsonl"])
def test_nanosecond_times(tmp_path, suffix):
    stamp = pa.array([1_700_000_000_123_456_789], pa.timestamp("ns"))
    write_table(tmp_path / f"out.{suffix}", {"at": stamp, "zoned": stamp.cast(pa.timestamp("ns", "UTC"))})
    at, zoned = READERS[suffix](tmp_path / f"out.{suffix}").iloc[0]
    assert str(at).startswith("2023-11-14 22:13:20.123")
    assert zoned == "2023-11-14 22:13:20.123456789Z"


def test_refusals(save, tmp_path):
    for name in ("out.doc", "out", "out.xlsx.gz"):
        with pytest.raises(InputError, match=r"\.csv"):
            TableWriter(tmp_path / name)
    with pytest.raises(InputError, match="32,767"):
        write_table(tmp_path / "out.xlsx", {"a": ["x" * 40_000]})
    with pytest.raises(InputError, match="1,048,576"):
        write_table(tmp_path / "out.xlsx", {"a": np.zeros(2**20)})
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="Cannot write"):
        write_table(save("")[0] / "out.csv", {"a": [1]})


def test_an_unbuffered_standard_output_gets_every_row(monkeypatch):
    class Trickle(io.RawIOBase):
        content = b""

        def writable(self):
            return True

        def write(self, data):
            self.content += bytes(data[:10])
            return min(len(data), 10)

    raw = Trickle()
    monkeypatch.setattr(sys, "stdout", SimpleNamespace(buffer=raw))
    write_table(Path("-"), {"number": list(range(100))})
    assert raw.content.decode().split() == ["number", *map(str, range(100))]
    assert not raw.closed
