import bz2
import datetime as dt
import gzip
import io
import json
import lzma
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlwt

from reviewclust.errors import InputError
from reviewclust.tables import list_files, read_batches
from reviewclust.tables.reviews import read_reviews


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook(sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


JSON_SHAPES = {
    "array": json.dumps,
    "lines": lines,
    "indented objects": lambda records: "\n".join(json.dumps(r, indent=1) for r in records),
    "wrapped": lambda records: json.dumps({"errors": [{"code": 1}] * 99, "result": {"items": records}}),
    "by key": lambda records: json.dumps({f"r{n}": record for n, record in enumerate(records)}),
    "by key, wrapped": lambda records: json.dumps(
        {"summary": {"total": 40}, "reviews": {str(7000 + n): record for n, record in enumerate(records)}}
    ),
    "two lists a product": lambda records: lines(
        {"sku": n, "recent": records[n : n + 5], "older": records[n + 5 : n + 20]} for n in (0, 20)
    ),
    "lists": lambda records: json.dumps({key: [r[key] for r in records] for key in records[0]}),
    "nested": lambda records: lines(
        {
            "review": {"text": r["text"], "rating": {"value": r["stars"]}},
            "reply": {"text": "Thank you so much"},
        }
        for r in records
    ),
    "by product": lambda records: json.dumps(
        [
            {"description": f"A shop {n}", "rating": 4.1 + n / 9, "reviews": records[n : n + 20]}
            for n in (0, 20)
        ]
    ),
    "pages": lambda records: lines({"page": n, "data": records[n : n + 20]} for n in (0, 20)),
    "with replies": lambda records: lines(r | {"comments": [{"text": "I agree"}] * 2} for r in records),
    **{
        f"pandas {orient}": lambda records, orient=orient: pd.DataFrame(records).to_json(orient=orient)
        for orient in ("columns", "index", "split", "table", "values")
    },
}


@pytest.mark.parametrize("shape", JSON_SHAPES)
def test_json_shapes(rows, save, pairs, shape):
    content = JSON_SHAPES[shape]([{"text": text, "stars": rating} for text, rating in rows])
    assert pairs(read_reviews(save(content, "reviews.json"))) == rows


def test_json_keeps_types_and_late_keys(save):
    records = [{"id": 2**70, "text": "cut \ud83d", "tags": ["a"]}, {"id": 1, "text": None, "late": 1.5}]
    (batch,) = read_batches(save(lines(records), "new.jsonl"), trained_text=["text"])
    assert batch.texts.to_pylist() == ["cut ?", ""]
    assert batch.table.select(["id", "late"]).to_pydict() == {"id": [str(2**70), "1"], "late": [None, 1.5]}


def test_bad_json_is_named_by_its_line(save):
    with pytest.raises(InputError, match="line 3"):
        read_reviews(save(lines([{"text": "good", "stars": 5}] * 2) + '{"text": "cut', "reviews.jsonl"))


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, lambda data: zipped({"r.csv": data})]
)
def test_compression_is_found_by_content(rows, as_csv, save, pairs, pack):
    content = pack(as_csv(rows).encode())
    assert pairs(read_reviews(save(content))) == rows
    with pytest.raises(InputError, match="Cannot read"):
        read_reviews(save(content[:-30]))


def test_an_archive_gives_only_its_reviews(rows, as_csv, save, pairs):
    members = {
        "README.txt": "About this export",
        "__MACOSX/._reviews.csv": b"\0\5\26\7",
        "empty.csv": "",
        "ratings.csv": "Name,Rating\nA long film,4\n",
        "reviews.csv": as_csv(rows),
    }
    assert pairs(read_reviews(save(zipped(members), "export.zip"))) == rows


def test_workbook_sheets(rows, save, pairs):
    sheets = {
        "About": [["Exported from the shop on a fine day"]],
        "Summary": [["Rating", "Count"], [5, 8], [4, 8]],
        "March": [
            [None, "Reviews of March"],
            [],
            [None, "Review", "Rating"],
            *([None, *r] for r in rows[:20]),
        ],
        "April": [["rating", "review"], *(row[::-1] for row in rows[20:]), ["Total", 60]],
    }
    reviews = read_reviews(save(workbook(sheets), "reviews.xlsx"))
    assert pairs(reviews) == rows
    assert any("'Summary'" in note and "left out" in note for note in reviews.source.notes)


def test_workbook_cells_keep_their_types(save):
    cells = ["007", 12, 0.1, dt.date(2024, 3, 1), "good"]
    paths = save(workbook({"New": [["a", "b", "c", "d", "review"], cells]}), "new.xlsx")
    (batch,) = read_batches(paths, trained_text=["review"])
    assert list(batch.table.to_pylist()[0].values()) == cells


def test_parquet(rows, save, pairs):
    frame = pd.DataFrame(
        {"review": [{"text": t} for t, _ in rows], "stars": [r for _, r in rows], "shop": "a"}
    )
    content = frame.astype({"stars": "float32", "shop": "category"}).to_parquet()
    reviews = read_reviews(save(content, "reviews.parquet"), keys=["Shop"])
    assert pairs(reviews) == rows
    assert reviews.keys["Shop"].to_pylist() == ["a"] * 40
    with pytest.raises(InputError, match="Parquet"):
        read_reviews(save(content[:-30], "reviews.parquet"))


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b" \n",
        b"[]",
        b"<html><table>",
        bytes(range(256)) * 9,
        b"\xd0\xcf\x11\xe0" * 300,
        b"review,rating",
    ],
)
@pytest.mark.parametrize("name", ["reviews.csv", "reviews.json", "reviews.xlsx"])
def test_what_holds_no_reviews_is_refused(save, content, name):
    with pytest.raises(InputError, match=name):
        read_reviews(save(content, name))


