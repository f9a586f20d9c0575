"""Format 2. It is released, so nothing here may change."""

from msgspec import Struct

from reviewclust.model.format import version1


class Options(version1.Options):
    priors: bool
    neutral_terms: bool


class Vocabulary(Struct):
    words: list[str]
    spellings: list[str]
    first: list[int]
    second: list[int]
    negated: list[bool]
    stemmed: bool


class HeldOutError(Struct):
    mse: float
    mae: float
    mse_of_mean: float


class SynonymSet(Struct):
    name: str
    terms: list[int]
    reviews: int
    effect: float
    steady: bool


class Phrase(Struct):
    term: int
    text: str


class Task(version1.Task):
    n_reviews: int | None
    held_out: HeldOutError | None
    synonyms: list[SynonymSet]
    phrases: list[Phrase]


class ThemeImpact(Struct):
    reviews: int
    share: float
    impact: float
    impact_low: float
    impact_high: float
    cost: float
    gain: float
    lowering_sets: list[int]
    raising_sets: list[int]


class Theme(Struct):
    name: str
    phrases: list[str]
    added: list[str]
    impacts: list[ThemeImpact]


class Readability(Struct):
    known_shares: list[float]


class Model(Struct):
    text: version1.Text
    options: Options
    text_columns: list[str]
    rating_columns: list[str]
    rating_words: dict[str, float]
    task_column: str | None
    scale: tuple[float, float]
    typical_length: int
    readability: Readability
    themes: list[Theme]
    tasks: list[Task]
    vocabulary: Vocabulary
    origins: list[int]
    rating_spellers: list[int]
