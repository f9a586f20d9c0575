"""The fastest peer: Vowpal Wabbit on hashed words and pairs, in five passes, without cross-validation.

python -m benchmarks.vowpal train REVIEWS.csv MODEL
python -m benchmarks.vowpal predict MODEL REVIEWS.csv OUT.csv
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv
from vowpalwabbit import Workspace


def fit(texts: pa.ChunkedArray, ratings: pa.Array, model: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--ngram", "2", "-b", "22", "--passes", "5"]
        options += ["--cache_file", f"{folder}/cache", "-f", str(model)]
        _run(pc.binary_join_element_wise(ratings.cast(pa.string()), _words(texts), " | "), options, folder)


def predict(model: Path, texts: pa.ChunkedArray) -> NDArray[np.float64]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["-t", "-i", str(model), "-p", f"{folder}/predictions"]
        _run(pc.binary_join_element_wise("", _words(texts), "| "), options, folder)
        return np.array(Path(folder, "predictions").read_text().split(), float)


def _words(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(pc.utf8_lower(texts.cast(pa.string())), r"[^\pL\pN']+", " ")


def _run(examples: pa.ChunkedArray, options: list[str], folder: str) -> None:
    Path(folder, "examples").write_text("\n".join([*examples.to_pylist(), ""]), encoding="utf-8")
    Workspace(arg_list=["-d", f"{folder}/examples", "--quiet", *options]).finish()


if __name__ == "__main__":
    command, *paths = sys.argv[1:]
    table = csv.read_csv(paths[command == "predict"], parse_options=csv.ParseOptions(newlines_in_values=True))
    if command == "train":
        fit(table["review"], table["rating"], Path(paths[1]))
    else:
        predicted = pa.array(predict(Path(paths[0]), table["review"]))
        csv.write_csv(table.append_column("predicted_rating", predicted), paths[2])
