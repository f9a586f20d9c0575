import numpy as np
import pytest

from reviewclust.arrow import strings
from reviewclust.text.skimming import Skimmer

WORDINGS = [
    "Reply from ",
    "Reply from the owner",
    "Svar fra ",
    "Ответ владельца",
    "Odpowiedź od ",
    "商家回复",
]


@pytest.mark.parametrize("wording", WORDINGS)
def test_a_wording_is_found_at_any_place_and_in_any_case(wording):
    rng, skimmer = np.random.default_rng(0), Skimmer(WORDINGS)
    for before, after in rng.integers(0, 3, (40, 2)):
        mixed = "".join(rng.choice([letter.lower(), letter.upper()]) for letter in wording)
        texts = strings(["skipped", "", "x" * before + mixed + "é" * after])[1:]
        assert skimmer.find(texts).tolist() == [False, True]


def test_a_part_of_a_wording_is_not_enough():
    assert not Skimmer(WORDINGS).find(strings(["I bought it simply from habit", "", "Ответ владел"])).any()
    assert Skimmer(WORDINGS).find(strings([""])).tolist() == [False]


def test_a_wording_too_short_to_skim_for_rules_out_nothing():
    assert Skimmer(["Re: "]).find(strings(["Fine", "Re: soup"])).all()
