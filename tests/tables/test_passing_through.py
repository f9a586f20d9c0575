"""Values that prediction copies from one format to another."""

import datetime as dt
import subprocess
import sys
import uuid

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reviewclust.errors import InputError
from reviewclust.tables import as_text, read_batches, write_table


def read(path):
    return next(read_batches([path], trained_text=["review"])).table


def copied(folder, values, suffix, **options):
    pq.write_table(
        pa.table({"review": ["good"] * len(values), "v": values}), folder / "in.parquet", **options
    )
    write_table(folder / f"out.{suffix}", read(folder / "in.parquet"))
    return as_text(read(folder / f"out.{suffix}")["v"]).to_pylist()


@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx", "parquet"])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pa.array(pd.array(["2024-01", None], "period[M]")), ["2024-01", ""]),
        (pa.array([3_000_000, 0], pa.date32()), ["10183-09-21", "1970-01-01"]),
        (pa.array([3 * 10**14], pa.timestamp("ms")), ["11476-08-15 05:20:00"]),
        (pa.array([dt.timedelta(hours=1, seconds=3)]), ["1:00:03"]),
        (pa.array([uuid.UUID(int=77).bytes], pa.uuid()), [str(uuid.UUID(int=77))]),
    ],
)
def test_values_are_unchanged(tmp_path, values, expected, suffix):
    assert copied(tmp_path, values, suffix) == expected


@pytest.mark.parametrize(
    ("time", "unit"), [("9999-12-31 00:00:00", "us"), ("2024-01-02 03:04:05.123456789", "ns")]
)
def test_times_as_spark_and_hive_store_them(tmp_path, time, unit):
    values = pa.array([time]).cast(pa.timestamp(unit))
    assert copied(tmp_path, values, "csv", use_deprecated_int96_timestamps=True) == [time]


def test_periods_in_a_process_that_has_not_met_them(tmp_path):
    pd.DataFrame({"review": ["good"], "v": pd.array(["2024Q3"], "period[Q]")}).to_parquet(
        tmp_path / "a.parquet"
    )
    code = (
        "import sys; from reviewclust.tables import read_batches\n"
        "print(next(read_batches(sys.argv[1:], trained_text=['review'])).table['v'][0])"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.parquet"]).strip() == b"2024Q3"


def test_what_cannot_pass_is_refused(tmp_path):
    with pytest.raises(InputError, match="years 1 to 9999"):
        copied(tmp_path, pa.array([[3_000_000]], pa.list_(pa.date32())), "json")
    with pytest.raises(InputError, match="40,000 characters"):
        copied(tmp_path, ["😀" * 20_000], "xlsx")
