"""Cluster the lexemes that are used alike into sets."""

from collections import defaultdict

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.insights.synonyms.candidates import Candidate, Candidates, Lexeme, by_worth
from reviewclust.insights.synonyms.classes import is_negator
from reviewclust.insights.synonyms.concordance import Concordance
from reviewclust.insights.words.linkage import link
from reviewclust.insights.words.vectors import unit_rows, word_vectors
from reviewclust.model.findings import Phrase, SynonymSet
from reviewclust.model.rating_model import Task
from reviewclust.text.tokens import fold

LEAST_LIKENESS = 0.365  # about a cosine; below a third, sets take in words of other meanings
MOST_LEXEMES, MOST_TERMS = 12, 30  # so that a set can be read, with room for its words' forms
# What it costs to stand in reviews whose ratings differ by a standard deviation: "okay" is not "awful".
RATING_GAP_COST = 0.15
# Chance blurs a rare word's company, so the same cosine means less between two words of so many reviews.
COMMON_REVIEWS, COMMON_COST = 1000, 0.15
# A set's name stands in at least this share as many reviews as its commonest member does.
LEAST_SHARE_OF_NAME = 0.25
# Plain verdicts, such as "awful" and "pathetic", are like each other and unlike words that describe.
POLARITY_SHARE = 0.05
PLAIN_VERDICT = 4  # a polarity in the starter lexicon


def find_sets(concordance: Concordance, task: Task, ratings: Floats) -> tuple[list[SynonymSet], list[Phrase]]:
    """The sets, most telling first, and their members' phrases. Neither is counted yet.

    `ratings` are the task's in the sample.
    """
    model, z_ratings = concordance.model, _standardised(ratings)
    # Praise and blame keep the same company, so only their sign holds them apart.
    sides = [Candidates(concordance, task, sign, z_ratings) for sign in (-1, 1)]
    lowering, raising = (side.lexemes() for side in sides)
    if not lowering + raising:
        return [], []
    vectors = _vectors(lowering + raising, concordance)
    clusters = _cluster(lowering, vectors[: len(lowering)], concordance, z_ratings, lowers=True)
    clusters += _cluster(raising, vectors[len(lowering) :], concordance, z_ratings, lowers=False)
    memberships = [_members(cluster)[:MOST_TERMS] for cluster in sorted(clusters, key=_rank)]
    terms = [[member.term for member in members] for members in memberships]
    homes = {term: each for each in terms for term in each}
    for side in sides:
        for echo, host in side.echoes.items():
            if host in homes and len(homes[host]) < MOST_TERMS:
                homes[host].append(echo)

    effects = model.term_effects(task)
    sets, phrases = [], []
    for members, places in zip(memberships, terms, strict=True):
        if len(places) > 1 or members[0].steady:
            reviews = [*(member.reviews for member in members), *task.trust.reviews[places[len(members) :]]]
            effect = effects[places] @ reviews / _count_mentions(members, model.vocabulary.text_columns)
            sets.append(SynonymSet("", places, 0, float(f"{effect:.3g}"), members[0].steady))
            phrases += [Phrase(member.term, member.phrase, None) for member in members if member.phrase]
    return sets, phrases


def _vectors(lexemes: list[Lexeme], concordance: Concordance) -> Floats:
    """Forms of a word keep different company, so a lexeme's is the mean of theirs, weighted by their worth."""
    members = [member for lexeme in lexemes for member in lexeme]
    vectors = word_vectors(concordance.words.whole, [member.uses for member in members])
    firsts = np.cumsum([0, *map(len, lexemes[:-1])])
    return unit_rows(np.add.reduceat(vectors * np.array([[member.worth] for member in members]), firsts))


