import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from reviewclust.insights.synonyms.candidates import same_words
from reviewclust.insights.words.forms import Endings
from reviewclust.insights.words.linkage import link

VERBS = "walk talk jump look work call turn pull wash pack cook mark open play"
LANGUAGE = [verb + ending for verb in VERBS.split() for ending in ("", "ed", "ing", "s")]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("returned", "returning", True),
        ("disappointed", "disappointment", True),
        ("disappointed", "dissapointed", True),
        ("déçu", "decu", True),
        ("not flattering", "unflattering", True),
        ("unflattering", "not flattering", True),
        ("thin", "think", False),
        ("good", "god", False),
        ("car", "cars", True),
        ("mess", "message", False),
        ("not even", "uneven", False),
        ("not happy", "happy", False),
    ],
)
def test_forms_of_a_word_share_a_family(one, other, same):
    first, second = same_words(
        [(text.split()[-1], text.startswith("not ")) for text in (one, other)], Endings(LANGUAGE)
    )
    assert (first == second) == same


@pytest.mark.parametrize(
    ("plurals", "others"),
    [
        ("lampe+n farbe+n hose+n tasche+n wohnung+en lieferung+en zeitung+en", "auto+s"),
        ("room+s door+s lift+s tile+s hour+s beach+es lunch+es bench+es", "room+'s door+'s lift+'s tile+'s"),
        ("", "every+one"),
    ],
)
def test_plurals_are_learned_from_the_texts(plurals, others):
    pairs = [each.split("+") for each in f"{plurals} {others}".split()]
    words = [stem + ending for stem, ending in pairs] + [stem for stem, _ in pairs]
    expected = [each.split("+")[0] for each in plurals.split()] + others.replace("+", "").split()
    assert Endings(words).singulars(words)[: len(pairs)] == expected


def test_linkage_agrees_with_scipy():
    points = np.random.default_rng(0).normal(size=(60, 5))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    labels = fcluster(linkage(points, "average", "cosine"), 0.5, "distance")
    expected = sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))
    assert sorted(link(points @ points.T, 0.5, 60)) == expected


def test_linkage_keeps_to_its_size():
    clusters = link(np.ones((10, 10)), 0.5, 4)
    assert sorted(map(len, clusters)) == [2, 4, 4]
    assert link(np.ones((0, 0)), 0.5, 4) == []
