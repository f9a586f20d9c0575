"""A table written in any supported dialect reads back equal or is refused, and never comes back different."""

import csv

import pytest
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from reviewclust.errors import InputError
from reviewclust.tables import input_table, read_batches, write_table
from reviewclust.tables.read import delimited
from reviewclust.tables.reviews import read_reviews

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
PIECES = ["good", "soup", "None", "été", "好", "❤", "4", " ", ",", ", ", ";", "|", '"', "'", "\\", "#", "{"]


def texts(*more):
    return st.lists(st.sampled_from([*PIECES, *more]), max_size=8).map("".join)


def tables(cells):
    rows = st.fixed_dictionaries(
        {"review": cells, "rating": st.sampled_from(["1", "2", "4.5"]), "shop": cells}
    )
    return st.lists(rows, min_size=1, max_size=8)


def read_back(paths):
    return [row for batch in read_batches(paths, trained_text=["review"]) for row in batch.table.to_pylist()]


@seeded
@given(
    table=tables(texts("\t", "\n", "\r\n")),
    header=st.permutations(["review", "rating", "shop"]),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_quoted_tables(as_csv, save, table, header, separator, quoting, line_end, encoding):
    rows = [[row[name] for name in header] for row in table]
    content = as_csv(rows, header, separator, quoting=quoting, lineterminator=line_end)
    assert read_back(save(content.encode(encoding))) == table


@seeded
@given(table=tables(texts()), header=st.permutations(["review", "rating", "shop"]))
def test_unquoted_tsv(save, table, header):
    # A cell wholly in quotes is the same bytes as a quoted cell, so one stray quote tells which is meant.
    table.append({"review": '"best ever', "rating": "5", "shop": "a"})
    lines = [header, *([row[name] for name in header] for row in table)]
    try:
        assert read_back(save("".join("\t".join(line) + "\n" for line in lines))) == table
    except InputError as error:
        assert "a quote is not closed" in str(error)
        reject()


@seeded
@given(cells=st.lists(texts("\t", "\n"), min_size=1, max_size=8), quoting=st.sampled_from([0, csv.QUOTE_ALL]))
def test_one_column(as_csv, save, cells, quoting):
    content = as_csv([[cell] for cell in cells], ["review"], quoting=quoting)
    assert read_back(save(content)) == [{"review": cell} for cell in cells]


@seeded
@given(
    header=st.sampled_from(["review", "review,rating", "review\trating"]),
    lines=st.lists(
        st.one_of(
            st.sampled_from(["good,1\n", '"a,\nb",2\r\n', '"a ""b""",3\n', "\n", '""\n', ",\n", "good\t1\n"]),
            texts("\n", "\r", "\0", "\ufeff", "review,rating\n"),
        ),
        max_size=30,
    ),
    block=st.sampled_from([1, 7, 40, 10_000]),
    part=st.integers(5, 40),
)
def test_arrow_and_the_block_size_change_nothing(save, header, lines, block, part):
    paths = save(header + "\n" + "fine,2\n".replace(",", header[6:7]) * 5 + "".join(lines))

    def outcome(module, name, value):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(module, name, value)
            patch.setattr(delimited, "PART_BYTES", part)
            try:
                return read_back(paths)
            except InputError as error:
                return str(error)

    assert outcome(input_table, "BATCH_BYTES", block) == outcome(
        delimited, "read_plain_rows", lambda *_: None
    )


@pytest.mark.parametrize("part", range(20, 40))
def test_a_quoted_line_end_stays_whole_between_the_parts_of_a_block(as_csv, save, monkeypatch, part):
    monkeypatch.setattr(delimited, "PART_BYTES", part)
    paths = save(as_csv([("good\r\nsoup", 5)] * 30, lineterminator="\n"))
    assert read_back(paths) == [{"review": "good\r\nsoup", "rating": "5"}] * 30


@pytest.mark.parametrize("suffix", ["csv", "tsv.gz", "json", "jsonl", "parquet", "xlsx"])
@settings(seeded, max_examples=30)
@given(cells=st.lists(st.text(max_size=20).map("a{}z".format), min_size=1, max_size=5))
def test_written_tables(tmp_path, suffix, cells):
    write_table(tmp_path / f"out.{suffix}", {"id": range(len(cells)), "review": cells})
    assert [row["review"] for row in read_back([tmp_path / f"out.{suffix}"])] == cells


@seeded
@given(
    content=st.lists(texts("\t", "\n", "\r", "review", "rating", "[", "]", "}", ":", "\0"), max_size=8).map(
        "\n".join
    )
)
def test_any_text_is_read_or_refused(save, content):
    for name in ("any.csv", "any.json"):
        try:
            reviews = read_reviews(save(content, name))
        except InputError as error:
            assert name in str(error)
        else:
            assert reviews.source.rows_read == len(reviews.texts) + sum(reviews.source.rows_skipped.values())
