"""What a column's name says about it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache


@lru_cache(maxsize=1 << 14)
def words(name: str) -> list[str]:
    """The words of a name, whatever its case, accents and style: `reviewText` gives review, text."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced.casefold()))
    return re.findall(r"[^\s!-/:-@\[-`{-~’]+", unicodedata.normalize("NFC", bare))


def name_key(name: str) -> str:
    return "".join(words(name)) or name.strip()


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(map(name_key, text.split()))


class NameFit(IntEnum):
    """How well a name suits a kind of column."""

    AGAINST = -1  # "Developer Reply Text", "Average Rating"
    NONE = 0
    HINT = 1  # "description", "label"
    PART = 2  # "review_en", "food rating"
    WHOLE = 3  # "Review Text", "my_rating"


FILLERS = _vocabulary(
    "my your the of customer user guest client full original data attributes fields node "
    "value values de du del l la le votre ihre 1 5 10 0 100 out"
)
SUBJECTS = _vocabulary("product item hotel restaurant movie film book address")
NEVER = _vocabulary(
    "id ids url uri link date time timestamp created updated count counts num number length "
    "len language lang reply replies developer owner name author version "
    "antwort antworttext réponse respuesta resposta risposta odpowiedź ответ ответа "
    "datum fecha predicted 回复 时间 日期 返信"
)


@dataclass(frozen=True)
class ColumnKind:
    """The names that speak for and against a column being the text, or the rating."""

    names: frozenset[str]
    hints: frozenset[str]
    against: frozenset[str]
    # Words that may stand beside a name without changing its meaning.
    neutral: frozenset[str]

    def fit(self, name: str) -> NameFit:
        parts = words(name)

        def has(vocabulary: frozenset[str]) -> bool:
            # Unspaced scripts hold their words anywhere in the name.
            unspaced = (word for word in vocabulary if word >= "\u0e00")
            return not vocabulary.isdisjoint(parts) or (
                not name.isascii() and any(w in name for w in unspaced)
            )

        telling = set(parts) - self.neutral
        if "".join(parts) in self.names or (telling and telling <= self.names):
            return NameFit.WHOLE
        # A long name is a survey question, which may use any word.
        if has(self.against) and len(parts) <= 4:
            return NameFit.AGAINST
        return NameFit.PART if has(self.names) else NameFit.HINT if has(self.hints) else NameFit.NONE


TEXT_COLUMN = ColumnKind(
    names=_vocabulary(
        "review reviews text texts body content comment comments feedback reviewtext reviewbody "
        "verbatim opinion sentence avis commentaire commentaires texte critique rezension "
        "σχόλιο σχόλια κριτική rezensionstext "
        "kommentar bewertungstext inhalt reseña comentario comentarios texto contenido recensione "
        "commento testo recensie tekst recenzja opinia komentarz treść recension yorum ulasan "
        "komentar отзыв текст комментарий відгук 评论 评论内容 评价内容 内容 評論 評論內容 "
        "レビュー 本文 コメント 口コミ "
        "리뷰 내용 후기 "
        "مراجعة تعليق النص समीक्षा รีวิว"
    ),
    hints=_vocabulary("description message remarks tweet document bewertung avaliação 评价"),
    against=NEVER
    | SUBJECTS
    | _vocabulary("title headline summary subject titre titel título 标题 タイトル 제목"),
    neutral=FILLERS | SUBJECTS,
)
RATING_COLUMN = ColumnKind(
    names=_vocabulary(
        "rating ratings star stars score overall starrating note étoiles notation évaluation "
        "votedup βαθμολογία αξιολόγηση sternebewertung "
        "bewertung sterne puntuación calificación valoración estrellas nota estrelas avaliação "
        "classificação voto valutazione stelle beoordeling sterren cijfer ocena betyg puan "
        "penilaian оценка рейтинг оцінка 评分 打分 星级 評分 評価 星 평점 별점 تقييم التقييم रेटिंग คะแนน"
    ),
    hints=_vocabulary(
        "label sentiment polarity grade point points rate rated satisfaction nps csat recommend "
        "recommended recommendation liked voted"
    ),
    against=NEVER
    | _vocabulary(
        "average avg mean total helpful helpfulness useful funny cool votes likes thumbs age year "
        "month day price index unnamed verified quantity pictures photos progress finished status "
        "weighted confidence duration moyenne durchschnitt promedio 平均 总"
    ),
    neutral=FILLERS | _vocabulary("review reviews reviewer"),
)
# A review may come in parts, each under one of these names.
PROS_NAMES = _vocabulary(
    "pro pros like liked likes positive positives best advantages strengths love "
    "avantages vorteile positiv ventajas pluspunten zalety достоинства плюсы 优点 장점 良い点"
)
CONS_NAMES = _vocabulary(
    "con cons dislike disliked dislikes negative negatives worst disadvantages drawbacks weaknesses "
    "better improve improvement improvements "
    "inconvénients nachteile negativ contra contras desventajas minpunten wady недостатки минусы 缺点 단점 悪い点"
)
PART_NAMES = PROS_NAMES | CONS_NAMES | _vocabulary("benefits advice")
# These mark another's words, or another version of the review.
NOT_A_PART = _vocabulary(
    "response answer manager management admin moderator agent seller vendor merchant business internal private "
    "translated translation english en clean cleaned processed preprocessed normalized lemmatized stemmed"
)


def is_part_of_review(name: str) -> bool:
    """`pros` and `sideEffectsReview` are. `review_en` and `review_source` only say something about one."""
    parts = [word for word in words(name) if not word.isdigit()]
    if not parts or not NOT_A_PART.isdisjoint(parts):
        return False
    return parts[-1] in TEXT_COLUMN.names or not PART_NAMES.isdisjoint(parts)


def side_of_part(name: str) -> int:
    """-1 for a column of cons, 1 for one of pros, and 0 for any other."""
    parts = set(words(name))
    if parts & CONS_NAMES or (
        parts & PROS_NAMES and parts & {"not", "least", "didn", "didnt", "don", "dont"}
    ):
        return -1
    return int(bool(parts & PROS_NAMES))


def recognised(row: Sequence[str], wanted: Sequence[str]) -> int:
    """How much a row reads as a header: one each for a text name, a rating name and any other asked for."""
    asked = set(map(name_key, wanted))
    kinds: set[ColumnKind | str | None] = set()
    for cell in filter(str.strip, row):
        # "5 stars" is a rating, not a name.
        usual = () if cell.lstrip()[0].isdigit() else (TEXT_COLUMN, RATING_COLUMN)
        kind = next((kind for kind in usual if kind.fit(cell) == NameFit.WHOLE), None)
        kinds.add(kind or (name_key(cell) if asked and name_key(cell) in asked else None))
    return len(kinds - {None})


def unique_names(header: Sequence[str]) -> list[str]:
    """A usable name for each column: `column 3` for a blank one, `review (2)` for a repeat."""
    names: dict[str, None] = {}
    copies: dict[str, int] = {}
    for position, typed in enumerate(header, 1):
        name = base = typed.strip() or f"column {position}"
        while name in names:
            copies[base] = copies.get(base, 1) + 1
            name = f"{base} ({copies[base]})"
        names[name] = None
    return list(names)
