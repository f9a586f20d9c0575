"""Average linkage with a limit on size. Importing SciPy's would take longer than running this."""

import numpy as np

from reviewclust.arrays import Floats


def link(likeness: Floats, least: float, most_members: int, weights: Floats | None = None) -> list[list[int]]:
    """Keep joining the two likest clusters, while their members are on weighted average at least this alike."""
    between = likeness.astype(np.float32)
    np.fill_diagonal(between, -np.inf)
    weights = np.ones(len(between), np.float32) if weights is None else weights.astype(np.float32)
    clusters = [[item] for item in range(len(between))]
    while clusters:
        one, other = sorted(divmod(int(between.argmax()), len(between)))
        if between[one, other] < least:
            break
        if len(clusters[one]) + len(clusters[other]) > most_members:
            between[one, other] = between[other, one] = -np.inf
            continue
        total = weights[one] + weights[other]
        mean = (weights[one] * between[one] + weights[other] * between[other]) / total
        weights[one] = total
        between[one] = between[:, one] = mean
        between[other] = between[:, other] = -np.inf
        clusters[one], clusters[other] = clusters[one] + clusters[other], []
    return [sorted(cluster) for cluster in clusters if cluster]
