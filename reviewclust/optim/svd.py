"""A truncated singular value decomposition, by random projection (Halko, Martinsson and Tropp)."""

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats

SPARE_DIRECTIONS = 10
POWER_STEPS = 2


def leading_directions(matrix: sparse.sparray, count: int) -> tuple[Floats, Floats]:
    """Up to `count` leading left singular vectors, as columns, and their singular values.

    scikit-learn has this too, but importing it takes longer than training on a small file.
    """
    matrix = sparse.csr_array(matrix, dtype=np.float32)
    width = min(count + SPARE_DIRECTIONS, *matrix.shape)
    basis = matrix @ np.random.default_rng(0).standard_normal((matrix.shape[1], width), np.float32)
    for _ in range(POWER_STEPS):
        basis = matrix @ (matrix.T @ _orthonormal(basis))
    basis = _orthonormal(basis)
    squares, turn = _principal_axes(matrix.T @ basis)
    return basis @ turn[:, :count], np.sqrt(squares[:count])


def _orthonormal(columns: Floats) -> Floats:
    squares, turn = _principal_axes(columns)
    return columns @ (turn / np.sqrt(squares)).astype(np.float32)


def _principal_axes(columns: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of columnsᵀcolumns that are more than rounding, largest first, and their vectors."""
    precise = columns.astype(np.float64)
    squares, turn = np.linalg.eigh(precise.T @ precise)
    kept = np.flatnonzero(squares > 1e-12 * squares.max(initial=0))[::-1]
    return squares[kept], turn[:, kept]
