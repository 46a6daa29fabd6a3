"""Finding copies of one picture: saved again, brightened, or slightly turned, shifted or scaled."""

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.parallel import blocks, serial_blas
from pixrex.preprocessing.filters import blur, thumbnails, unit_rows

SIDE = 16  # of a fingerprint. Smaller images are too often alike by chance
_NEIGHBOURS = 6  # of each image, that are looked at closely
_CLOSE = 0.004  # of the usual squared distance between two images


def fingerprints(images: Array) -> Floats:
    """A row for each image of a stack, which is the same at any size, brightness and contrast."""
    parts = (images[some].astype(np.float32) for some in blocks(len(images), 1024))
    with serial_blas():
        small = np.concatenate([thumbnails(part, SIDE) for part in parts])
        return unit_rows(blur(small.reshape(-1, SIDE, SIDE), 0.8).reshape(len(images), -1))


def near_copies(prints: Floats, targets: Integers) -> Integers:
    """For each fingerprint, the number of the first that is a copy of it in its class."""
    groups, limit = np.arange(len(prints)), _CLOSE * 2 * float(prints.var(axis=0).sum())
    with serial_blas():
        for rows in np.split(np.argsort(targets, kind="stable"), np.cumsum(np.bincount(targets))):
            if len(rows) > 2:
                groups[rows] = rows[_copies_in_class(prints[rows], limit)]
    return groups


def largest_group(class_size: Array | int) -> Array:
    """Images that are over a third of their class are alike because the class is."""
    return np.asarray(np.maximum(2, class_size // 3))


def _copies_in_class(prints: Floats, limit: float) -> Integers:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, links = len(prints), []
    for some in blocks(count, 512):
        kept = min(count, _NEIGHBOURS + 1)
        nearest = np.argpartition(-prints[some] @ prints.T, kept - 1, axis=1)[:, :kept]
        rows, ranks = np.nonzero(_tangent_distances(prints[some], prints[nearest]) <= limit + 1e-6)
        links.append((rows + some.start, nearest[rows, ranks]))
    ends = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(count, count))
    components = connected_components(graph.tocsr(), directed=False)[1]
    _, firsts, sizes = np.unique(components, return_index=True, return_counts=True)
    is_small = sizes[components] <= largest_group(count)
    return np.where(is_small, firsts[components], np.arange(count))


def _tangent_distances(prints: Floats, others: Floats) -> Floats:
    """[image, other]: the squared distance that is left after the best small affine warp."""
    differences = others - prints[:, None]
    halfway = (prints[:, None] + differences / 2).reshape(*others.shape[:2], SIDE, SIDE)
    down, across = np.gradient(halfway, axis=(2, 3))
    y, x = np.indices((SIDE, SIDE), np.float32) / SIDE - np.float32(0.5)
    moves = [down, across, across * y - down * x, down * y + across * x]
    tangents = np.stack(moves, axis=2).reshape(*others.shape[:2], len(moves), -1)
    overlaps = tangents @ differences[..., None]
    gram = tangents @ tangents.swapaxes(2, 3) + 1e-6 * np.eye(len(moves))
    explained = (overlaps * np.linalg.solve(gram, overlaps)).sum(axis=(2, 3))
    return np.asarray(np.square(differences).sum(axis=2) - explained)
