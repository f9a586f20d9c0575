import gzip
import io
import zipfile

import openpyxl
import pytest

from reviewclust.errors import InputError
from reviewclust.tables import limits, read_reviews


def test_a_long_cell_is_read(rows, as_csv, save, pairs):
    rows.insert(0, ("tasty, hot " * 100_000, 4))
    assert pairs(read_reviews(save(as_csv(rows)))) == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.csv", lambda: "review,rating\nfine,1\n" + "a" * 10_000_001 + ",5\n", "line 3.*in a cell"),
        ("r.csv", lambda: "a" * 20_000_001, "in a line"),
        ("r.csv", lambda: ("review," * 6000 + "\n") * 2, "columns"),
        ("r.json", lambda: '[{"stars": 1, "text": "' + "a" * 10_000_001 + '"}]', "in a cell"),
        ("r.json", lambda: "[" * 100_000, "nesting"),
        ("r.jsonl", lambda: '{"a": 1}\n' + '{"a":' * 101 + "1" + "}" * 101, "nesting"),
        ("r.jsonl", lambda: "".join(f'{{"key{n}": 1}}\n' for n in range(6000)), "columns"),
    ],
)
def test_past_a_limit(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read_reviews(save(content(), name))


def test_archives_that_unpack_too_far(save, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    content, archive = b"review,rating\n" + b"good,5\n" * 500_000, io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("r.csv", content)
    for packed in (gzip.compress(content), archive.getvalue()):
        with pytest.raises(InputError, match="unpacked bytes"):
            read_reviews(save(packed))


def test_workbook_limits(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "far"
    book.save(tmp_path / "r.xlsx")
    with pytest.raises(InputError, match="used range"):
        read_reviews([tmp_path / "r.xlsx"])
    monkeypatch.setattr(limits, "WHOLE_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacked bytes"):
        read_reviews([tmp_path / "r.xlsx"])
