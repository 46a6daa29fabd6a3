"""Brute force, written from the documentation."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from pixrex.evolution.generation import generations
from pixrex.selection.search import Selection
from pixrex.settings.select import SelectSettings


def squared_distances(queries, references, factors):
    """Rounded to 32 significant bits, as the tie rule says."""
    mantissas, exponents = np.frexp(cdist(queries * factors, references * factors, "sqeuclidean"))
    return np.ldexp(np.floor(mantissas * 2**32 + 0.5), exponents - 32)


def classify(distances, labels, neighbours=1, weighted=False):
    predicted = []
    for row in distances:
        order = np.argsort(row, kind="stable")
        voters, votes = order[:neighbours], np.ones(neighbours)
        if weighted and neighbours > 1:
            horizon = np.sqrt(row[order[neighbours]]) or 1
            votes = 1 + 2**-20 - np.sqrt(row[voters]) / horizon
            votes /= np.bincount(labels)[labels[voters]]
        predicted.append(np.bincount(labels[voters], votes).argmax())
    return np.array(predicted)


def leave_one_out(values, labels, factors, neighbours=1, groups=None, weighted=False):
    """Under a weighted vote, the accuracy is balanced."""
    groups = np.arange(len(values)) if groups is None else groups
    distances = squared_distances(values, values, factors)
    distances[groups[:, None] == groups] = np.inf
    predicted = classify(distances, labels, neighbours, weighted)
    return (balanced_accuracy_score if weighted else accuracy_score)(labels, predicted)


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
