"""Cross-validated error of clustered tasks, separate ridges and one pooled ridge, by reviews a task."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.printing import print_table
from reviewclust.cli import friendly_errors
from reviewclust.selection.options import OURS, TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.tables.reviews import Reviews, read_reviews
from reviewclust.text.settings import TextSettings
from reviewclust.training.run import train
from reviewclust.training.sources import RatedTexts, Source

METHODS = {OURS: "clustered", "ls": "separate", "pooled": "pooled", "mean": "mean"}


def measure(reviews: Reviews, size: int) -> Sequence[object]:
    """Each task draws its own reviews, as when few reviewers rate every aspect."""
    rng = np.random.default_rng(0)
    ratings = np.full_like(reviews.ratings, np.nan)
    for task, column in enumerate(reviews.ratings.T):
        rows = rng.permutation(np.flatnonzero(~np.isnan(column)))[:size]
        ratings[rows, task] = column[rows]
    kept = ~np.isnan(ratings).all(axis=1)
    part = RatedTexts(reviews.texts.filter(kept), ratings[kept])
    run = train(
        InMemory([part]),
        TextSettings(),
        TrainingOptions(baselines=("ls",)),
        Source(reviews.source.rating_columns),
    )
    clusters: dict[int, list[str]] = {}
    for each in run.model.tasks:
        clusters.setdefault(each.cluster, []).append(each.name)
    errors = [f"{run.comparison.results[name].mse:.3f}" for name in METHODS]
    return [size, *errors, "; ".join(", ".join(names) for names in clusters.values())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("ratings", nargs="+", metavar="COL")
    parser.add_argument("--sizes", nargs="+", type=int, default=[200, 500, 2000])
    arguments = parser.parse_args()
    with friendly_errors():
        reviews = read_reviews([arguments.file], rating=arguments.ratings)
        rows = (measure(reviews, size) for size in arguments.sizes)
        print_table(__doc__, ["reviews a task", *METHODS.values(), "clusters"], rows)
