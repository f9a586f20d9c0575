"""Format 3. Once it is released, nothing here may change. Fields are named as in `RatingModel` and `Findings`."""

from msgspec import Struct

from reviewclust.model.format import version1, version2


class Notices(Struct):
    reply_headings: tuple[str, ...]
    reply_dates: tuple[str, ...]
    translation_headings: tuple[str, ...]
    original_headings: tuple[str, ...]
    buttons: tuple[str, ...]


class Text(version1.Text):
    columns: list[str]
    negators: tuple[str, ...]
    contrasts: tuple[str, ...]
    notices: Notices


class Options(version2.Options):
    intensity: bool
    folds: int | None  # type: ignore[assignment]
    by_column: bool


class Vocabulary(version2.Vocabulary):
    text_columns: list[int] | None


class Surface(Struct):
    scores: list[float]
    intensities: list[float]
    ratings: list[list[float]]


class Task(Struct):
    name: str
    cluster: int
    intercept: float
    levels: list[float]
    groups: list[int]
    surface: Surface
    typical_intensity: float
    errors: version1.ErrorBands
    rating_mean: float
    trust: version1.Trust
    n_reviews: int | None
    held_out: version2.HeldOutError | None


class LanguageEvidence(version2.Readability):
    foreign_words: tuple[str, ...]
    shared_words: tuple[str, ...]


class Intensity(Struct):
    intercept: float
    levels: list[float]
    groups: list[int]
    steadiness: list[float]


class Fingerprints(Struct):
    short: bytes
    long: bytes
    complete: bool


class Model(Struct):
    text: Text
    options: Options
    text_columns: list[str]
    rating_columns: list[str]
    rating_words: dict[str, float]
    task_column: str | None
    scale: tuple[float, float]
    typical_length: int
    column_lengths: list[int]
    readability: LanguageEvidence
    tasks: list[Task]
    intensity: Intensity
    vocabulary: Vocabulary
    origins: list[int]
    rating_spellers: list[int]
    prior_borrowed: bool
    learned_from: Fingerprints


class Phrase(version2.Phrase):
    reviews: int | None


class Word(Struct):
    text: str
    terms: list[int]


class Synonyms(Struct):
    sets: list[version2.SynonymSet]
    phrases: list[Phrase]
    words: list[Word]


class Impact(Struct):
    reviews: int
    share: float
    complaints: int | None
    rating: float | None
    cost: float
    cost_low: float | None
    cost_high: float | None
    praises: int | None
    gain: float
    impact: float
    impact_low: float
    impact_high: float
    lowered_by: list[str]
    raised_by: list[str]


class Topic(Struct):
    name: str
    phrases: list[str]
    added: list[str]
    exceptions: list[str]
    impacts: list[Impact]
    theme: str | None


class Findings(Struct):
    synonyms: list[Synonyms]
    themes: list[Topic]
    complaints: list[Topic]
    column_sides: list[int]


class File(Struct):
    model: Model
    findings: Findings
