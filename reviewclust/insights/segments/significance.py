"""Whether groups of reviews differ from the other reviews by more than chance."""

import numpy as np
from scipy import sparse, special

from reviewclust.arrays import Floats, Ints

# The chance that an interval misses, and that a run marks any difference or change in noise.
RISK = 0.05
# Reviews are compared with those whose length is within this factor.
LENGTH_STEP = 1.12


class Contrast:
    """Each of some groups against all the reviews outside it. Groups may overlap.

    Values are sparse, reviews × topics. Results are groups × topics, or one column for all topics.
    Those "by side" have an axis before that: the group, and then the rest.
    """

    def __init__(
        self, members: sparse.csr_array, weights: Floats, squares: Floats, lengths: Ints, clusters: Ints
    ) -> None:
        """`members` is reviews × groups, of 0 and 1, and the others are by review.

        `squares` is what a review adds to a variance: its weight squared, or more for copies, which vary as one.
        """
        self.members, self.weights, self.squares = members, weights, squares
        self.strata = (np.log(np.maximum(lengths, 1)) / np.log(LENGTH_STEP)).astype(int)
        self.cells = _Cells(members, weights, clusters)
        self.total_weights, self.total_squares = map(self._totals, (weights[:, None], squares[:, None]))
        # By side: as many different reviews of equal weight would say as much.
        self.sizes = ratio(self.total_weights**2, self.total_squares)
        self.n_clusters = ratio(self.total_weights**2, self.cells.pairs)
        # The side that has fewer clusters sets the gap's freedom: one hotel cannot speak for a city.
        self.freedom = self._degrees_of_freedom(self.n_clusters.min(axis=0))

    def counts(self, flags: sparse.csr_array) -> Ints:
        """Of the group's reviews, whatever their weights."""
        return (self.members.T @ flags).toarray().round().astype(int)

    def means(self, values: sparse.csr_array) -> Floats:
        """By side."""
        return ratio(self._totals(_scaled(values, self.weights)), self.total_weights)

    def p_of_shares(self, flags: sparse.csr_array) -> Floats:
        """Two-sided p-values for the gap between the shares of reviews that have a flag.

        The gap must show both in the plain shares and among reviews of like length. Longer reviews mention more
        of everything, and the second test alone would take padded reviews for ones that mention less.
        """
        shares = self.means(flags)
        design_effect = self._design_effect(flags, shares, shares * (1 - shares))
        plain = _likelihood_root(shares, self.sizes / design_effect)
        shares, sizes = self._at_like_length(flags)
        adjusted = _likelihood_root(shares, sizes / design_effect)
        return _two_sided(np.minimum(abs(plain), abs(adjusted)) * (plain * adjusted > 0), self.freedom)

    def p_of_means(self, values: sparse.csr_array) -> Floats:
        """Two-sided p-values for the gap between the means of a value that every review has, such as its rating."""
        means, spreads = self._moments(values)
        # A small group that happens to lack the rare low ratings would seem sure of itself.
        variance = ratio(np.maximum(spreads, spreads[1]), self.sizes).sum(axis=0)
        variance *= self._design_effect(values, means, spreads)
        freedom = np.minimum(self.freedom, self.sizes.min(axis=0) - 1)
        return _two_sided(ratio(abs(means[0] - means[1]).round(12), np.sqrt(variance)), freedom)

    def margins(self, values: sparse.csr_array, usual_square: Floats, more_variance: Floats) -> Floats:
        """Half the interval of the group's own mean. `usual_square` is that of a value that is not 0, by topic."""
        (means, spreads), size = self._moments(values), self.sizes[0]
        clustered = ratio(self.cells.own_squares(values, means[0]), self.total_weights[0] ** 2)
        # A group may happen to lack the few reviews with a value. As in Agresti and Coull's interval, add some.
        independent = ratio(spreads[0] + ratio(2 * usual_square, size), size)
        freedom = np.maximum(self._degrees_of_freedom(self.n_clusters[0]), 1)
        variance = np.maximum(clustered * (1 + 1 / freedom), independent) + more_variance
        return special.stdtrit(freedom, 1 - RISK / 2) * np.sqrt(variance)

    def _totals(self, values: Floats | sparse.csr_array) -> Floats:
        """By side."""
        own = self.members.T @ values
        own, whole = own.toarray() if sparse.issparse(own) else own, values.sum(axis=0)
        return np.array([own, np.where(np.isclose(own, whole, rtol=1e-9, atol=0), 0, whole - own)])

    def _moments(self, values: sparse.csr_array) -> tuple[Floats, Floats]:
        """By side, the mean and the variance of one review's value."""
        means = self.means(values)
        return means, np.maximum(self.means(values * values) - means**2, 0)

    def _at_like_length(self, flags: sparse.csr_array) -> tuple[Floats, Floats]:
        """By side, the shares and the sizes, weighted to one mix of lengths as by Mantel and Haenszel."""
        (rows, groups), strata = self.members.nonzero(), self.strata
        n_groups, n_strata = self.members.shape[1], strata.max() + 1
        of_groups = _gathering(groups * n_strata + strata[rows], rows, (n_groups * n_strata, len(strata)))
        of_all = _gathering(strata, np.arange(len(strata)), (n_strata, len(strata)))
        values = sparse.hstack([np.c_[self.weights, self.squares], _scaled(flags, self.weights)], "csr")
        own = (of_groups @ values).toarray().reshape(n_groups, n_strata, -1)
        whole = (of_all @ values).toarray()
        # Each of these is sides × groups × strata × topics, or one column for all topics.
        weights, squares, flagged = np.split(np.array([own, whole - own]), [1, 2], axis=3)
        # Each side counts at a length as far as the other side is there too.
        group_part = np.minimum(ratio(weights[0], whole[:, :1]), 1)
        factors = np.array([1 - group_part, group_part])
        weight, square = (factors * weights).sum(axis=2), (factors**2 * squares).sum(axis=2)
        return ratio((factors * flagged).sum(axis=2), weight), ratio(weight**2, square)

    def _design_effect(self, values: sparse.csr_array, means: Floats, spreads: Floats) -> Floats:
        """How many times the gap's variance exceeds that between independent reviews."""
        squares, crossed = self.cells.residual_products(values, means)
        measured = ratio(self._of_gap(squares, crossed), ratio(spreads, self.sizes).sum(axis=0))
        # A group's few clusters may happen to agree. So also ask what the likeness within all clusters foretells.
        alike = (squares - spreads * self.total_squares).sum(axis=0)
        at_most = (spreads * (self.cells.pairs - self.total_squares)).sum(axis=0)
        correlation = np.clip(ratio(alike, at_most), 0, 1)
        if_all_alike = self._of_gap(self.cells.pairs, self.cells.crossed_pairs)
        foretold = 1 + correlation * (ratio(if_all_alike, ratio(1, self.sizes).sum(axis=0)) - 1)
        return np.maximum(np.maximum(measured, foretold) * (1 + ratio(2, self.freedom)), 1)

    def _of_gap(self, squares: Floats, crossed: Floats) -> Floats:
        """From the variances of the two sides' totals and their covariance, that of the gap between their means."""
        weights = self.total_weights
        return ratio(squares, weights**2).sum(axis=0) - 2 * ratio(crossed, weights.prod(axis=0))

    def _degrees_of_freedom(self, n_clusters: Floats) -> Floats:
        """By Satterthwaite's rule. Only the part of a variance that clusters could add has to be estimated."""
        part = np.clip(1 - ratio(self.total_squares[0], self.cells.pairs[0]), 1e-3, 1)
        return np.maximum(n_clusters - 1, 0).round(6) / part**2


