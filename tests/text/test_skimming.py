import numpy as np
import pytest

from reviewclust.arrow import strings
from reviewclust.text.notices import Notices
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
        found = {(row, each) for row, wordings in skimmer.find(texts) for each in wordings}
        assert (1, wording) in found and {row for row, _ in found} == {1}


def test_a_part_of_a_wording_is_not_enough():
    assert Skimmer(WORDINGS).find(strings(["I bought it simply from habit", "", "Ответ владел"])) == set()
    assert Skimmer(WORDINGS).find(strings([""])) == set()


def test_a_heading_too_short_to_skim_for_is_still_dropped():
    assert Skimmer(WORDINGS).can_skim and not Skimmer(["Re"]).can_skim
    texts = strings(["Fine", "Cold soup\nRe: we are sorry"])
    assert Notices(reply_headings=("Re",)).drop(texts).to_pylist() == ["Fine", "Cold soup"]
