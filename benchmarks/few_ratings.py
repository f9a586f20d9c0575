"""Held-out error against the number of rated reviews, for reviewclust and TF-IDF ridge."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.accuracy import Split
from benchmarks.printing import print_table
from reviewclust.cli import friendly_errors
from reviewclust.model.prediction import predict
from reviewclust.priors.lexicons import UserPrior
from reviewclust.selection.options import TrainingOptions
from reviewclust.text.settings import TextSettings
from reviewclust.training.corpus import Hints
from reviewclust.training.sources import RatedTexts

UNRATED = 5000
PEER = "TF-IDF and ridge"
COLOURS = ("#555555", "#e69f00", "#0072b2", "#009e73", "#cc79a7")

Errors = dict[str, list[float]]  # by method, then by size


def measure(whole: Split, size: int, draw: int, earlier: UserPrior | None) -> dict[str, float]:
    """Squared errors. A review that gets no rating counts as a guess of the mean."""
    order = np.random.default_rng(draw).permutation(len(whole.known.texts))
    rated, unrated = order[:size], whole.known.texts.take(order[size : size + UNRATED])
    split = Split(RatedTexts(whole.known.texts.take(rated), whole.known.ratings[rated]), whole.unknown)

    def error(hints: Hints, priors: bool = True) -> float:
        model = split.train(TextSettings(), TrainingOptions(baselines=(), priors=priors), hints).model
        predicted = predict(model, split.unknown.texts).ratings[:, 0]
        return split.error(np.nan_to_num(predicted, nan=model.tasks[0].rating_mean))

    errors = {
        PEER: split.peer_error(),
        "--no-priors": error(Hints(), priors=False),
        "default": error(Hints()),
        "--unrated": error(Hints([unrated])),
    }
    return errors | ({"--prior": error(Hints(earlier=earlier))} if earlier else {})


def plot(curves: dict[str, Errors], sizes: list[int], out: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(3.4 * len(curves), 3.6), layout="constrained")
    for axes, (corpus, errors) in zip(
        figure.subplots(1, len(curves), squeeze=False)[0], curves.items(), strict=True
    ):
        for (method, values), colour, marker in zip(errors.items(), COLOURS, "s^oDv", strict=False):
            axes.plot(sizes, values, color=colour, marker=marker, markersize=4, label=method)
        axes.set(title=corpus, xscale="log", xlabel="Rated reviews", ylabel="Mean squared error")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(out, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 300, 1000, 3000])
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--prior", type=Path, help="also start from this model")
    parser.add_argument("--plot", type=Path, help="draw the errors into this file; needs matplotlib")
    arguments = parser.parse_args()
    curves: dict[str, Errors] = {}
    with friendly_errors():
        earlier = UserPrior.read(arguments.prior) if arguments.prior else None
        for path in arguments.files:
            whole, errors = Split.of(path, None), curves.setdefault(path.stem, {})
            for size in arguments.sizes:
                draws = [measure(whole, size, draw, earlier) for draw in range(arguments.draws)]
                for method in draws[0]:
                    errors.setdefault(method, []).append(float(np.mean([each[method] for each in draws])))
    rows = [
        [corpus, method, *(f"{ours / theirs:.3f}" for ours, theirs in zip(values, errors[PEER], strict=True))]
        for corpus, errors in curves.items()
        for method, values in errors.items()
        if method != PEER
    ]
    print_table(f"Error over that of {PEER}, by rated reviews", ["", "", *map(str, arguments.sizes)], rows)
    if arguments.plot:
        plot(curves, arguments.sizes, arguments.plot)
