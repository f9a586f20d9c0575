"""The rule that prefers a simple model to one that is hardly better."""

import numpy as np
from numpy.typing import ArrayLike


def first_adequate(errors: ArrayLike, share: float, floor: float = 0.0) -> int:
    """The index of the first error within `share` of the lowest. List the simplest candidates first.

    `floor` is a difference too small to matter even where the lowest error is zero.
    """
    errors = np.asarray(errors)
    return int(np.argmax(errors <= errors.min() * (1 + share) + floor))