def test_folders(save, tmp_path):
    wanted = ["a/part.parquet", "b.CSV", "c.jsonl.gz"]
    for name in [*wanted, ".b.csv", "~$b.xlsx", "README.md", "notes.txt", "out/groups.csv"]:
        save("", name)
    save('{"format": "reviewclust"}', "out/model.json")
    assert list_files([tmp_path / "c.*"]) == [tmp_path / "c.jsonl.gz"]
    assert list_files([tmp_path, tmp_path / "b.CSV"]) == [tmp_path / name for name in wanted]
    with pytest.raises(InputError, match="does not exist"):
        list_files([tmp_path / "gone.csv"])


def test_files_on_different_scales_are_not_pooled(rows, as_csv, save):
    paths = save(as_csv(rows), "a.csv") + save(as_csv([(t, 2 * r) for t, r in rows]), "b.csv")
    with pytest.raises(InputError, match="`rating_range`"):
        read_reviews(paths)
    assert read_reviews(paths, rating_range=(1, 10)).source.rows_read == 80


@pytest.mark.parametrize("packed", [False, True])
def test_an_export_reads_alike_zipped_or_not(rows, as_csv, save, pairs, texts_to_predict, tmp_path, packed):
    films = "Date,Name,Year,Rating\n" + "".join(
        f"2024-03-01,The long film {n},1999,{n % 5}\n" for n in range(9)
    )
    members = {f"list{n}.csv": films for n in range(20)} | {
        "deleted/reviews.csv": as_csv(rows[:3]),
        "model.json": '{"make": "kettle", "watts": 900, "litres": 2}',
        "reviews.csv": as_csv(rows),
    }
    for name, content in ({"export.zip": zipped(members)} if packed else members).items():
        save(content, name)
    reviews = read_reviews([tmp_path])
    assert pairs(reviews) == rows
    assert sum("was left out" in note for note in reviews.source.notes) == 22
    assert texts_to_predict([tmp_path]) == [text for text, _ in rows]


def test_reviews_under_other_names_are_not_left_out(rows, as_csv, save):
    with pytest.raises(InputError, match=r"b\.csv has no column 'review'"):
        read_reviews(save(as_csv(rows), "a.csv") + save(as_csv(rows, ("heard", "mark")), "b.csv"))


def test_columns_kept_in_folder_names(rows, tmp_path, pairs):
    frame = pd.DataFrame(rows, columns=["review", "rating"]).assign(town=["São Paulo", "a/b"] * 20)
    frame.to_parquet(tmp_path / "shards", partition_cols=["town", "rating"], index=False)
    reviews = read_reviews([tmp_path / "shards"], keys=["town"])
    found = [
        (*pair, town) for pair, town in zip(pairs(reviews), reviews.keys["town"].to_pylist(), strict=True)
    ]
    assert sorted(found) == sorted(frame.itertuples(index=False, name=None))


def test_a_csv_named_json(rows, as_csv, save, pairs, texts_to_predict):
    assert pairs(read_reviews(save(as_csv(rows), "r.json"))) == rows
    with pytest.raises(InputError, match="not valid JSON"):
        texts_to_predict(save('var all = [\n"good"\n]', "r.json"))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"r.csv": data})])
def test_standard_input(rows, as_csv, texts_to_predict, monkeypatch, pack):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(pack(as_csv(rows).encode()))))
    assert texts_to_predict(list_files(["-"])) == [text for text, _ in rows]


def test_workbook_cells_are_as_the_user_sees_them(tmp_path):
    book = openpyxl.Workbook()
    times = [dt.datetime(2024, 3, 1), dt.datetime(2024, 3, 1, 9, 30)]
    for row in [
        [],
        ["shop", "when", "share", "review"],
        ["A", times[0], 0.8, "#N/A"],
        [None, times[1], 0.07, "ok"],
    ]:
        book.active.append([None, *row])
    book.active.merge_cells("B3:B4")
    book.active["D3"].number_format, book.active["D4"].number_format = "0%", "0.0 %"
    book.save(tmp_path / "r.xlsx")
    (batch,) = read_batches([tmp_path / "r.xlsx"], trained_text=["review"])
    expected = {"shop": ["A", "A"], "when": times, "share": ["80%", "7%"], "review": ["#N/A", "ok"]}
    assert batch.table.to_pydict() == expected


def test_xls_percentages(tmp_path, pairs):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Reviews")
    for row, (text, rating) in enumerate([("review", "rating"), ("good soup", 0.8), ("bad soup", 0.25)]):
        sheet.write(row, 0, text)
        sheet.write(row, 1, rating, xlwt.easyxf(num_format_str="0%"))
    book.save(tmp_path / "r.xls")
    assert pairs(read_reviews([tmp_path / "r.xls"])) == [("good soup", 80), ("bad soup", 25)]
