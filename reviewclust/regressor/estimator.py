"""`ReviewRegressor`: training, prediction and findings behind scikit-learn's interface."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import to_arrow
from reviewclust.errors import InputError
from reviewclust.insights.segments.records import COMPLAINT, THEME, segments_table
from reviewclust.jobs.new_ratings import parse_as_trained
from reviewclust.jobs.predict import complaint_columns, theme_columns
from reviewclust.model.explanation import Explanation, explain
from reviewclust.model.findings import Findings
from reviewclust.model.format import load_model, model_file, save_model
from reviewclust.model.intervals import check_coverage
from reviewclust.model.lexicon import groups_table, synonyms_table
from reviewclust.model.prediction import Predictions, predict
from reviewclust.model.rating_model import Intensity, RatingModel, Task
from reviewclust.model.topic_tables import complaints_table, themes_table
from reviewclust.regressor import inputs
from reviewclust.regressor.inputs import Frame, as_keys, as_reviews, check_lengths
from reviewclust.selection.partitions import InMemory
from reviewclust.tables import has_text
from reviewclust.tables.infer.ratings import parse_ratings
from reviewclust.tables.infer.scale_checks import check_one_scale
from reviewclust.text.notices import Notices
from reviewclust.text.texts import Texts, batches
from reviewclust.training.choices import MODEL_SWITCHES, as_tuple, settings_from
from reviewclust.training.corpus import Hints
from reviewclust.training.records import comparison_rows
from reviewclust.training.run import train
from reviewclust.training.sources import RatedTexts, Source

FilePath = str | PathLike[str]


class ReviewRegressor(RegressorMixin, TransformerMixin, BaseEstimator):
    """Predict ratings from texts with a handful of shared weights. It tunes itself by cross-validation.

    The parameters are those of `reviewclust train`. X is a column of texts, or a frame with one or more
    of them; `text`, `task_by` and `by` name its columns. After `fit`, `synonyms_`, `themes_`, `complaints_`,
    `segments_`, `complaint_segments_`, `groups_` and `comparison_` hold the tables that the command writes.
    """

    model_: RatingModel
    findings_: Findings

    def __init__(
        self,
        n_groups: int | None = None,
        max_terms: int | None = None,
        *,
        text: str | Sequence[str] = (),
        rating_range: tuple[float, float] | None = None,
        rating_order: Sequence[str] = (),
        task_by: str | None = None,
        task_clusters: int | None = None,
        themes: FilePath | Mapping[str, Sequence[str]] | None = None,
        by: str | Sequence[str] = (),
        prior: FilePath | ReviewRegressor | None = None,
        stem: str | None = None,
        exclude: Sequence[str] | PathLike[str] = (),
        pairs: bool = True,
        negation: bool = True,
        punctuation: bool = True,
        damping: bool = True,
        length_scaling: bool = True,
        term_penalties: bool = True,
        curve: bool = True,
        intensity: bool = True,
        by_column: bool = True,
        priors: bool = True,
        neutral_terms: bool = True,
        plain: bool = False,
        min_reviews: int | None = None,
        baselines: Sequence[str] = (),
        folds: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_groups = n_groups
        self.max_terms = max_terms
        self.text = text
        self.rating_range = rating_range
        self.rating_order = rating_order
        self.task_by = task_by
        self.task_clusters = task_clusters
        self.themes = themes
        self.by = by
        self.prior = prior
        self.stem = stem
        self.exclude = exclude
        self.pairs = pairs
        self.negation = negation
        self.punctuation = punctuation
        self.damping = damping
        self.length_scaling = length_scaling
        self.term_penalties = term_penalties
        self.curve = curve
        self.intensity = intensity
        self.by_column = by_column
        self.priors = priors
        self.neutral_terms = neutral_terms
        self.plain = plain
        self.min_reviews = min_reviews
        self.baselines = baselines
        self.folds = folds
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        fold_by: Any = None,
        tasks: Any = None,
        unrated: Any = None,
    ) -> ReviewRegressor:
        """Rows with a blank text are skipped, and those with no rating join the `unrated` texts.

        Several columns of `y` train one model each. `fold_by` has a value for each row, or names a column of
        X. `tasks` gives each row's task, in place of a `task_by` column.
        """
        seed = self.random_state or 0
        as_for_training = {
            "groups": self.n_groups,
            "seed": int(seed.randint(2**31)) if isinstance(seed, np.random.RandomState) else seed,
            "jobs": inputs.count_jobs(self.n_jobs),
            "exclude": inputs.read_banned(self.exclude),
        }
        text, options = settings_from(self.get_params(deep=False) | as_for_training)
        frame = Frame(X)
        part, source = self._rated_texts(frame, y, sample_weight, fold_by, tasks)
        extra = [] if unrated is None else [Frame(unrated).texts_like(source.text_columns)]
        extra = [texts.filter(to_arrow(has_text(texts))) for texts in extra]
        hints = Hints(extra, inputs.read_prior(self.prior), inputs.read_themes(self.themes))
        run = train(InMemory([part]), text, options, source, hints)
        self.model_, self.findings_ = run.model, run.findings
        self.comparison_ = pd.DataFrame(comparison_rows(run))
        self.segments_ = segments_table(run.model, run.breakdowns, THEME).to_pandas()
        self.complaint_segments_ = segments_table(run.model, run.breakdowns, COMPLAINT).to_pandas()
        self._remember_columns(list(frame.columns))
        return self

    def _rated_texts(
        self, frame: Frame, y: Any, sample_weight: Any, fold_by: Any, tasks: Any
    ) -> tuple[RatedTexts, Source]:
        by, fold_column = as_tuple(self.by), fold_by if isinstance(fold_by, str) else None
        others = self.task_by, fold_column, *by
        names = as_tuple(self.text) or [name for name in frame.columns if name not in others]
        texts = Notices.listed().drop(frame.texts(names))
        if fold_column:
            fold_by = frame.column(fold_column, "fold_by")
        if self.task_by and tasks is None:
            tasks = frame.column(self.task_by, "task_by")
        fold_keys, task_keys = (None if keys is None else as_keys(keys) for keys in (fold_by, tasks))
        weights = None if sample_weight is None else inputs.as_weights(sample_weight)
        ratings = inputs.read_ratings(y, parse_ratings, self.rating_range, self.rating_order)
        by_row = {"ratings": ratings.values, "weights": weights, "fold keys": fold_keys, "tasks": task_keys}
        check_lengths(len(texts), by_row)
        if not self.rating_range:
            check_one_scale(ratings.names, ratings.values)

        values, task_names = ratings.values, ratings.names if len(ratings.names) > 1 else ["rating"]
        if task_keys is not None:
            values, task_names = inputs.split_among_tasks(values, task_keys, texts)
        source = Source(
            task_names=task_names,
            text_columns=frame.names_of(names, "review"),
            rating_columns=ratings.names,
            task_column=None if task_keys is None else str(self.task_by or "task"),
            fold_column=None if fold_keys is None else fold_column or "fold_by",
            segment_columns=by,
            rating_words=ratings.words,
            scale=ratings.scale,
        )
        segments = {name: as_keys(frame.column(name, "by")) for name in by}
        return RatedTexts(texts, values, fold_keys, weights, segments).usable(), source

    def _remember_columns(self, names: list[Any]) -> None:
        for attribute in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(attribute, None)
        if names:
            self.n_features_in_ = len(names)
        if names and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)

    def predict(self, X: Any, tasks: Any = None) -> Floats:
        """A row that the model cannot rate gets the average rating; `can_rate` says which those are.

        A `task_by` model needs that column in X, or each row's task as `tasks`.
        """
        return _squeeze(self._ratings(self._predict(X, tasks)))

    def can_rate(self, X: Any, tasks: Any = None) -> Bools:
        """By row: false if its text is blank, or has too few words that the model knows, or its task is unknown."""
        return ~np.isnan(self._predict(X, tasks).ratings[:, 0])

    def predict_interval(self, X: Any, coverage: float = 0.9, tasks: Any = None) -> tuple[Floats, Floats]:
        """Lower and upper bounds that hold this share of true ratings."""
        check_coverage(coverage)
        found = self._predict(X, tasks, coverage=coverage)
        low, high = _widest_bounds(self.model_, found.tasks, coverage)
        declined = np.isnan(found.ratings)
        return _squeeze(np.where(declined, low, found.low)), _squeeze(np.where(declined, high, found.high))

    def predict_themes(self, X: Any, tasks: Any = None) -> pd.DataFrame:
        """The rating points that each theme adds to each row; 0 where the model cannot rate it."""
        model, themes = self._fitted_model(), self.findings_.themes
        found = self._predict(X, tasks, themes=themes)
        found = replace(found, themes=np.nan_to_num(found.themes))
        return _frame_like(X, theme_columns(model, themes, found), len(found.ratings))

    def predict_complaints(self, X: Any, tasks: Any = None) -> pd.DataFrame:
        """Each row's complaints, joined by "; " from the costliest, and a passage that makes the first."""
        model, found = self._fitted_model(), self._predict(X, tasks, complaints=self.findings_)
        columns = complaint_columns(model, found)
        texts = {name: [each or "" for each in cells] for name, cells in columns.items()}
        return _frame_like(X, texts, len(found.ratings))

    def score(self, X: Any, y: Any, sample_weight: Any = None, tasks: Any = None) -> float:
        """The R² of `predict` over the rows that have a rating, averaged over the ratings if there are several."""
        predicted = self._ratings(self._predict(X, tasks))
        parse = partial(parse_as_trained, self.model_)
        ratings = inputs.read_ratings(y, parse, self.rating_range, self.rating_order).values
        weights = np.ones(len(predicted)) if sample_weight is None else inputs.as_weights(sample_weight)
        check_lengths(len(predicted), {"ratings": ratings, "weights": weights})
        if ratings.shape != predicted.shape:
            raise InputError(f"y needs as many columns as the model predicts: {predicted.shape[1]}.")
        if np.isnan(ratings).all(axis=0).any():
            raise InputError("y has a column without any rating, so there is nothing to score.")
        scores = [
            r2_score(true[rated], own[rated], sample_weight=weights[rated])
            for true, own, rated in zip(ratings.T, predicted.T, ~np.isnan(ratings.T), strict=True)
        ]
        return float(np.mean(scores))

    def transform(self, X: Any) -> Floats:
        """For each group that has a weight, the sum of its terms' values in each text.

        A text's score is the intercept, plus these sums times the groups' weights. The intensity score's
        groups come last, and make it up in the same way.
        """
        model, parts = self._fitted_model(), []
        for texts in batches(self._texts(Frame(X))):
            features = model.vectorizer.read(model.text.notices.drop(texts)).features()
            rows, sums = features.rows().astype(np.int64), []
            scores: list[Task | Intensity] = [*model.tasks, model.intensity]
            for score in scores:
                width = 1 + len(score.levels)
                cells = np.bincount(
                    rows * width + score.groups[features.columns], features.values, len(texts) * width
                )
                sums.append(cells.reshape(-1, width)[:, 1:])
            parts.append(np.hstack(sums, dtype=float))
        return np.vstack(parts)

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> np.ndarray:
        """The columns of `transform`: `group_1` is the worst. With several tasks, each ends in its task's name."""
        model = self._fitted_model()
        tasks = model.tasks
        names = [
            f"group_{number}" + (f"_{task.name}" if len(tasks) > 1 else "")
            for task in tasks
            for number in range(1, len(task.levels) + 1)
        ]
        names += [f"intensity_{number}" for number in range(1, len(model.intensity.levels) + 1)]
        return np.array(names, dtype=object)

    def explain(self, text: str | Mapping[str, str], task: str | None = None) -> Explanation:
        """Each term's contribution to one review's score. Give its text, or a dictionary of its text columns."""
        model, names = self._fitted_model(), self._fitted_model().text_columns
        if isinstance(text, Mapping | pd.Series) and all(name in text for name in names):
            cells = as_reviews([text[name] for name in names]).to_pylist()
        elif isinstance(text, str):
            cells = [text]
        else:
            raise InputError(f"`explain` takes one text, as a string; or a dictionary with the keys {names}.")
        return explain(model, cells, model.task(task))

    @property
    def groups_(self) -> pd.DataFrame:
        return groups_table(self._fitted_model()).to_pandas()

    @property
    def synonyms_(self) -> pd.DataFrame:
        return synonyms_table(self._fitted_model(), self.findings_).to_pandas()

    @property
    def themes_(self) -> pd.DataFrame:
        return themes_table(self._fitted_model(), self.findings_).to_pandas()

    @property
    def complaints_(self) -> pd.DataFrame:
        return complaints_table(self._fitted_model(), self.findings_).to_pandas()

    def save(self, path: FilePath) -> None:
        """Write to a `.json` file, or to `model.json` in a folder. Only a model is ever replaced."""
        save_model(self._fitted_model(), self.findings_, model_file(Path(path)))

    @classmethod
    def load(cls, path: FilePath) -> ReviewRegressor:
        """Read what `save` or `reviewclust train` wrote, with the options that the file records."""
        model, findings = load_model(Path(path))
        options, words = model.options, model.rating_words
        same_names = (*MODEL_SWITCHES, "max_terms", "min_reviews", "task_clusters", "folds")
        regressor = cls(
            options["groups"],
            random_state=options["seed"],
            task_by=model.task_column,
            # Words such as yes and no count otherwise, and are read without being given.
            rating_order=tuple(words) if list(words.values()) == list(range(1, len(words) + 1)) else (),
            **model.text.choices(),
            **{name: options[name] for name in same_names},
        )
        regressor.model_, regressor.findings_ = model, findings
        return regressor

    def _fitted_model(self) -> RatingModel:
        if not hasattr(self, "model_"):  # scikit-learn's own check is slow beside one prediction
            check_is_fitted(self, "model_")
        return self.model_

    def _texts(self, frame: Frame) -> Texts:
        return frame.texts_like(self.model_.text_columns, [self.model_.task_column, *as_tuple(self.by)])

    def _predict(self, X: Any, tasks: Any, **asked: Any) -> Predictions:
        model, frame = self._fitted_model(), Frame(X)
        texts, keys = self._texts(frame), None
        if model.task_column:
            if tasks is None and model.task_column not in frame.spelled:
                raise InputError(
                    f"This model has a task for each {model.task_column!r}. "
                    "Give X that column, or give each row's task as `tasks`."
                )
            keys = as_keys(frame.columns[frame.spelled[model.task_column]] if tasks is None else tasks)
            check_lengths(len(texts), {"`tasks`": keys})
        return predict(model, texts, keys, **asked)

    def _ratings(self, found: Predictions) -> Floats:
        declined = np.isnan(found.ratings)
        if not declined.any():
            return found.ratings
        return np.where(declined, _average_ratings(self.model_)[found.tasks], found.ratings)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook, a fitted model shows what it found."""
        if not hasattr(self, "model_"):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _repr_html_(self) -> str:
        from reviewclust.report.notebook import findings_html

        return (
            findings_html(self.model_, self.findings_) if hasattr(self, "model_") else super()._repr_html_()
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        accepts = tags.input_tags
        accepts.string = accepts.one_d_array = accepts.two_d_array = accepts.allow_nan = True
        tags.target_tags.multi_output = True
        tags.transformer_tags.preserves_dtype = []
        return tags


def _frame_like(X: Any, columns: Mapping[str, Any], n_rows: int) -> pd.DataFrame:
    return pd.DataFrame(columns, X.index if isinstance(X, pd.Series | pd.DataFrame) else range(n_rows))


def _squeeze(values: Floats) -> Floats:
    return values[:, 0] if values.shape[1] == 1 else values


# What is predicted for a row that the model cannot rate. scikit-learn's scorers have no use for NaN.


def _average_ratings(model: RatingModel) -> Floats:
    """Each task's, and last that of all tasks, which is where the place -1 of an unknown task points."""
    means = [task.rating_mean for task in model.tasks]
    return np.append(means, np.average(means, weights=_sizes(model)))


def _widest_bounds(model: RatingModel, tasks: Ints, coverage: float) -> tuple[Floats, Floats]:
    """By Chebyshev's inequality these hold the share of ratings, however those are spread."""
    means = _average_ratings(model)
    variances = np.array([task.held_out.mse_of_mean if task.held_out else np.inf for task in model.tasks])
    overall = np.average(variances + (means[:-1] - means[-1]) ** 2, weights=_sizes(model))
    half_widths = np.sqrt(np.append(variances, overall) / (1 - coverage))
    low, high = np.clip([means - half_widths, means + half_widths], *model.scale)
    return low[tasks], high[tasks]


def _sizes(model: RatingModel) -> list[int]:
    return [task.n_reviews or 1 for task in model.tasks]
