"""Read the language files that lie beside this module. docs/languages.md says what each list is for."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files

from reviewclust.errors import InputError
from reviewclust.text.notices import Notices
from reviewclust.text.tokens import fold

Words = tuple[str, ...]  # folded; a phrase holds spaces


@dataclass(frozen=True)
class Cues:
    negators: Words = ()
    contrasts: Words = ()
    function_words: Words = ()  # beyond those of the language's stop list, if it has one
    telling: Words = ()  # on stop lists, but they do say something of a rating
    articles: Words = ()  # stand before a thing
    pointers: Words = ()  # stand before what is being reviewed: "this hotel"
    predicates: Words = ()  # stand after a thing
    degrees: Words = ()  # stand before a quality
    excess: Words = ()  # make a fault of any quality: "too"
    particles: Words = ()  # syllables that are part of no word
    verdicts: Words = ()  # could be said of anything
    sequels: Words = ()  # what people do about a bad experience: "returned"
    vague: Words = ()  # pass for things by their grammar, but name no topic
    faults: tuple[Words, ...] = ()  # the wordings of each
    opposites: tuple[tuple[Words, Words], ...] = ()
    stars: Words = ()
    numbers: tuple[Words, ...] = ()  # the forms of each, from 0 to 10
    months: tuple[Words, ...] = ()  # from January
    weekdays: tuple[Words, ...] = ()  # from Monday
    titles: Words = ()  # stand before a person's name
    sign_offs: Words = ()
    introductions: Words = ()  # often stand before a person's name: "waiter", "thanks to"
    locatives: Words = ()  # stand before a place or a firm, and seldom before a person: "in"
    # Those of `Notices`, which are not folded.
    reply_headings: Words = ()
    reply_dates: Words = ()
    translation_headings: Words = ()
    original_headings: Words = ()
    buttons: Words = ()


# The lists in which a line's place is its meaning, and how many lines each has.
_SERIES = {"numbers": 11, "months": 12, "weekdays": 7}


def cues_of(languages: Iterable[str] | None = None) -> Cues:
    """Those of all these languages together; by default, of every language that has a file."""
    known = languages_with_files()
    return _joined(known if languages is None else tuple(each for each in languages if each in known))


@cache
def languages_with_files() -> Words:
    names = (file.name for file in files(__package__).iterdir())
    return tuple(sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml")))


@cache
def _joined(languages: Words) -> Cues:
    joined: dict[str, tuple] = {}
    for name in (field.name for field in fields(Cues)):
        lists = [lists[name] for lists in map(_read, languages) if name in lists]
        joined[name] = tuple(map(_union, zip(*lists, strict=True))) if name in _SERIES else _union(lists)
    return Cues(**joined)


def _union(lists: Iterable[tuple]) -> tuple:
    return tuple(dict.fromkeys(entry for entries in lists for entry in entries))


@cache
def _read(language: str) -> dict[str, tuple]:
    file = files(__package__) / f"{language}.toml"
    try:
        lists = tomllib.loads(file.read_text("utf-8-sig"))
        return {name: entries for name, text in lists.items() if (entries := _parse(name, text))}
    except ValueError as error:
        raise InputError(f"Cannot read the language file {file}: {error}") from error


def _parse(name: str, text: object) -> tuple:
    if name not in vars(Cues()):
        raise ValueError(f"no list is called {name}. Choose from: {', '.join(vars(Cues()))}.")
    if not isinstance(text, str):
        raise ValueError(f"the entries of {name} must stand between ''' and '''.")
    text = text.replace("’", "'")
    if name in vars(Notices()):
        return tuple(filter(None, map(str.strip, text.splitlines())))
    text = fold(text.lower())
    lines = [line for line in text.splitlines() if line.strip()]
    if lines and len(lines) != _SERIES.get(name, len(lines)):
        raise ValueError(f"{name} needs {_SERIES[name]} lines, and has {len(lines)}.")
    if name == "opposites":
        if wrong := [line for line in lines if line.count("|") != 1]:
            raise ValueError(f"a line of opposites needs one | between its sides: {wrong[0]}")
        return tuple(tuple(_entries(side, ",") for side in line.split("|")) for line in lines)
    if name == "faults" or name in _SERIES:
        return tuple(_entries(line, ",") for line in lines)
    return _entries(text, None)


def _entries(text: str, separator: str | None) -> Words:
    return tuple(entry.strip().replace("_", " ") for entry in text.split(separator) if entry.strip())
