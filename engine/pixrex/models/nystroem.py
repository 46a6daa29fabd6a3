"""Ridge regression on the kernel to some landmarks: the Nystroem method."""

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.models.rbf import Rbf
from pixrex.parallel import blocks, thread_map

PENALTY = 0.01
_JITTER = 1e-3  # keeps the kernel among the landmarks invertible in float32
_ROWS_AT_ONCE = 2048
_TILE = 256


def nystroem_ridge(
    landmarks: Floats, gamma: float, points: Floats, targets: Integers, jobs: int | None
) -> tuple[Floats, Floats]:
    """Weights [landmark, class] and intercepts that fit +1 for a point's class, -1 for the rest.

    Points stream through in blocks, so memory depends on the landmarks alone. Their kernel values
    are whitened first, which lets float32 do. Nearly all the time goes into two matrix products,
    each with a triangle to skip, so they are taken in tiles.
    """
    from scipy.linalg import cho_factor, cho_solve

    kernel, count = Rbf(landmarks, gamma), len(landmarks)
    whitening = _inverse_cholesky(kernel(landmarks))
    shares = (np.bincount(targets) / len(targets)).astype(np.float32)
    gram, moments = np.zeros((count, count)), np.zeros((count, len(shares)))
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
        add_block(points[some], 2 * ((targets[some, None] == np.arange(len(shares))) - shares))
    gram.flat[:: count + 1] += PENALTY
    # LAPACK works in place on the transpose, whose upper triangle is the one that was filled.
    solution = cho_solve(cho_factor(gram.T, overwrite_a=True, check_finite=False), moments)
    return whitening.T @ solution.astype(np.float32), 2 * shares - 1


def _inverse_cholesky(matrix: Floats) -> Floats:
    """The lower triangular W with W @ matrix @ W.T = I, in the matrix's own memory."""
    from scipy.linalg import cholesky
    from scipy.linalg.lapack import strtri

    matrix.flat[:: len(matrix) + 1] += _JITTER
    upper = cholesky(matrix.T, overwrite_a=True, check_finite=False)
    inverse: Floats = strtri(upper, overwrite_c=True)[0]
    return inverse.T
