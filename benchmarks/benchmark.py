"""Time reviewclust against its peers, in turn and in one run. Needs the `dev` extra."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.peer import Peer
from benchmarks.printing import print_table
from reviewclust.arrays import Ints
from reviewclust.cli import friendly_errors
from reviewclust.errors import InputError
from reviewclust.optim.data.design import Design
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.kmeans import kmeans_1d
from reviewclust.optim.solvers.oscar import solve_oscar, vanishing_strength
from reviewclust.regressor import ReviewRegressor
from reviewclust.tables import write_table
from reviewclust.tables.reviews import Reviews, read_reviews

PARTS = ("train", "predict", "baselines", "error", "one", "kmeans", "oscar", "compile")
PEERS = {"ridge": "benchmarks.peer", "vowpal": "benchmarks.vowpal"}
ROOT = Path(__file__).parent.parent
Job = Callable[[], object]


def run_module(*arguments: object, **environment: str) -> str:
    """Run Python on a module, and return the peak memory of all its processes together."""
    command = [sys.executable, "-m", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | environment, cwd=ROOT)
    peak, status = 0, None
    while status is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
            )
        with suppress(psutil.TimeoutExpired):
            status = process.wait(0.05)
    if status:
        raise InputError(f"This command failed: {' '.join(command)}")
    return f"{peak / 1e9:.2f} GB"


def race(name: str, ours: Job, peer: Job, repeats: int) -> list[str]:
    def timed(job: Job) -> tuple[float, str]:
        start, note = time.perf_counter(), job()
        return time.perf_counter() - start, f", {note}" if isinstance(note, str) else ""

    pairs = [(timed(ours), timed(peer)) for _ in range(repeats)]
    cells = [
        f"{statistics.median(seconds for seconds, _ in side):.3g} s{side[-1][1]}"
        for side in zip(*pairs, strict=True)
    ]
    return [name, *cells, f"{statistics.median(mine[0] / theirs[0] for mine, theirs in pairs):.2f}"]


def held_out_errors(reviews: Reviews, shuffled: Ints, peer: str, folder: Path) -> list[str]:
    """Both learn from four fifths of the rows, in an order that suits an online learner."""
    known, new, ours, theirs, out = (
        folder / name for name in ("known.csv", "new.csv", "ours", "theirs", "out.csv")
    )
    for path, rows in zip((new, known), np.split(shuffled, [len(shuffled) // 5]), strict=True):
        write_table(path, {"review": reviews.texts.take(rows), "rating": reviews.ratings[rows, 0]})

    def error() -> float:
        table = pd.read_csv(out)
        return float(
            np.mean((table["predicted_rating"].fillna(reviews.ratings.mean()) - table["rating"]) ** 2)
        )

    run_module("reviewclust", "train", known, "--out", ours, "--no-baselines")
    run_module("reviewclust", "predict", ours, new, "--out", out)
    our_error = error()
    run_module(peer, "train", known, theirs)
    run_module(peer, "predict", theirs, new, out)
    their_error = error()
    figures = f"{our_error:.4g}", f"{their_error:.4g}", f"{our_error / their_error:.2f}"
    return ["mean squared error on a held-out fifth", *figures]


def single_review_jobs(reviews: Reviews) -> tuple[Job, Job]:
    """Neither model has seen the texts that it is asked about, and none comes again until all have come."""
    texts, ratings = reviews.texts[:5000].to_pylist(), reviews.ratings[:5000, 0]
    half = len(texts) // 2

    def job(model: ReviewRegressor | Peer) -> Job:
        new = cycle(texts[half:])
        return lambda: [model.predict([text]) for text in islice(new, 200)]

    return job(ReviewRegressor().fit(texts[:half], ratings[:half])), job(
        Peer.fit(texts[:half], ratings[:half])
    )


def oscar_jobs(reviews: Reviews) -> tuple[Job, Job]:
    """Ours must reach the objective that `sortedl1` reaches at its default tolerance."""
    from sortedl1 import Slope

    X = sparse.csc_array(
        TfidfVectorizer(ngram_range=(1, 2), min_df=3, sublinear_tf=True).fit_transform(
            reviews.texts.to_pylist()
        )
    )
    y, (n, d) = reviews.ratings[:, 0], X.shape
    loss = RidgeLoss(Design.of(X, y), 0)
    l1 = 0.03 * vanishing_strength(loss, 1, 1 / d)
    rates = l1 + l1 / d * np.arange(d)[::-1]
    slope = Slope(lam=rates / (2 * n), alpha=1.0)
    weights = np.ravel(slope.fit(X, y).coef_)
    goal = loss.value(weights) + rates @ np.sort(np.abs(weights))[::-1]
    tolerance = next(
        (
            10.0**-k
            for k in range(2, 10)
            if solve_oscar(loss, l1, l1 / d, tolerance=10.0**-k).objective <= goal
        ),
        1e-10,
    )
    return lambda: solve_oscar(RidgeLoss(Design.of(X, y), 0), l1, l1 / d, tolerance=tolerance), partial(
        slope.fit, X, y
    )


def measure(
    reviews: Reviews, rows: int | None, parts: list[str], repeats: int, peer_name: str, folder: Path
) -> Iterator[list[str]]:
    source, small, model, peer, out = (
        folder / name for name in ("in.csv", "small.csv", "model", "peer", "out.csv")
    )
    order = np.random.default_rng(0).permutation(len(reviews.texts))
    for path, kept in ((source, np.sort(order[:rows])), (small, order[:500])):
        write_table(path, {"review": reviews.texts.take(kept), "rating": reviews.ratings[kept, 0]})
    ours, theirs = partial(run_module, "reviewclust"), partial(run_module, PEERS[peer_name])
    warm_up = partial(ours, "train", small, "--out", model)
    warm_up()
    train, peer_train = partial(ours, "train", source, "--out", model), partial(theirs, "train", source, peer)
    if "train" in parts or "predict" in parts:
        yield race("train, `--no-baselines`", partial(train, "--no-baselines"), peer_train, repeats)
    if "predict" in parts:
        predict = partial(ours, "predict", model, source, "--out", out)
        peer_predict = partial(theirs, "predict", peer, source, out)
        yield race("predict", predict, peer_predict, repeats)
        yield race("predict, `--complaints`", partial(predict, "--complaints"), peer_predict, repeats)
    if "baselines" in parts:
        yield race("train with LS, LSK and OSCAR", train, peer_train, repeats)
    if "error" in parts:
        yield held_out_errors(reviews, order[:rows], PEERS[peer_name], folder)
    if "one" in parts:
        yield race("200 single reviews from Python", *single_review_jobs(reviews), repeats)
    if "kmeans" in parts:
        from ckmeans import ckmeans

        values = np.random.default_rng(0).standard_normal(100_000)
        kmeans_1d(values, 15)
        yield race(
            "1-D k-means, against `ckmeans`", partial(kmeans_1d, values, 15), partial(ckmeans, values, 15), 9
        )
    if "oscar" in parts:
        yield race("OSCAR, against `sortedl1`", *oscar_jobs(reviews), repeats)
    if "compile" in parts:
        yield race(
            "first run on 500 reviews, against the second",
            partial(warm_up, NUMBA_CACHE_DIR=str(folder / "cache")),
            warm_up,
            1,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, help="use a sample of this many reviews")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--peer", choices=PEERS, default="ridge", help="for train and predict")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with friendly_errors(), tempfile.TemporaryDirectory() as folder:
        reviews = read_reviews(arguments.files)
        rows = measure(
            reviews, arguments.rows, arguments.only, arguments.repeats, arguments.peer, Path(folder)
        )
        print_table(
            f"{len(reviews.texts[: arguments.rows]):,} reviews", ["work", "ours", "peer", "ratio"], rows
        )
