"""Scores that need only the classes' means: nearest centroid, and the divergence filter."""

import numpy as np
from scipy import linalg, sparse
from scipy.spatial.distance import cdist, pdist

from pixrex.arrays import Array, Floats, Integers
from pixrex.parallel import blocks
from pixrex.selection.scoring.margins import soft_margins
from pixrex.selection.scoring.rows import LabelledRows
from pixrex.selection.scoring.scorers import Score, Scorer
from pixrex.settings.select import SelectSettings

_BLOCK = 1024
_RIDGE = 1e-6  # of a column's variance, so that copied or noiseless columns can be inverted


def sums_by(values: Array, members: Integers) -> Floats:
    """For each number in `members`, the sum of its rows."""
    membership = sparse.csc_array((np.ones(len(members)), members, np.arange(len(members) + 1)))
    return np.asarray(membership @ values)


class CentroidScorer(Scorer):
    """Nearest centroid, with each row's fold taken out of the means."""

    def __init__(self, rows: LabelledRows, settings: SelectSettings) -> None:
        self.jobs = settings.jobs
        self._rows = rows
        self._by_margin = settings.criterion == "margin"
        sums, counts = sums_by(rows.values, rows.targets), np.bincount(rows.targets)
        self._means = sums / counts[:, None]
        # A cell is the rows of one class in one fold.
        cells, cell_of_row = np.unique(rows.folds * len(counts) + rows.targets, return_inverse=True)
        folds, targets = np.divmod(cells, len(counts))
        self._cells = sparse.csr_array((np.arange(1, len(cells) + 1), (folds, targets)))
        self._left = counts[targets] - np.bincount(cell_of_row)
        self._means_without = sums[targets] - sums_by(rows.values, cell_of_row)
        self._means_without /= np.maximum(self._left, 1)[:, None]

    def measure(self, weights: Floats) -> Score:
        scored = self._rows.scored
        margins, right = np.empty((2, len(scored)))
        for block in blocks(len(scored), _BLOCK):
            distances = self._distances(scored[block], weights)
            own = np.arange(len(distances)), self._rows.targets[scored[block]]
            right[block] = (distances.argmin(axis=1) == own[1]) & np.isfinite(distances[own])
            distances[own], distances[:, 0] = distances[:, 0].copy(), distances[own]
            present = np.isfinite(distances)
            distances /= distances.max(initial=0, where=present) or 1  # to fit a float32
            margins[block] = soft_margins(distances[..., None], present * 1.0, 1, 2)[:, 0]
        accuracy = self._rows.average(right)
        return Score(self._rows.average(margins) if self._by_margin else accuracy, accuracy)

    def _distances(self, asked: Integers, weights: Floats) -> Floats:
        columns = np.flatnonzero(weights)
        factors = (self._rows.scales * np.sqrt(weights))[columns]
        points = self._rows.values[asked][:, columns] * factors
        distances: Floats = cdist(points, self._means[:, columns] * factors, "sqeuclidean")
        touched = self._cells[self._rows.folds[asked]].tocoo()
        cells = touched.data - 1
        gaps = points[touched.row] - self._means_without[cells][:, columns] * factors
        corrected = np.einsum("ij,ij->i", gaps, gaps)
        distances[touched.row, touched.col] = np.where(self._left[cells], corrected, np.inf)
        return distances


class DivergenceScorer(Scorer):
    """The transformed divergence of each pair of classes, from 0 to 1, averaged."""

    def __init__(self, rows: LabelledRows, classifier: Scorer) -> None:
        self.jobs = classifier.jobs
        self._classifier = classifier
        spread = rows.values.std(axis=0, dtype=np.float64)
        standard = rows.values / np.where(spread > 0, spread, 1)
        self._means = sums_by(standard, rows.targets) / np.bincount(rows.targets)[:, None]
        standard -= self._means[rows.targets]
        standard /= np.sqrt(max(1, len(rows) - len(self._means)))
        # Of a tall table, the triangular factor has the same covariance in far fewer rows.
        self._residuals = np.asarray(np.linalg.qr(standard, mode="r"))

    def measure(self, weights: Floats) -> Score:
        return Score(self.score(weights), self._classifier.measure(weights).accuracy)

    def score(self, weights: Floats) -> float:
        residuals = self._residuals[:, weights > 0]
        covariance = residuals.T @ residuals + _RIDGE * np.eye(residuals.shape[1])
        root = linalg.cholesky(covariance, lower=True)
        whitened = linalg.solve_triangular(root, self._means[:, weights > 0].T, lower=True).T
        return float(np.mean(1 - np.exp(-pdist(whitened, "sqeuclidean") / 8)))
