"""Ridge regression on a Gaussian kernel, fitting +1 for a point's class and -1 for the rest."""

from typing import NamedTuple

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.models.rbf import Rbf
from pixrex.parallel import blocks, thread_map

PENALTY = 0.01
_JITTER = 1e-3  # keeps the kernel among the landmarks invertible in float32
_ROWS_AT_ONCE = 2048
_TILE = 256


class Solution(NamedTuple):
    """Scores for the classes, as weighted sums of the kernel to some landmarks."""

    kernel: Rbf
    weights: Floats  # [landmark, class]
    intercepts: Floats  # [class]

    def scores(self, points: Floats) -> Floats:
        """[point, class]"""
        return self.kernel(points) @ self.weights + self.intercepts


def solve_exactly(gamma: float, points: Floats, targets: Integers) -> Solution:
    """With every point a landmark, one factorization does it."""
    from scipy.linalg import cho_solve

    kernel, means = Rbf(points, gamma), _mean_signs(targets)
    factor = _cholesky(kernel(points), PENALTY)
    return Solution(kernel, cho_solve((factor, False), _centred_signs(targets, means)), means)


def solve_on_landmarks(
    landmarks: Floats, gamma: float, points: Floats, targets: Integers, jobs: int | None
) -> Solution:
    """The Nystroem method, whose time is linear in the points.

    Points stream through in blocks, so memory depends on the landmarks alone. Their kernel values
    are whitened first, which lets float32 do. Nearly all the time goes into two matrix products,
    each with a triangle to skip, so they are taken in tiles.
    """
    from scipy.linalg import cho_solve
    from scipy.linalg.lapack import strtri

    kernel, count, means = Rbf(landmarks, gamma), len(landmarks), _mean_signs(targets)
    whitening = strtri(_cholesky(kernel(landmarks), _JITTER), overwrite_c=True)[0].T
    gram, moments = np.zeros((count, count)), np.zeros((count, len(means)))
    tiles = blocks(count, _TILE)[::-1]  # the longest first, so that threads finish together

    def add_block(rows: Floats, wanted: Floats) -> None:
        white = np.empty((count, len(rows)), np.float32)

        def whiten(some: slice) -> None:
            raw = kernel(rows[some]).T
            for tile in tiles:
                white[tile, some] = whitening[tile, : tile.stop] @ raw[: tile.stop]

        def add_tile(tile: slice) -> None:
            gram[tile, : tile.stop] += white[tile] @ white[: tile.stop].T
            moments[tile] += white[tile] @ wanted

        thread_map(whiten, blocks(len(rows), 2 * _TILE), jobs)
        thread_map(add_tile, tiles, jobs)

    for some in blocks(len(points), _ROWS_AT_ONCE):
        add_block(points[some], _centred_signs(targets[some], means))
    white_weights = cho_solve((_cholesky(gram, PENALTY), False), moments)
    return Solution(kernel, whitening.T @ white_weights.astype(np.float32), means)


def _mean_signs(targets: Integers) -> Floats:
    return (2 * np.bincount(targets) / len(targets) - 1).astype(np.float32)


def _centred_signs(targets: Integers, means: Floats) -> Floats:
    return np.where(targets[:, None] == np.arange(len(means)), 1 - means, -1 - means)


def _cholesky(matrix: Floats, ridge: float) -> Floats:
    """The upper U with U.T @ U = matrix + ridge * I, from its lower triangle and in its memory."""
    from scipy.linalg import cholesky

    matrix.flat[:: len(matrix) + 1] += ridge
    upper: Floats = cholesky(matrix.T, overwrite_a=True, check_finite=False)
    return upper