def _cluster(
    lexemes: list[Lexeme], vectors: Floats, concordance: Concordance, z_ratings: Floats, lowers: bool
) -> list[list[Lexeme]]:
    """Of one sign. Likeness is about a cosine."""
    if not lexemes:
        return []
    leads, rows = [lexeme[0] for lexeme in lexemes], concordance.words.whole.rows
    # The extra use keeps a word that was seen once or twice from seeming like any other.
    uses = np.array([len(lead.uses) for lead in leads]) + 1
    vectors = vectors * np.sqrt(1 - 1 / uses)[:, None]
    commonness = np.sqrt(np.minimum([lead.reviews for lead in leads], COMMON_REVIEWS) / COMMON_REVIEWS)
    mean_ratings = np.array([z_ratings[rows[lead.uses.first]].sum() for lead in leads]) / uses
    verdicts = np.clip([lead.polarity / PLAIN_VERDICT for lead in leads], 0, 1)
    likeness = vectors @ vectors.T - COMMON_COST * np.outer(commonness, commonness)
    likeness -= RATING_GAP_COST * np.abs(np.subtract.outer(mean_ratings, mean_ratings))
    gaps = np.abs(np.subtract.outer(verdicts, verdicts))
    likeness += POLARITY_SHARE * (np.minimum.outer(verdicts, verdicts) - gaps)

    if lowers:
        # "Excited" lowers a rating by the letdown that follows it, and is itself no complaint.
        is_hope = concordance.are_concessions([lead.uses for lead in leads])
        likeness[np.not_equal.outer(is_hope, is_hope)] = -np.inf
    # Both "tiny" and "huge" are complaints, and nothing in their use tells them apart.
    places = defaultdict(list)
    for place, lead in enumerate(leads):
        for word in () if any(map(is_negator, lead.words)) else lead.words:
            places[fold(word)].append(place)
    for sides in concordance.words.cues.opposites:
        one, other = ([place for word in side for place in places.get(word, ())] for side in sides)
        likeness[np.ix_(one, other)] = likeness[np.ix_(other, one)] = -np.inf
    # A word must above all be like those that will name its set.
    weights = np.sqrt([lead.worth + 1e-9 for lead in leads])
    clusters = link(likeness, LEAST_LIKENESS, MOST_LEXEMES, weights)
    return [[lexemes[place] for place in cluster] for cluster in clusters]


def _standardised(ratings: Floats) -> Floats:
    """With 0 for a missing rating."""
    known = ratings[~np.isnan(ratings)]
    if len(known) == 0:
        return np.zeros(len(ratings))
    return np.nan_to_num((ratings - known.mean()) / (known.std() or 1))


def _rank(cluster: list[Lexeme]) -> tuple[bool, float]:
    """Synonyms add to a set's worth, but many weak words do not make up for a strong one."""
    leads = [lexeme[0] for lexeme in cluster]
    return not any(lead.steady for lead in leads), -sum(lead.worth**2 for lead in leads)


def _members(cluster: list[Lexeme]) -> list[Candidate]:
    """The name first. Then different words before further forms, so that a few show what the set means."""
    leads = sorted((lexeme[0] for lexeme in cluster), key=by_worth)
    members = leads + sorted((member for each in cluster for member in each[1:]), key=by_worth)
    names = [each for each in members if each.may_lead and each.steady == leads[0].steady]
    names = [each for each in names if not each.dangles] or names
    least = LEAST_SHARE_OF_NAME * max(each.reviews for each in names)
    name = next(each for each in names if each.reviews >= least)
    # A far commoner word that cannot name the set would make up most of the set's count.
    most = name.reviews / LEAST_SHARE_OF_NAME
    return [name, *(each for each in members if each is not name and each.reviews <= most)]


def _count_mentions(members: list[Candidate], columns: Ints | None) -> float:
    """Terms with one wording are met together, as echoes are met with their word, and their effects add up."""
    mentions: dict[tuple[str, int], float] = {}
    for member in members:
        key = member.text, 0 if columns is None else columns[member.term]
        mentions[key] = max(mentions.get(key, 0), member.reviews)
    return sum(mentions.values())
