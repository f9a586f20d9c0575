"""Bring a model from each format to the next."""

import re
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from reviewclust.model.format import version1, version2, version3
from reviewclust.text.tokens import fold
from reviewclust.text.vocabulary import NO_WORD, parse_name

Record = TypeVar("Record", bound=Struct)

# Format 1 flagged these terms by their spelling alone.
_NUMBER = (
    r"\d+(?:[.,/]\d)?|zero|one|two|three|four|five|ten|half|zéro|une|deux|trois|quatre|cinq|una|dos|tres|cuatro|cinco"
    "|ein|einen|zwei|drei|vier|fünf|due|tre|quattro|cinque|uma|duas|três|quatro|[一二两三四五]"
)
_STAR = "stars?|étoiles?|etoiles?|estrellas?|sterne?|stell[ae]|estrelas?|ster|sterren|звезд[аы]?|星|[★⭐]"
_SPELLS_RATING = re.compile(
    rf"(?:NOT_)?(?:(?:{_NUMBER}) ?(?:{_STAR})|\d+(?:[.,]\d)?/(?:5|10|20|100)|[★☆⭐](?: [★☆⭐])?|\d+ out)"
)
# Formats 1 and 2 read every text with these, whatever the language files have come to hold.
_NEGATORS = (
    "لا لم لن ليس ليست غير مش není nikdy bez ikke aldrig ingen nicht nichts nie niemals kein keine keinen "
    "keinem keiner ohne kaum δεν μην ποτέ not no never nothing without hardly barely neither nor none "
    "nobody cannot dont didnt doesnt wasnt werent isnt arent cant couldnt wont wouldnt ni nunca nada "
    "tampoco ningún ninguna jamás ei pas jamais aucun aucune sans rien guère non לא אין בלי नहीं tidak "
    "bukan tak kurang senza niente 안 못 niet geen nooit zonder aldri nigdy não nem nenhum nenhuma sem nu "
    "niciodată fără не нет ни никогда без inte inget немає ніколи không chưa 不 没 沒 无 無 未"
)
_CONTRASTS = "لكن aber sondern but pero mais ma maar mas но 但"


def from_version1(old: version1.Model) -> version2.Model:
    """Terms get their structure. What format 1 did not measure stays empty."""
    labels = old.spellings if old.text.stem and old.spellings else old.terms
    # Two words of format 1 may now be one. The commoner term goes first, and so is the one that texts match.
    support = [sum(counts) for counts in zip(*(task.trust.reviews for task in old.tasks), strict=True)]
    order = [
        place for _, place in sorted(zip((-count for count in support), range(len(old.terms)), strict=True))
    ]

    places: dict[tuple[str, str], int] = {}
    vocabulary = version2.Vocabulary([], [], [], [], [], stemmed=bool(old.text.stem))
    terms = list(zip(old.terms, labels, strict=True))
    for name, label in (terms[place] for place in order):
        negated, words = parse_name(name)
        first, *second = (
            places.setdefault(word, len(places)) for word in zip(words, parse_name(label)[1], strict=True)
        )
        vocabulary.first.append(first)
        vocabulary.second.append(second[0] if second else NO_WORD)
        vocabulary.negated.append(negated)
    vocabulary.words = [fold(word) for word, _ in places]
    vocabulary.spellings = [spelling for _, spelling in places]

    return version2.Model(
        text=old.text,
        options=version2.Options(**asdict(old.options), priors=False, neutral_terms=False),
        text_columns=old.text_columns,
        rating_columns=[],
        rating_words={},
        task_column=old.task_column,
        scale=old.scale,
        typical_length=old.typical_length,
        readability=version2.Readability([0.0] * 8),
        themes=[],
        tasks=[_task(task, order) for task in old.tasks],
        vocabulary=vocabulary,
        origins=[0] * len(order),
        rating_spellers=[new for new, place in enumerate(order) if _SPELLS_RATING.fullmatch(labels[place])],
    )


def _task(old: version1.Task, order: list[int]) -> version2.Task:
    def reordered(values: list) -> list:
        if len(values) != len(order):
            raise ValueError("a list does not have an entry for each term")
        return [values[place] for place in order]

    by_term = {name: reordered(values) for name, values in asdict(old.trust).items() if name != "spreads"}
    kept = replace(old, groups=reordered(old.groups), trust=replace(old.trust, **by_term))
    return version2.Task(**asdict(kept), n_reviews=None, held_out=None, synonyms=[], phrases=[])


def from_version2(old: version2.Model) -> version3.File:
    """The findings move out of the model. What format 2 lacked is given the value that changes no prediction."""
    model = _carried_over(
        old,
        version3.Model,
        text=_carried_over(
            old.text,
            version3.Text,
            columns=[],
            negators=_folded(_NEGATORS),
            contrasts=_folded(_CONTRASTS),
            notices=version3.Notices((), (), (), (), ()),
        ),
        readability=version3.LanguageEvidence(old.readability.known_shares, (), ()),
        options=_carried_over(old.options, version3.Options, intensity=False, by_column=False),
        learned_from=version3.Fingerprints(b"", b"", complete=False),
        prior_borrowed=old.options.priors,  # it may have, and a needless credit does no harm
        vocabulary=_carried_over(old.vocabulary, version3.Vocabulary, text_columns=None),
        column_lengths=[],
        tasks=[
            _carried_over(
                task,
                version3.Task,
                surface=version3.Surface(task.curve.scores, [0.0], [task.curve.ratings]),
                typical_intensity=0.0,
            )
            for task in old.tasks
        ],
        intensity=version3.Intensity(0.0, [], [0] * len(old.origins), [0.0] * len(old.origins)),
    )
    synonyms = [
        version3.Synonyms(
            task.synonyms, [version3.Phrase(each.term, each.text, None) for each in task.phrases], []
        )
        for task in old.tasks
    ]
    themes = [
        _carried_over(
            theme,
            version3.Topic,
            impacts=[_impact(*each) for each in zip(theme.impacts, old.tasks, strict=True)],
            exceptions=[],
            theme=None,
        )
        for theme in old.themes
    ]
    return version3.File(model, version3.Findings(synonyms, themes, [], []))


def _impact(old: version2.ThemeImpact, task: version2.Task) -> version3.Impact:
    """It keeps the figures of its day, and names the synonym sets that drove it."""
    if not all(0 <= each < len(task.synonyms) for each in old.lowering_sets + old.raising_sets):
        raise ValueError("a theme refers to a synonym set that the model lacks")
    return _carried_over(
        old,
        version3.Impact,
        **dict.fromkeys(("complaints", "rating", "cost_low", "cost_high", "praises")),
        lowered_by=[task.synonyms[each].name for each in old.lowering_sets],
        raised_by=[task.synonyms[each].name for each in old.raising_sets],
    )


def _folded(words: str) -> tuple[str, ...]:
    return tuple(sorted(fold(words).split()))


def _carried_over(old: Struct, kind: type[Record], **new: Any) -> Record:
    """A record of a later format, with the fields that it shares with the old one."""
    shared = {name: value for name, value in asdict(old).items() if name in kind.__struct_fields__}
    return kind(**shared | new)
