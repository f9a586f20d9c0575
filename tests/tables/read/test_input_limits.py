import gzip
import io
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt

from reviewclust.errors import InputError
from reviewclust.tables import limits
from reviewclust.tables.reviews import read_reviews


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
    monkeypatch.setattr(limits.WHOLE, "most", 10_000)
    with pytest.raises(InputError, match="unpacked bytes"):
        read_reviews([tmp_path / "r.xlsx"])


@pytest.mark.parametrize(("sheets", "rows", "message"), [(1, 20_000, "unpacked bytes"), (3, 1, "used range")])
def test_xls_is_measured_too(tmp_path, sheets, rows, message):
    book = xlwt.Workbook()
    for number in range(sheets):
        sheet, text = book.add_sheet(str(number)), "soup " * 6000
        sheet.write(65_535, 255, "far")
        for row in range(rows):
            sheet.write(row, 0, text)
    book.save(tmp_path / "r.xls")
    with pytest.raises(InputError, match=message):
        read_reviews([tmp_path / "r.xls"])


def test_shared_texts_count_for_every_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "r.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["review", *["soup " * 6000] * 20_000])
    with pytest.raises(InputError, match="unpacked bytes"):
        read_reviews([tmp_path / "r.xlsx"])


@pytest.mark.parametrize("in_list", [False, True])
def test_parquet_dictionaries_count_for_every_cell(tmp_path, in_list):
    texts = pa.DictionaryArray.from_arrays([None] + [0] * 999, ["soup " * 200_000])
    column = pa.ListArray.from_arrays([0, 0, 1000], texts) if in_list else texts
    pq.write_table(pa.table({"review": column}), tmp_path / "r.parquet", store_schema=False)
    with pytest.raises(InputError, match="unpacked bytes"):
        read_reviews([tmp_path / "r.parquet"])


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY"])
def test_parquet_that_unpacks_too_far(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    table = pa.table({"review": ["good soup " * 1000] * 500, "rating": [5] * 500})
    options = {"compression": "zstd", "use_dictionary": False, "column_encoding": {"review": encoding}}
    pq.write_table(table, tmp_path / "r.parquet", **options)
    with pytest.raises(InputError, match="unpacked bytes"):
        read_reviews([tmp_path / "r.parquet"])


def test_measuring_accepts_any_parquet_column(rows, tmp_path, pairs):
    columns = dict(zip(["review", "rating"], zip(*rows, strict=True), strict=True)) | {
        "tags": [["a", "b"], []] * 20,
        "shop": [{"id": 1, "town": "Leeds"}, None] * 20,
        "extras": pa.array([[("size", "M")], None] * 20, pa.map_(pa.string(), pa.string())),
        "photo": [b"\xff", None] * 20,
        "nothing": pa.nulls(40, pa.string()),
    }
    pq.write_table(pa.table(columns), tmp_path / "r.parquet", row_group_size=7)
    assert pairs(read_reviews([tmp_path / "r.parquet"])) == rows


@pytest.mark.parametrize(("columns", "message"), [(1, "unpacked bytes"), (1000, "used range")])
def test_repeated_ods_cells_count_each_time(tmp_path, columns, message):
    with zipfile.ZipFile(tmp_path / "r.ods", "w") as book:
        book.writestr(
            "content.xml",
            '<table:table><table:table-row table:number-rows-repeated="100000">'
            f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
            f"<text:p>{'soup ' * 6000}</text:p></table:table-cell></table:table-row></table:table>",
        )
    with pytest.raises(InputError, match=message):
        read_reviews([tmp_path / "r.ods"])
