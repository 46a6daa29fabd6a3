"""Brute force, written from the documentation."""

import numpy as np
from scipy.spatial.distance import cdist

from pixrex.evolution.generation import generations
from pixrex.selection.search import Selection
from pixrex.settings.select import SelectSettings


def squared_distances(queries, references, factors):
    """Rounded to 32 significant bits, as the tie rule says."""
    mantissas, exponents = np.frexp(cdist(queries * factors, references * factors, "sqeuclidean"))
    return np.ldexp(np.floor(mantissas * 2**32 + 0.5), exponents - 32)


def classify(distances, labels, neighbours=1):
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :neighbours]
    return np.array([np.bincount(labels[rows]).argmax() for rows in nearest])


def leave_one_out(values, labels, factors, neighbours=1, groups=None):
    groups = np.arange(len(values)) if groups is None else groups
    distances = squared_distances(values, values, factors)
    distances[groups[:, None] == groups] = np.inf
    return np.mean(classify(distances, labels, neighbours) == labels)


def blobs(rows=90, useful=3, noise=5, classes=3, seed=0, spread=2.5):
    """The useful columns come first."""
    random = np.random.default_rng(seed)
    labels = random.permutation(rows) % classes
    values = random.normal(size=(rows, useful + noise))
    values[:, :useful] += spread * (labels[:, None] == np.arange(useful) % classes)
    return values, labels


def prepare(values, labels, groups=None, constraints=None, **settings):
    checked = SelectSettings.checked({"population": 16, "generations": 8} | settings)
    return Selection(values, labels, checked, groups=groups, constraints=constraints)


def finish(selection):
    """Run to the end; return the outcome and the last generation."""
    *_, last = generations(selection.search)
    return selection.result(), last
