"""What training read from a fitted model and its corpus. None of it changes a prediction."""

from dataclasses import dataclass

from reviewclust.arrays import Floats, Ints

STEADY = 0.9  # the `sign_steadiness` from which a term counts as a finding


@dataclass(frozen=True)
class Trust:
    """How far to believe each term and each group; see `insights.trust`."""

    reviews: Ints  # that hold the term
    sign_steadiness: Floats  # the chance that a model of fresh reviews would give the term the same sign
    group_steadiness: Floats  # and that it would give it a weight nearest to the same group's
    evidence: Floats  # the order within a group
    spreads: Floats  # by level: how far its terms' weights would typically move on fresh reviews


@dataclass(frozen=True)
class HeldOutError:
    """Of predictions by models that had not seen the review."""

    mse: float
    mae: float
    mse_of_mean: float  # of always guessing the mean


@dataclass(frozen=True)
class SynonymSet:
    """Terms of one sign that mean the same for a task. A term with no synonym may form a set alone."""

    name: str
    terms: list[int]  # places in the vocabulary, the most telling first
    reviews: int  # that hold any of the terms
    effect: float  # rating points that one use adds to a typical review, averaged over the uses
    steady: bool  # whether it is sure enough to stand in a headline


@dataclass(frozen=True)
class Phrase:
    """A term's commonest context, for a term that makes no sense alone: "wanted to love" for "to love"."""

    term: int
    text: str
