"""k-means on a few long vectors, known only by their inner products."""

import numpy as np

from reviewclust.arrays import Floats, Ints

STARTS = 30


def cluster_vectors(gram: Floats, n_clusters: int, seed: int) -> Ints:
    """The best of several descents by single moves. No cluster is empty."""
    rng = np.random.default_rng(seed)
    found = [_settle(gram, rng.permutation(len(gram)) % n_clusters) for _ in range(STARTS)]
    return max(found, key=lambda labels: float(np.vdot(gram, averaging(labels))))


def averaging(labels: Ints) -> Floats:
    """The matrix that replaces each vector by the mean of its cluster."""
    together = labels[:, None] == labels
    return together / together.sum(axis=1)


def move_gains(gram: Floats, labels: Ints) -> Floats:
    """The fall in squared error if a vector moved to a cluster; −∞ if it is there, or is alone."""
    members = np.eye(labels.max() + 1)[labels]
    sizes = members.sum(axis=0)
    inner = gram @ members / sizes
    distances = gram.diagonal()[:, None] - 2 * inner + (members * inner).sum(axis=0) / sizes
    own = sizes[labels]
    saved = (members * distances).sum(axis=1) * own / np.maximum(own - 1, 1)
    gains = saved[:, None] - distances * sizes / (sizes + 1)
    return np.where((members == 0) & (own > 1)[:, None], gains, -np.inf)


def in_order_of_appearance(labels: Ints) -> Ints:
    """The same partition, numbered so that equal partitions have equal labels."""
    _, first, position = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[position]


def _settle(gram: Floats, labels: Ints) -> Ints:
    while (gains := move_gains(gram, labels)).max() > 1e-12 * gram.trace():
        vector, cluster = np.unravel_index(gains.argmax(), gains.shape)
        labels[vector] = cluster
    return in_order_of_appearance(labels)
