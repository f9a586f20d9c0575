"""Error on a held-out fifth of each file, over that of TF-IDF ridge. Lower is better."""

import argparse
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.peer import Peer
from benchmarks.printing import print_table
from reviewclust.arrays import Floats
from reviewclust.cli import friendly_errors
from reviewclust.model.prediction import predict
from reviewclust.selection.options import OURS, TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.tables.reviews import read_reviews
from reviewclust.text.settings import TextSettings, plain_counts
from reviewclust.text.texts import batches
from reviewclust.text.tokens import is_unspaced
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.training.corpus import Hints
from reviewclust.training.run import Run, train
from reviewclust.training.sources import RatedTexts, Source

TEXT_STEPS = {
    "raw counts of words": {},
    "+ damping and length scaling": {"damping": True, "length_scaling": True},
    "+ word pairs": {"pairs": True},
    "+ punctuation": {"punctuation": True},
    "+ negation scope": {"negation": True},
}
COVERAGES = (0.5, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class Split:
    known: RatedTexts
    unknown: RatedTexts

    @classmethod
    def of(cls, path: Path, most_rows: int | None) -> "Split":
        """By a hash of the text, so that repeats stay on one side."""
        reviews = read_reviews([path])
        held = np.array([zlib.crc32(text.encode()) % 5 == 0 for text in reviews.texts.to_pylist()])
        known = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(~held))[:most_rows])
        return cls(
            *(
                RatedTexts(reviews.texts.take(rows), reviews.ratings[rows])
                for rows in (known, np.flatnonzero(held))
            )
        )

    def train(self, text: TextSettings, options: TrainingOptions, hints: Hints | None = None) -> Run:
        return train(InMemory([self.known]), text, options, Source(), hints)

    def error(self, predictions: Floats) -> float:
        return float(np.mean((predictions - self.unknown.ratings[:, 0]) ** 2))

    def method_error(self, run: Run, method: str) -> float:
        model, fit = run.model, run.comparison.results[method].fit
        assert fit is not None
        scores = np.full(len(self.unknown.texts), fit.intercepts[0])
        for terms, weights in (
            (run.comparison.terms, fit.weights[0]),
            (run.comparison.other_terms, fit.other_weights[0]),
        ):
            scores += self.scores(Vectorizer(terms.vocabulary, model.text), weights)
        intensities = model.intensity.intercept + self.scores(model.vectorizer, model.intensity.weights)
        return self.error(fit.surfaces[0](scores, intensities))

    def scores(self, vectorizer: Vectorizer, weights: Floats) -> Floats:
        return np.concatenate(
            [vectorizer.read(batch).features().scores(weights) for batch in batches(self.unknown.texts)]
        )

    def peer_error(self) -> float:
        texts = self.known.texts.to_pylist()
        characters = np.mean([is_unspaced(text[0]) for text in texts]) > 0.5
        peer = Peer.fit(texts, self.known.ratings[:, 0], bool(characters))
        return self.error(peer.predict(self.unknown.texts.to_pylist()))


def measure(split: Split, ingredients: bool) -> dict[str, str]:
    errors = {}
    options = TrainingOptions(
        baselines=("ls",), term_penalties=False, curve=False, intensity=False, priors=False
    )
    text = plain_counts()
    if ingredients:
        for step, switches in TEXT_STEPS.items():
            text = replace(text, **switches)  # type: ignore[arg-type]
            errors[f"LS, {step}"] = split.method_error(split.train(text, options), "ls")
        penalised = split.train(text, replace(options, term_penalties=True))
        errors["LS, + per-term penalties"] = split.method_error(penalised, "ls")
        curved = split.train(text, replace(options, term_penalties=True, curve=True))
        errors["LS, + rating curve"] = split.method_error(curved, "ls")
    run = split.train(TextSettings(), TrainingOptions(baselines=("ls", "lsk")))
    one_score = split.train(TextSettings(), TrainingOptions(baselines=("ls",), intensity=False))
    lexicon = split.train(TextSettings(), TrainingOptions(groups=7, max_terms=1000, baselines=("iht",)))
    errors |= {
        "LS, + priors" if ingredients else "LS, one score": split.method_error(one_score, "ls"),
        "LS, + intensity" if ingredients else "LS": split.method_error(run, "ls"),
        "LSK": split.method_error(run, "lsk"),
        "default, one score": split.method_error(one_score, OURS),
        "default": split.method_error(run, OURS),
        "1,000 terms, own weights (IHT)": split.method_error(lexicon, "iht"),
        "1,000 terms in 7 groups": split.method_error(lexicon, OURS),
    }
    peer = split.peer_error()
    figures = {name: f"{error / peer:.3f}" for name, error in errors.items()}
    figures["default's groups"] = str(len(run.model.tasks[0].levels))
    figures["default's weighted terms"] = f"{run.model.is_weighted.sum():,}"
    figures["default's MSE, cross-validated"] = f"{run.comparison.results[OURS].mse:.4g}"
    figures["default's MSE, held out"] = f"{errors['default']:.4g}"
    truth = split.unknown.ratings
    for coverage in COVERAGES:
        found = predict(run.model, split.unknown.texts, coverage=coverage)
        # A row that gets no rating counts as missed.
        figures[f"coverage of --interval {coverage}"] = (
            f"{np.mean((found.low <= truth) & (truth <= found.high)):.3f}"
        )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, help="train on this many reviews at most")
    parser.add_argument("--ingredients", action="store_true", help="add the model's ingredients one by one")
    arguments = parser.parse_args()
    with friendly_errors():
        columns = [measure(Split.of(path, arguments.rows), arguments.ingredients) for path in arguments.files]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table(__doc__, ["", *(path.stem for path in arguments.files)], rows)
