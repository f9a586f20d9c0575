"""Reproduce the tables of Roulet, Fogel, d'Aspremont and Bach, with the published figures in brackets."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks.printing import print_table
from reviewclust.cli import friendly_errors
from reviewclust.optim.data.design import Design
from reviewclust.optim.default.solver import solve_auto
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Clustered
from reviewclust.optim.solvers.oscar import solve_oscar, vanishing_strength
from reviewclust.optim.solvers.published import PUBLISHED, solve_published
from reviewclust.optim.solvers.ridge import solve_ridge
from reviewclust.selection.options import OURS, PUBLISHED_BASELINES, TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.tables.reviews import read_reviews
from reviewclust.text.settings import plain_counts
from reviewclust.training.run import train
from reviewclust.training.sources import KeyColumns, prepare

FEATURES, GROUPS, LARGEST_LEVEL = 100, 5, 17
SAMPLE_SIZES, NOISES = (50, 75, 100, 125, 150), (0.05, 0.1, 0.5, 1.0)
OSCAR_STRENGTHS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-5)
BY_SAMPLE_SIZE = {
    "oracle": (0.16, 0.14, 0.10, 0.10, 0.09),
    "ls": (61.94, 51.94, 21.41, 1.02, 0.70),
    "lsk": (62.93, 57.78, 10.18, 0.31, 0.19),
    "pg": (63.31, 52.72, 5.52, 0.14, 0.09),
    "cg": (61.81, 52.59, 17.24, 1.20, 1.05),
    "cgpg": (62.29, 50.15, 0.64, 0.15, 0.17),
    "oscar": (61.54, 52.87, 11.32, 1.25, 0.71),
}
BY_NOISE = {
    "oracle": (0.86, 1.72, 8.62, 17.19),
    "ls": (7.04, 14.05, 70.39, 140.41),
    "lsk": (1.44, 2.88, 19.10, 48.09),
    "pg": (0.87, 1.74, 9.11, 26.23),
    "cg": (23.91, 122.31, 105.45, 155.98),
    "cgpg": (1.52, 140.83, 17.34, 24.80),
    "oscar": (14.43, 18.89, 71.00, 140.33),
}
ON_FILMS = {"ls": 1.51, "lsk": 1.53, "pg": 1.52, "cg": 1.58, "cgpg": 1.49, "oscar": 1.47}
FILM_WORDS = 5623


def draw_errors(n_samples: int, noise: float, seed: int) -> dict[str, list[float]]:
    """Each method's ‖w* − ŵ‖ on one draw; OSCAR has one for each strength."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(FEATURES) % GROUPS)
    truth = rng.uniform(-LARGEST_LEVEL, LARGEST_LEVEL, GROUPS)[labels]
    X = rng.standard_normal((n_samples, FEATURES))
    design = Design.of(X, X @ truth + noise * rng.standard_normal(n_samples), fit_intercept=False)
    # Noise variance over weight variance: the best penalty for ridge, shared by every method.
    loss = RidgeLoss(design, noise**2 / (LARGEST_LEVEL**2 / 3))
    ridge = solve_ridge(loss)
    fits = {name: [solve_published(name, loss, Clustered(GROUPS), ridge).weights] for name in PUBLISHED}
    fits |= {"ls": [ridge], "oracle": [RidgeLoss(design, 0).refit(labels, GROUPS).weights], "oscar": []}
    fits[OURS] = [solve_auto(loss, Clustered(GROUPS), 0, ridge).weights]
    top, weights = vanishing_strength(loss, 0, 1), None
    for strength in OSCAR_STRENGTHS:
        weights = solve_oscar(loss, 0, strength * top, weights, tolerance=1e-4).weights
        fits["oscar"].append(weights)
    return {name: [float(np.linalg.norm(each - truth)) for each in found] for name, found in fits.items()}


def mean_errors(n_samples: int, noise: float, draws: int, jobs: int) -> dict[str, float]:
    """OSCAR gets the strength that is best in hindsight, which flatters it."""
    with threadpool_limits(1):  # on matrices this small, more threads only wait for each other
        errors = Parallel(jobs)(delayed(draw_errors)(n_samples, noise, seed) for seed in range(draws))
    return {name: float(np.mean([draw[name] for draw in errors], axis=0).min()) for name in errors[0]}


def print_synthetic(draws: int, jobs: int) -> None:
    by_size, by_noise = [(size, 0.5) for size in SAMPLE_SIZES], [(150, noise) for noise in NOISES]
    cells = {cell: mean_errors(*cell, draws, jobs) for cell in dict.fromkeys(by_size + by_noise)}

    def rows(columns: Sequence[tuple[int, float]], published: dict, factor: int) -> list[list[str]]:
        return [
            [_label(name)]
            + [
                f"{factor * cells[cell][name]:.2f}"
                + (f" ({published[name][place]:.2f})" if name in published else "")
                for place, cell in enumerate(columns)
            ]
            for name in (*published, OURS)
        ]

    print_table(
        f"Error at σ = 0.5, mean of {draws} draws", ["n", *SAMPLE_SIZES], rows(by_size, BY_SAMPLE_SIZE, 1)
    )
    print_table(
        f"100 × error at n = 150, mean of {draws} draws", ["σ", *NOISES], rows(by_noise, BY_NOISE, 100)
    )


def print_films(path: Path, jobs: int) -> None:
    parts, source = prepare(InMemory([read_reviews([path])]), [], KeyColumns())
    options = TrainingOptions(
        baselines=PUBLISHED_BASELINES,
        jobs=jobs,
        term_penalties=False,
        priors=False,
        neutral_terms=False,
        curve=False,
        max_vocabulary=FILM_WORDS,
    )
    results = train(parts, plain_counts(), options, source).comparison.results
    rows = [
        [
            _label(name),
            f"{100 * result.mse:.2f} ± {100 * result.mse_std:.2f}",
            ON_FILMS.get(name, ""),
            result.fit.setting.groups or "",
        ]
        for name in (*ON_FILMS, OURS)
        if (result := results[name]).fit
    ]
    print_table(
        f"100 × MSE, raw counts of {FILM_WORDS:,} words, 5 folds", ["method", "here", "published", "Q"], rows
    )


def _label(name: str) -> str:
    return {OURS: "default solver", "oracle": "Oracle"}.get(name, name.upper())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("films", nargs="?", type=Path, help="the CSV that scripts/fetch_movies.py writes")
    parser.add_argument("--draws", type=int, default=50, help="for each synthetic cell; 0 skips those tables")
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    with friendly_errors():
        if arguments.films:
            print_films(arguments.films, arguments.jobs)
        if arguments.draws > 0:
            print_synthetic(arguments.draws, arguments.jobs)
