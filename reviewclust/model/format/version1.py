"""Format 1. It is released, so nothing here may change."""

from msgspec import Struct


class Text(Struct):
    pairs: bool
    negation: bool
    punctuation: bool
    damping: bool
    length_scaling: bool
    stem: str | None
    exclude: tuple[str, ...]


class Options(Struct):
    groups: int | None
    max_terms: int | None
    folds: int
    seed: int
    term_penalties: bool
    curve: bool
    min_reviews: int | None
    max_vocabulary: int | None
    task_clusters: int | None


class Curve(Struct):
    scores: list[float]
    ratings: list[float]


class ErrorBands(Struct):
    borders: list[float]
    quantiles: list[list[float]]


class Trust(Struct):
    reviews: list[int]
    sign_steadiness: list[float]
    group_steadiness: list[float]
    evidence: list[float]
    spreads: list[float]


class Task(Struct):
    name: str
    intercept: float
    levels: list[float]
    groups: list[int]
    curve: Curve
    errors: ErrorBands
    rating_mean: float
    trust: Trust
    cluster: int


class Model(Struct):
    text: Text
    options: Options
    text_columns: list[str]
    task_column: str | None
    scale: tuple[float, float]
    typical_length: int
    tasks: list[Task]
    terms: list[str]  # spelled out, such as "NOT_very good"
    spellings: list[str] | None  # the same without stemming, if there was any
