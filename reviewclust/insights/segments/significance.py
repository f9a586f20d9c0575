"""Whether groups of reviews differ from the other reviews by more than chance."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from reviewclust.arrays import Floats, Ints, ParallelArrays

# The chance that an interval misses, and that a run marks any difference or change in noise.
RISK = 0.05
# Reviews are compared with those whose length is within this factor.
LENGTH_STEP = 1.12


@dataclass(frozen=True)
class Observations(ParallelArrays):
    """By review, what decides how much it can show."""

    weights: Floats
    # What it adds to a variance: its weight squared, or more for a copy, since copies vary as one.
    squares: Floats
    lengths: Ints
    clusters: Ints


@dataclass(frozen=True)
class _Cells:
    """The reviews that one group has in one cluster are a cell."""

    members: sparse.csr_array  # cells × reviews, with their weights
    cluster_members: sparse.csr_array  # clusters × reviews, with their weights
    of_groups: sparse.csr_array  # groups × cells
    clusters: Ints  # by cell


class Contrast:
    """Each of some groups against all the reviews outside it. Groups may overlap.

    Values are sparse, reviews × topics. Results are groups × topics, or one column for all topics.
    """

    def __init__(self, reviews: Observations, members: sparse.csr_array) -> None:
        """`members` is reviews × groups, of 0 and 1."""
        self.reviews, self.members = reviews, members
        self.weight, self.rest_weight = self._totals(reviews.weights[:, None])
        self.squares, self.rest_squares = self._totals(reviews.squares[:, None])
        # As many different reviews of equal weight would say as much.
        self.size = ratio(self.weight**2, self.squares)
        self.rest_size = ratio(self.rest_weight**2, self.rest_squares)

    def means(self, values: sparse.csr_array) -> tuple[Floats, Floats]:
        """In the group, and in the rest."""
        own, rest = self._totals(_scaled(values, self.reviews.weights))
        return ratio(own, self.weight), ratio(rest, self.rest_weight)

    def p_of_shares(self, flags: sparse.csr_array) -> Floats:
        """Two-sided p-values for the gap between the shares of reviews that have a flag.

        The gap must show both in the plain shares and among reviews of like length. Longer reviews mention more
        of everything, and the second test alone would take padded reviews for ones that mention less.
        """
        own, rest = self.means(flags)
        inflation = self._inflation(flags, own * (1 - own), rest * (1 - rest))
        plain = _likelihood_root(own, rest, self.size / inflation, self.rest_size / inflation)
        own, rest, size, rest_size = self._at_like_length(flags)
        adjusted = _likelihood_root(own, rest, size / inflation, rest_size / inflation)
        return _two_sided(np.minimum(abs(plain), abs(adjusted)) * (plain * adjusted > 0), self.freedom)

    def p_of_means(self, values: sparse.csr_array) -> Floats:
        """Two-sided p-values for the gap between the means of a value that every review has, such as its rating."""
        (own, rest), (spread, rest_spread) = self.means(values), self._spreads(values)
        # A small group that happens to lack the rare low ratings would seem sure of itself.
        variance = ratio(np.maximum(spread, rest_spread), self.size) + ratio(rest_spread, self.rest_size)
        variance *= self._inflation(values, spread, rest_spread)
        freedom = np.minimum(self.freedom, np.minimum(self.size, self.rest_size) - 1)
        return _two_sided(ratio(abs(own - rest).round(12), np.sqrt(variance)), freedom)

    def margins(self, values: sparse.csr_array, usual_square: Floats, more_variance: Floats) -> Floats:
        """Half the interval of the group's own mean. `usual_square` is that of a value that is not 0, by topic."""
        own = self._own_residuals(values)
        clustered = ratio(self._products(own, own), self.weight**2)
        # A group may happen to lack the few reviews with a value. As in Agresti and Coull's interval, add some.
        independent = ratio(self._spreads(values)[0] + ratio(2 * usual_square, self.size), self.size)
        weights = self._cell_weights
        n_clusters = ratio(self.weight**2, self._by_group(weights**2))
        freedom = np.maximum(self._degrees_of_freedom(n_clusters), 1)
        variance = np.maximum(clustered * (1 + 1 / freedom), independent) + more_variance
        return special.stdtrit(freedom, 1 - RISK / 2) * np.sqrt(variance)

    def _totals(self, values: Floats | sparse.csr_array) -> tuple[Floats, Floats]:
        own = self.members.T @ values
        own, whole = own.toarray() if sparse.issparse(own) else own, values.sum(axis=0)
        return own, np.where(np.isclose(own, whole, rtol=1e-9, atol=0), 0, whole - own)

    def _spreads(self, values: sparse.csr_array) -> tuple[Floats, Floats]:
        """The variance of one review's value, in the group and in the rest."""
        (own, rest), (own_square, rest_square) = self.means(values), self.means(values * values)
        return np.maximum(own_square - own**2, 0), np.maximum(rest_square - rest**2, 0)

    def _at_like_length(self, flags: sparse.csr_array) -> tuple[Floats, Floats, Floats, Floats]:
        """Both sides' shares and sizes, weighted to one mix of lengths as by Mantel and Haenszel."""
        strata = (np.log(np.maximum(self.reviews.lengths, 1)) / np.log(LENGTH_STEP)).astype(int)
        (rows, groups), n_strata = self.members.nonzero(), strata.max() + 1
        shape = self.members.shape[1], n_strata, -1
        of_groups = _gathering(groups * n_strata + strata[rows], rows, (shape[0] * n_strata, len(strata)))
        of_all = _gathering(strata, np.arange(len(strata)), (n_strata, len(strata)))

        # Each of these is groups × strata × (the weight, the squares, and each topic's flags).
        weights, squares = self.reviews.weights, self.reviews.squares
        values = sparse.hstack([weights[:, None], squares[:, None], _scaled(flags, weights)], "csr")
        own, whole = (of_groups @ values).toarray().reshape(shape), (of_all @ values).toarray()
        # Each side counts at a length as far as the other side is there too.
        group_part = np.minimum(ratio(own[..., :1], whole[:, :1]), 1)
        shares, sizes = [], []
        for sums, factor in ((own, 1 - group_part), (whole - own, group_part)):
            weight = (factor * sums[..., :1]).sum(axis=1)
            shares.append(ratio((factor * sums[..., 2:]).sum(axis=1), weight))
            sizes.append(ratio(weight**2, (factor**2 * sums[..., 1:2]).sum(axis=1)))
        return shares[0], shares[1], sizes[0], sizes[1]

    # Clusters

    def _inflation(self, values: sparse.csr_array, spread: Floats, rest_spread: Floats) -> Floats:
        """The design effect: how many times the gap's variance exceeds that between independent reviews."""
        cells, rest_mean = self._cells, self.means(values)[1]
        of_clusters = cells.cluster_members @ values
        own = self._own_residuals(values)
        whole = _Residuals(of_clusters[cells.clusters], self._cluster_weights[cells.clusters], rest_mean)
        rest = _Residuals(whole.sums - own.sums, whole.weights - own.weights, rest_mean)
        # The rest is what a group leaves of the clusters that it has reviews in, and all other clusters whole.
        weights = self._cluster_weights
        of_all = (
            (of_clusters**2).sum(axis=0)
            - 2 * rest_mean * (weights @ of_clusters)
            + rest_mean**2 * (weights @ weights)
        )
        rest_sum = of_all - self._products(whole, whole) + self._products(rest, rest)
        own_sum = self._products(own, own)
        sandwich = self._of_gap(own_sum, self._products(own, rest), rest_sum)
        measured = ratio(sandwich, ratio(spread, self.size) + ratio(rest_spread, self.rest_size))

        # A group's few clusters may happen to agree. So also ask what the likeness within all clusters foretells.
        own_pairs, _, rest_pairs = self._pairs
        alike = own_sum - spread * self.squares + rest_sum - rest_spread * self.rest_squares
        at_most = spread * (own_pairs - self.squares) + rest_spread * (rest_pairs - self.rest_squares)
        correlation = np.clip(ratio(alike, at_most), 0, 1)
        if_all_alike = ratio(self._of_gap(*self._pairs), ratio(1, self.size) + ratio(1, self.rest_size))
        foretold = 1 + correlation * (if_all_alike - 1)
        return np.maximum(np.maximum(measured, foretold) * (1 + ratio(2, self.freedom)), 1)

    def _of_gap(self, own: Floats, mixed: Floats, rest: Floats) -> Floats:
        """From sums of squares and products of the two sides' totals, that of the gap between their means."""
        weight, rest_weight = self.weight, self.rest_weight
        return ratio(own, weight**2) - 2 * ratio(mixed, weight * rest_weight) + ratio(rest, rest_weight**2)

    @cached_property
    def _pairs(self) -> tuple[Floats, Floats, Floats]:
        """The weight of the pairs of reviews that share a cluster: in the group, across its border, and outside."""
        own, whole = self._cell_weights, self._cluster_weights[self._cells.clusters]
        rest = (self._cluster_weights**2).sum() + self._by_group((whole - own) ** 2 - whole**2)
        return self._by_group(own**2), self._by_group(own * (whole - own)), rest

    @cached_property
    def freedom(self) -> Floats:
        """The gap's degrees of freedom. The side that has fewer clusters sets it: one hotel cannot speak for a city."""
        own_pairs, _, rest_pairs = self._pairs
        own, rest = ratio(self.weight**2, own_pairs), ratio(self.rest_weight**2, rest_pairs)
        return self._degrees_of_freedom(np.minimum(own, rest))

    def _degrees_of_freedom(self, n_clusters: Floats) -> Floats:
        """By Satterthwaite's rule. Only the part of a variance that clusters could add has to be estimated."""
        own_pairs = self._pairs[0]
        part = np.clip(1 - ratio(self.squares, own_pairs), 1e-3, 1)
        return np.maximum(n_clusters - 1, 0).round(6) / part**2

    @cached_property
    def _cells(self) -> _Cells:
        clusters = np.unique(self.reviews.clusters, return_inverse=True)[1]
        (rows, groups), n_rows, n_clusters = self.members.nonzero(), len(clusters), clusters.max() + 1
        keys, cells = np.unique(groups.astype(np.int64) * n_clusters + clusters[rows], return_inverse=True)
        weigh = sparse.diags_array(self.reviews.weights)
        return _Cells(
            _gathering(cells, rows, (len(keys), n_rows)) @ weigh,
            _gathering(clusters, np.arange(n_rows), (n_clusters, n_rows)) @ weigh,
            _gathering(keys // n_clusters, np.arange(len(keys)), (self.members.shape[1], len(keys))),
            keys % n_clusters,
        )

    @cached_property
    def _cell_weights(self) -> Floats:
        return self._cells.members.sum(axis=1)

    @cached_property
    def _cluster_weights(self) -> Floats:
        return self._cells.cluster_members.sum(axis=1)

    def _by_group(self, by_cell: Floats) -> Floats:
        return (self._cells.of_groups @ by_cell)[:, None]

    def _own_residuals(self, values: sparse.csr_array) -> _Residuals:
        return _Residuals(self._cells.members @ values, self._cell_weights, self.means(values)[0])

    def _products(self, one: _Residuals, other: _Residuals) -> Floats:
        """Summed over each group's cells. Multiplied out, so that nothing as large as cells × topics is dense."""
        total = self._cells.of_groups
        return (
            (total @ (one.sums * other.sums)).toarray()
            - other.mean * (total @ _scaled(one.sums, other.weights)).toarray()
            - one.mean * (total @ _scaled(other.sums, one.weights)).toarray()
            + one.mean * other.mean * self._by_group(one.weights * other.weights)
        )


@dataclass(frozen=True)
class _Residuals:
    """By cell and topic, `sums` less `weights` times the group's `mean`."""

    sums: sparse.csr_array
    weights: Floats
    mean: Floats


def _likelihood_root(own: Floats, rest: Floats, size: Floats, rest_size: Floats) -> Floats:
    """The signed root of the likelihood-ratio statistic of a 2 × 2 table, with Yates's correction.

    Its tails are close to those of Fisher's exact test even for a count of two or three, where a gap over its
    standard error is far off. Unlike that test, it takes sizes that are not whole.
    """
    common = ratio(own * size + rest * rest_size, size + rest_size)
    surplus = (own - common) * size
    surplus = np.sign(surplus) * np.maximum(abs(surplus) - 0.5, 0)
    statistic = np.zeros_like(surplus)
    for n_reviews, more in ((size, surplus), (rest_size, -surplus)):
        for expected, extra in ((n_reviews * common, more), (n_reviews * (1 - common), -more)):
            statistic += 2 * special.kl_div(np.maximum(expected + extra, 0), np.maximum(expected, 1e-12))
    return np.sign(surplus) * np.sqrt(np.maximum(statistic, 0))


def _two_sided(statistic: Floats, freedom: Floats) -> Floats:
    return np.where(freedom > 0, 2 * special.stdtr(np.maximum(freedom, 1e-6), -statistic), 1.0)


def _gathering(places: Ints, items: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """The matrix that adds each item into its place."""
    return sparse.csr_array((np.ones(len(items)), (places, items)), shape)


def _scaled(values: sparse.csr_array, by_row: Floats) -> sparse.csr_array:
    data = values.data * np.repeat(by_row, np.diff(values.indptr))
    return sparse.csr_array((data, values.indices, values.indptr), values.shape)


def ratio(above: Floats | float, below: Floats) -> Floats:
    """Zero where there is nothing below."""
    return above / np.where(below > 1e-12, below, np.inf)
