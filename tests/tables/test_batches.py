import pytest

from reviewclust.errors import InputError
from reviewclust.tables import input_table, read_batches


@pytest.mark.parametrize("header", ["", "review\n", "Review Text\n"])
@pytest.mark.parametrize(
    "texts",
    [
        ["Good food, nice staff", "", "Slow, but fine", "None"],
        ["great", "review", "awful"],
        ["great", "awful"],
        ["good,cheap", "bad,dear", "fine"],
        ["5 stars", "Good, 5 stars", "Bad", "so so"],
        ["Nice; really", "Bad; truly"],
        ["Nice place, no comment", "Good, review", "bad"],
        ['"Best" soup, they said', '"never closed', "fine"],
        ["one review only"],
    ],
)
def test_one_column_keeps_every_line(save, texts_to_predict, header, texts):
    assert texts_to_predict(save(header + "\n".join(texts) + "\n")) == texts


def test_one_column_with_csv_quoting(as_csv, save, texts_to_predict):
    texts = ["good, cheap", "", 'a "fine"\nsoup', "plain", ""]
    assert texts_to_predict(save(as_csv([[text] for text in texts], ["review"]))) == texts


def test_one_column_with_a_doubtful_quote_is_refused(save, texts_to_predict):
    with pytest.raises(InputError, match="line 3"):
        texts_to_predict(save('review\ngood, cheap\n"best ever\nfine\na pizza of 15"\n'))


def test_cells_and_names_stay_as_typed(save):
    (batch,) = read_batches(save(",id,id,Review \n0,007,1.50,\n1,008, x ,N/A\n"), trained_text=["review"])
    assert batch.table.column_names == ["", "id", "id", "Review "]
    assert [c.to_pylist() for c in batch.table.columns] == [
        ["0", "1"],
        ["007", "008"],
        ["1.50", " x "],
        ["", "N/A"],
    ]
    assert (batch.texts.to_pylist(), batch.text_columns) == (["", "N/A"], ["Review"])


@pytest.mark.parametrize(
    "content",
    [
        "sku,mielipide\nA1,good soup\nB2,bad bread\n",
        "name;comment\nsoup of the day;good soup\nrye;bad bread\n",
        ",review\n0,good soup\n1,bad bread\n",
        "Title,\n\nshop,review\nA,good soup\nB,bad bread\n",
        "1\tgood soup\n2\tbad bread\n",
        "review,\ngood soup,\nbad bread,\n",
        "review,rating\ngood soup,\nbad bread,\n",
        "Reviews of March\n\nreview\ngood soup\nbad bread\n",
    ],
)
def test_the_text_is_found_again(save, texts_to_predict, content):
    assert texts_to_predict(save(content)) == ["good soup", "bad bread"]


def test_no_header_loses_no_row(save, texts_to_predict):
    paths = save("A1,very good soup\nB2,very bad bread\n")
    for trained in ("column 1", "column 2", "review"):
        assert texts_to_predict(paths, [trained]) == ["very good soup", "very bad bread"]


def test_the_trained_name_or_the_option_decides(save, texts_to_predict):
    paths = save("pros,cons\ngood soup here,bad bread here\n")
    assert texts_to_predict(paths, ["Cons"]) == ["bad bread here"]
    assert texts_to_predict(paths, text=["cons", "pros"]) == ["bad bread here\u2029good soup here"]
    with pytest.raises(InputError, match="`text`"):
        texts_to_predict(paths, ["title", "pros"])


def test_files_with_different_columns_share_one_schema(save):
    paths = save("id,review\n007,good\n") + save('{"review": "bad", "id": 8, "shop": "a"}', "more.jsonl")
    one, other = (batch.table for batch in read_batches(paths, trained_text=["review"]))
    assert one.schema == other.schema
    assert one.to_pylist() + other.to_pylist() == [
        {"id": "007", "review": "good", "shop": None},
        {"id": "8", "review": "bad", "shop": "a"},
    ]


def test_a_header_alone_gives_an_empty_batch(save):
    (batch,) = read_batches(save("id,review\n"), trained_text=["review"])
    assert (batch.table.column_names, len(batch.texts)) == (["id", "review"], 0)


def test_long_files_come_in_order_in_batches(rows, as_csv, save, monkeypatch):
    monkeypatch.setattr(input_table, "BATCH_BYTES", 120)
    batches = list(read_batches(save(as_csv(rows)), trained_text=["review"], keys=["Rating"]))
    assert len(batches) > 5
    assert [key for b in batches for key in b.keys["Rating"].to_pylist()] == [str(r) for _, r in rows]
