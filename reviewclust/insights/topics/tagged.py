"""Which reviews blame and praise each topic, and what the ratings say that is worth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from reviewclust.arrays import Floats, Ints
from reviewclust.insights.indexing import incidence
from reviewclust.model.clauses import BLAME, PRAISE
from reviewclust.model.findings import Impact
from reviewclust.selection.curve_fitting import non_negative_minimum

CONFIDENCE = 0.95

Drivers = tuple[list[str], list[str]]  # the words that lower a theme most, and those that raise it


@dataclass(frozen=True)
class Tagged:
    """One task's rated reviews. Arrays are by review, and matrices are reviews × topics, of 0 and 1."""

    rows: Ints  # numbered through all partitions
    ratings: Floats
    weights: Floats  # the user's, with the copies of a review weighing as one
    lengths: Ints  # in tokens
    clusters: Ints  # reviews of one cluster may be alike for a reason of their own
    mentions: sparse.csr_array
    complaints: sparse.csr_array
    praise: sparse.csr_array

    @classmethod
    def join(cls, parts: Sequence[Tagged]) -> Tagged:
        fields = list(zip(*(vars(part).values() for part in parts), strict=True))
        return cls(*map(np.concatenate, fields[:-3]), *(sparse.vstack(each, "csr") for each in fields[-3:]))

    def of_topics(self, topics: Ints) -> Tagged:
        fields = list(vars(self).values())
        return Tagged(*fields[:-3], *(matrix[:, topics] for matrix in fields[-3:]))

    def shares(self, flags: sparse.csr_array) -> Floats:
        return self.weights @ flags / self.weights.sum()


@dataclass(frozen=True)
class Costing:
    """By topic, from one regression of the rating on every topic's complaints and praise at once."""

    per_complaint: Floats  # what one review's complaint does to its rating, with the others held as they are
    per_praise: Floats
    complaint_variances: Floats
    praise_variances: Floats
    costs: Floats  # those two times their shares of all reviews
    gains: Floats
    cost_margins: Floats  # half of the interval
    impact_margins: Floats  # of cost + gain

    @classmethod
    def of(cls, tagged: Tagged) -> Costing:
        """Intervals allow for unequal noise, for clusters, and for chance in the shares as in the coefficients."""
        n_topics, weights = tagged.complaints.shape[1], tagged.weights / tagged.weights.sum()
        flags = sparse.hstack([tagged.complaints, tagged.praise], "csr", np.float64)
        design = sparse.hstack([flags, np.ones((len(weights), 1))], "csr")
        weighted = sparse.diags_array(weights) @ design
        gram, shares, mean = (design.T @ weighted).toarray(), weights @ flags, weights @ tagged.ratings
        inverse = np.linalg.pinv(gram, 1e-10, hermitian=True)
        # Blame cannot raise a rating, nor praise lower it. With few reviews, chance would often say otherwise.
        signs = np.repeat([BLAME, PRAISE], n_topics)
        covariances = (gram[:-1, :-1] - np.outer(shares, shares)) * np.outer(signs, signs)
        right = signs * (flags.T @ (weights * (tagged.ratings - mean)))
        effects = signs * non_negative_minimum(covariances, right) + 0.0 if covariances.any() else 0 * shares
        residuals = tagged.ratings - mean - (flags @ effects - shares @ effects)

        # To first order, each estimate is a sum over clusters of a linear function of these three things.
        clusters = np.unique(tagged.clusters, return_inverse=True)[1]
        by_cluster = incidence(clusters, np.arange(len(clusters)), (clusters.max() + 1, len(clusters)))
        sums = by_cluster @ sparse.hstack([sparse.diags_array(residuals) @ weighted, weighted], "csr")
        covariance = (sums.T @ sums).toarray()
        of_effects = np.hstack([inverse[:-1], np.zeros_like(inverse[:-1])])
        of_shares = np.hstack([np.zeros_like(inverse[:-1]), np.eye(len(shares)), -shares[:, None]])
        of_points = shares[:, None] * of_effects + effects[:, None] * of_shares

        # A topic that few clusters hold fits its own noise, and its variance is itself uncertain.
        holders = np.maximum(np.diff((by_cluster @ flags).tocsc().indptr), 2)

        def variances(functions: Floats, n_holders: Ints) -> Floats:
            plain = np.maximum(((functions @ covariance) * functions).sum(axis=1), 0)
            return plain * (n_holders / (n_holders - 1)) ** 2

        def margins(functions: Floats, n_holders: Ints) -> Floats:
            quantiles = special.stdtrit(n_holders - 1, (1 + CONFIDENCE) / 2)
            return quantiles * np.sqrt(variances(functions, n_holders))

        blame, praise = slice(n_topics), slice(n_topics, None)
        effect_variances = variances(of_effects, holders)
        return cls(
            effects[blame],
            effects[praise],
            effect_variances[blame],
            effect_variances[praise],
            (effects * shares)[blame],
            (effects * shares)[praise],
            margins(of_points[blame], holders[blame]),
            margins(of_points[blame] + of_points[praise], np.maximum(holders[blame], holders[praise])),
        )

    def of_topics(self, topics: Ints) -> Costing:
        return Costing(*(values[topics] for values in vars(self).values()))


def impacts_of(tagged: Tagged, costing: Costing, drivers: Sequence[Drivers]) -> list[Impact]:
    """By topic. A count is of rows, and a share is weighted as the rows are."""
    mentions, complaints, praises = (
        np.bincount(each.indices, minlength=each.shape[1]).tolist()
        for each in (tagged.mentions, tagged.complaints, tagged.praise)
    )
    shares, complaint_shares = tagged.shares(tagged.mentions), tagged.shares(tagged.complaints)
    rating_totals = (tagged.weights * tagged.ratings) @ tagged.complaints / tagged.weights.sum()
    costs, impacts = costing.costs, costing.costs + costing.gains
    return [
        Impact(
            reviews=mentions[topic],
            share=float(shares[topic]),
            complaints=complaints[topic],
            rating=float(rating_totals[topic] / complaint_shares[topic]) if complaints[topic] else None,
            cost=float(costs[topic]),
            cost_low=float(costs[topic] - costing.cost_margins[topic]),
            cost_high=float(costs[topic] + costing.cost_margins[topic]),
            praises=praises[topic],
            gain=float(costing.gains[topic]),
            impact=float(impacts[topic]),
            impact_low=float(impacts[topic] - costing.impact_margins[topic]),
            impact_high=float(impacts[topic] + costing.impact_margins[topic]),
            lowered_by=drivers[topic][0],
            raised_by=drivers[topic][1],
        )
        for topic in range(len(mentions))
    ]
