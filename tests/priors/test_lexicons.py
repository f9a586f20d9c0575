import pytest

from reviewclust.priors.lexicons import TermWeights, UserPrior
from reviewclust.text.settings import TextSettings

TERMS = {"good", "NOT_good", "not good", "very good", "good !", "!", "bad"}


@pytest.mark.parametrize(
    ("settings", "left_out"),
    [
        (TextSettings(), set()),
        (TextSettings(exclude=("$", "---")), set()),
        (TextSettings(exclude=("good",)), TERMS - {"!", "bad"}),
        (TextSettings(exclude=("very good",)), {"very good"}),
        (TextSettings(exclude=("NOT_good",)), {"NOT_good", "not good"}),
        (TextSettings(punctuation=False), {"!", "good !"}),
    ],
)
def test_a_lexicon_loses_just_the_terms_that_the_settings_never_count(tmp_path, settings, left_out):
    path = tmp_path / "lexicon.tsv"
    path.write_text("".join(f"{term}\t1\n" for term in sorted(TERMS)))
    lexicon = TermWeights.of(UserPrior.read(path).entries, settings)
    assert set(lexicon.vocabulary.labels.to_pylist()) == TERMS - left_out