# By cell, the weighted sums of values and the weights; and by group, the mean that residuals are taken from.
_Residuals = tuple[sparse.csr_array, Floats, Floats]


class _Cells:
    """Sums over clusters, for a sandwich estimate. The reviews that one group has in one cluster are a cell."""

    def __init__(self, members: sparse.csr_array, weights: Floats, clusters: Ints) -> None:
        clusters = np.unique(clusters, return_inverse=True)[1]
        (rows, groups), n_rows, n_clusters = members.nonzero(), len(clusters), clusters.max() + 1
        keys, cells = np.unique(groups.astype(np.int64) * n_clusters + clusters[rows], return_inverse=True)
        self.clusters = keys % n_clusters  # by cell
        self.into_cells = sparse.csr_array((weights[rows], (cells, rows)), (len(keys), n_rows))
        self.into_clusters = sparse.csr_array((weights, (clusters, np.arange(n_rows))))
        self.into_groups = _gathering(keys // n_clusters, np.arange(len(keys)), (members.shape[1], len(keys)))
        self.weights, self.cluster_weights = self.into_cells.sum(axis=1), self.into_clusters.sum(axis=1)
        # The weight of the pairs of reviews that share a cluster: by side, and across the group's border.
        ones, zeros = sparse.csr_array(np.ones((n_rows, 1))), np.zeros((2, members.shape[1], 1))
        self.pairs, self.crossed_pairs = self.residual_products(ones, zeros)

    def own_squares(self, values: sparse.csr_array, mean: Floats) -> Floats:
        """The squares of the group's residuals, summed over the clusters."""
        own = self.into_cells @ values, self.weights, mean
        return self._products(own, own)

    def residual_products(self, values: sparse.csr_array, means: Floats) -> tuple[Floats, Floats]:
        """Summed over the clusters: the squares of the residuals by side, and the products of the two sides'."""
        (mean, rest_mean), weights = means, self.cluster_weights
        sums, of_clusters = self.into_cells @ values, self.into_clusters @ values
        own = sums, self.weights, mean
        whole = of_clusters[self.clusters], weights[self.clusters], rest_mean
        rest = whole[0] - sums, whole[1] - self.weights, rest_mean
        # The rest is what a group leaves of the clusters that it has reviews in, and all other clusters whole.
        of_all = (of_clusters**2).sum(axis=0) - 2 * rest_mean * (weights @ of_clusters)
        of_all += rest_mean**2 * (weights @ weights)
        rest_squares = of_all - self._products(whole, whole) + self._products(rest, rest)
        return np.array([self._products(own, own), rest_squares]), self._products(own, rest)

    def _products(self, one: _Residuals, other: _Residuals) -> Floats:
        """Summed over each group's cells. Multiplied out, so that nothing as large as cells × topics is dense."""
        (sums, weights, mean), (other_sums, other_weights, other_mean) = one, other
        return (
            (self.into_groups @ (sums * other_sums)).toarray()
            - other_mean * (self.into_groups @ _scaled(sums, other_weights)).toarray()
            - mean * (self.into_groups @ _scaled(other_sums, weights)).toarray()
            + mean * other_mean * (self.into_groups @ (weights * other_weights))[:, None]
        )


def _likelihood_root(shares: Floats, sizes: Floats) -> Floats:
    """The signed root of the likelihood-ratio statistic of a 2 × 2 table, with Yates's correction.

    Its tails are close to those of Fisher's exact test even for a count of two or three, where a gap over its
    standard error is far off. Unlike that test, it takes sizes that are not whole.
    """
    common = ratio((shares * sizes).sum(axis=0), sizes.sum(axis=0))
    surplus = (shares[0] - common) * sizes[0]
    surplus = np.sign(surplus) * np.maximum(abs(surplus) - 0.5, 0)
    expected = np.array([sizes * common, sizes * (1 - common)])
    observed = expected + np.array([[surplus, -surplus], [-surplus, surplus]])
    statistic = 2 * special.kl_div(np.maximum(observed, 0), np.maximum(expected, 1e-12)).sum(axis=(0, 1))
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
