"""The whole text pipeline as one scikit-learn estimator."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted

from reviewclust.arrays import Floats
from reviewclust.errors import InputError
from reviewclust.model.explanation import Explanation, explain
from reviewclust.model.format import load_model, model_file, save_model
from reviewclust.model.lexicon import groups_table
from reviewclust.model.prediction import Predictions, predict
from reviewclust.model.rating_model import RatingModel
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.text.settings import TextSettings
from reviewclust.text.texts import Texts, as_texts
from reviewclust.training.records import comparison_rows
from reviewclust.training.run import train
from reviewclust.training.sources import RatedTexts, Source, check_one_scale


class ReviewRegressor(RegressorMixin, BaseEstimator):
    """Predict ratings from texts with a handful of shared weights. It tunes itself by cross-validation.

    The parameters are those of `reviewclust train`. After `fit`, `groups_` holds one row per term
    and `comparison_` the cross-validated errors.
    """

    def __init__(
        self,
        n_groups: int | None = None,
        max_terms: int | None = None,
        *,
        stem: str | None = None,
        exclude: Sequence[str] = (),
        pairs: bool = True,
        negation: bool = True,
        punctuation: bool = True,
        damping: bool = True,
        length_scaling: bool = True,
        term_penalties: bool = True,
        curve: bool = True,
        min_reviews: int | None = None,
        baselines: Sequence[str] = (),
        folds: int = 5,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_groups = n_groups
        self.max_terms = max_terms
        self.stem = stem
        self.exclude = exclude
        self.pairs = pairs
        self.negation = negation
        self.punctuation = punctuation
        self.damping = damping
        self.length_scaling = length_scaling
        self.term_penalties = term_penalties
        self.curve = curve
        self.min_reviews = min_reviews
        self.baselines = baselines
        self.folds = folds
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[str], y: Any, fold_by: Iterable[object] | None = None) -> ReviewRegressor:
        """Rows with a blank text or no rating are skipped. Several columns of `y` train one model each."""
        texts = _texts(X)
        try:
            targets = pd.DataFrame(y).astype(float)
        except (ValueError, TypeError) as error:
            raise InputError(f"Ratings must be numbers: {error}") from error
        ratings = targets.to_numpy()
        keys = None if fold_by is None else as_texts("" if pd.isna(key) else str(key) for key in fold_by)
        if len(texts) != len(ratings) or (keys is not None and len(keys) != len(texts)):
            raise InputError(f"There are {len(texts)} texts, but not as many ratings or fold keys.")
        switches = {
            field.name: bool(getattr(self, field.name))
            for field in fields(TextSettings)
            if field.type is bool
        }
        text = TextSettings(**switches, stem=self.stem, exclude=_tuple(self.exclude))
        seed = self.random_state or 0
        options = TrainingOptions(
            groups=self.n_groups,
            max_terms=self.max_terms,
            baselines=_tuple(self.baselines),
            folds=self.folds,
            seed=int(seed.randint(2**31)) if isinstance(seed, np.random.RandomState) else seed,
            jobs=effective_n_jobs(self.n_jobs),
            term_penalties=self.term_penalties,
            curve=self.curve,
            min_reviews=self.min_reviews,
        )
        names = [str(name) for name in targets.columns] if ratings.shape[1] > 1 else ["rating"]
        check_one_scale(names, ratings)
        source = Source(
            task_names=names, rating_columns=names, text_columns=[str(getattr(X, "name", None) or "review")]
        )
        run = train(InMemory([RatedTexts(texts, ratings, keys).usable()]), text, options, source)
        self.model_: RatingModel = run.model
        self.comparison_ = pd.DataFrame(comparison_rows(run))
        return self

    def predict(self, X: Iterable[str], tasks: Iterable[object] | None = None) -> Floats:
        """A blank text gets NaN. `tasks` is for models trained with `--task-by`."""
        return _squeeze(self._predict(X, tasks).ratings)

    def predict_interval(
        self, X: Iterable[str], coverage: float = 0.9, tasks: Iterable[object] | None = None
    ) -> tuple[Floats, Floats]:
        """Lower and upper bounds that hold this share of true ratings."""
        found = self._predict(X, tasks, coverage)
        return _squeeze(found.low), _squeeze(found.high)

    def score(
        self, X: Iterable[str], y: Any, sample_weight: Any = None, tasks: Iterable[object] | None = None
    ) -> float:
        """R² over the rows that have a rating and a prediction, averaged over the ratings if there are several."""
        texts = _texts(X)
        weights = np.ones(len(texts)) if sample_weight is None else np.asarray(sample_weight)
        scores = []
        for true, predicted in zip(
            pd.DataFrame(y).astype(float).to_numpy().T, self._predict(texts, tasks).ratings.T, strict=True
        ):
            used = ~np.isnan(predicted + true)
            scores.append(r2_score(true[used], predicted[used], sample_weight=weights[used]))
        return float(np.mean(scores))

    def explain(self, text: str, task: str | None = None) -> Explanation:
        """Each term's contribution to one text's score."""
        check_is_fitted(self)
        return explain(self.model_, text, self.model_.task(task))

    @property
    def groups_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return groups_table(self.model_).to_pandas()

    def save(self, path: str | PathLike[str]) -> None:
        """Write to a `.json` file, or to `model.json` in a folder."""
        check_is_fitted(self)
        save_model(self.model_, model_file(Path(path)))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> ReviewRegressor:
        """Read what `save` or `reviewclust train` wrote."""
        model = load_model(Path(path))
        options = model.options
        regressor = cls(
            options["groups"],
            options["max_terms"],
            **asdict(model.text),
            term_penalties=options["term_penalties"],
            curve=options["curve"],
            min_reviews=options["min_reviews"],
            folds=options["folds"],
            random_state=options["seed"],
        )
        regressor.model_ = model
        return regressor

    def _predict(
        self, X: Iterable[str], tasks: Iterable[object] | None = None, coverage: float | None = None
    ) -> Predictions:
        check_is_fitted(self)
        texts, names = _texts(X), as_texts(map(str, () if tasks is None else tasks))
        if self.model_.task_column and len(names) != len(texts):
            raise InputError(
                f"This model has a task for each {self.model_.task_column!r}. Give each row's as `tasks`."
            )
        return predict(self.model_, texts, names, coverage)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook, a fitted model shows its groups."""
        if not hasattr(self, "model_"):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _repr_html_(self) -> str:
        from reviewclust.report.notebook import groups_html

        return groups_html(self.model_) if hasattr(self, "model_") else super()._repr_html_()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags


def _texts(X: Any) -> Texts:
    if getattr(X, "ndim", 1) == 2 and X.shape[1] == 1:
        X = np.asarray(X, dtype=object)[:, 0]
    if isinstance(X, str | bytes) or getattr(X, "ndim", 1) != 1:
        raise InputError("Give the texts as a list or a single column, one review each.")
    try:
        return as_texts(X)
    except (pa.ArrowException, TypeError) as error:
        raise InputError(f"The texts must be strings: {error}") from error


def _tuple(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _squeeze(values: Floats) -> Floats:
    return values[:, 0] if values.shape[1] == 1 else values
