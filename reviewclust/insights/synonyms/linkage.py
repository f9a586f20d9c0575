"""Average linkage with a limit on size. Importing SciPy's would take longer than running this."""

import numpy as np

from reviewclust.arrays import Floats


def link(likeness: Floats, least: float, most_members: int) -> list[list[int]]:
    """Keep joining the two likest clusters, while their members are on average at least this alike."""
    between = likeness.astype(np.float32)
    np.fill_diagonal(between, -np.inf)
    clusters = [[item] for item in range(len(between))]
    while clusters:
        one, other = sorted(divmod(int(between.argmax()), len(between)))
        if between[one, other] < least:
            break
        size, other_size = len(clusters[one]), len(clusters[other])
        if size + other_size > most_members:
            between[one, other] = between[other, one] = -np.inf
            continue
        mean = (size * between[one] + other_size * between[other]) / (size + other_size)
        between[one] = between[:, one] = mean
        between[other] = between[:, other] = -np.inf
        clusters[one], clusters[other] = clusters[one] + clusters[other], []
    return [sorted(cluster) for cluster in clusters if cluster]
