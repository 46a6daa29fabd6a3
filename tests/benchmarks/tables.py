"""Selection on eight real tables, beside three filters and scikit-learn's sequential selector.

Every method gets the same splits, scaling and weighted k-NN, with k tuned on the training rows.
Some tables alone: python -m tests.benchmarks.tables DATA [TABLE ...]
"""

import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SequentialFeatureSelector, f_classif
from sklearn.model_selection import StratifiedKFold

from pixrex.io.loading import load_split
from pixrex.models.evaluation import balanced_accuracy
from pixrex.neighbours.nearest import Space, nearest
from pixrex.neighbours.voting import Vote
from pixrex.runs.process.runner import start_run
from pixrex.selection.scoring.preparation import fitting_rows
from pixrex.selection.scoring.tuning import choose_neighbours
from pixrex.settings.select import SelectSettings

TABLES = {
    "sonar": {"data": "sonar.csv"},
    "ionosphere": {"data": "ionosphere.arff"},
    "pima": {"data": "pima.csv"},
    "wdbc": {"data": "wdbc.csv"},
    "credit": {"data": "credit.csv", "label": "default"},
    "arrhythmia": {"data": "arrhythmia.data"},
    "leukemia": {"data": "leukemia.mat"},
    "madelon": {"data": "madelon.mat"},
}
SEEDS = range(10)
SIZES = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200])
TRIED_NEIGHBOURS = 1, 3, 7, 15, 33, 75
SEQUENTIAL_SECONDS = 5  # of processor time, for one split


class WeightedNeighbours(ClassifierMixin, BaseEstimator):
    """pixrex's k-NN."""

    def __init__(self, neighbours=1):
        self.neighbours = neighbours

    def fit(self, values, labels):
        self.classes_, self.targets_ = np.unique(labels, return_inverse=True)
        self.values_ = values
        return self

    def predict_each(self, values, ladder):
        space = Space(self.values_, np.ones(values.shape[1]))
        keys = nearest(space.place(values), space.place(self.values_), max(ladder) + 1, 1)
        return [self.classes_[Vote.among(self.targets_, k, True).winners(keys)] for k in ladder]

    def predict(self, values):
        return self.predict_each(values, [self.neighbours])[0]


def k_best(values, labels):
    """The order in which SelectKBest takes columns."""
    return np.argsort(-np.nan_to_num(f_classif(values, labels)[0]), kind="stable")


def relief_f(values, labels, neighbours=10):
    """Kononenko's ReliefF, with every row."""
    values = values / np.maximum(np.ptp(values, axis=0), 1e-12)
    distances = squareform(pdist(values, "cityblock")) + np.diag(np.full(len(values), np.inf))
    classes, targets, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    worth = np.zeros(values.shape[1])
    for target in range(len(classes)):
        members = np.flatnonzero(targets == target)
        near = members[np.argsort(distances[:, members], axis=1)[:, :neighbours]]
        signs = np.where(targets == target, -1, sizes[target] / (len(values) - sizes[targets]))
        for column in near.T:
            worth += signs @ np.abs(values - values[column]) / near.shape[1]
    return np.argsort(-worth, kind="stable")


def mrmr(values, labels):
    """Ding and Peng's F-statistic over mean correlation, the default of the mrmr package."""
    relevance = np.nan_to_num(f_classif(values, labels)[0])
    standard = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-12)
    chosen, redundancy = [relevance.argmax()], np.zeros(len(relevance))
    while len(chosen) < min(SIZES[-1], len(relevance)):
        redundancy += np.maximum(np.abs(standard[:, chosen[-1]] @ standard) / len(values), 1e-3)
        quotients = relevance / redundancy
        quotients[chosen] = -1
        chosen.append(quotients.argmax())
    return np.append(chosen, np.setdiff1d(np.arange(len(relevance)), chosen))


def filtered(rank, values, labels, neighbours):
    """The first columns of a ranking, as many as do best when each of 5 folds ranks anew."""
    sizes = [*SIZES[values.shape[1] > SIZES], values.shape[1]]
    predicted = np.empty((len(sizes), len(TRIED_NEIGHBOURS), len(labels)), labels.dtype)
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(values, labels):
        ranked = values[:, rank(values[train], labels[train])]
        for place, size in enumerate(sizes):
            classifier = WeightedNeighbours().fit(ranked[train, :size], labels[train])
            predicted[place][:, test] = classifier.predict_each(
                ranked[test, :size], TRIED_NEIGHBOURS
            )
    scores = [max(balanced_accuracy(labels, each) for each in by_k) for by_k in predicted]
    return rank(values, labels)[: sizes[np.argmax(scores)]]


class OutOfTime(BaseException):
    """Not an Exception, which scikit-learn would take for a bad score."""


def sequential(values, labels, neighbours):
    """Forward selection, for as long as it gains."""
    deadline = time.process_time() + SEQUENTIAL_SECONDS

    def scoring(classifier, values, labels):
        if time.process_time() > deadline:
            raise OutOfTime
        return balanced_accuracy(labels, classifier.predict(values))

    classifier = WeightedNeighbours(min(neighbours, 33))
    selector = SequentialFeatureSelector(classifier, tol=1e-3, scoring=scoring)
    return selector.fit(values, labels).get_support(indices=True)


PEERS = {
    "SelectKBest": partial(filtered, k_best),
    "ReliefF": partial(filtered, relief_f),
    "mRMR": partial(filtered, mrmr),
    "sequential": sequential,
}


def score_peer(select, settings):
    """Its balanced test accuracy, and how many features it keeps."""
    split = load_split(settings)
    train, test = split.train, split.test
    rows = fitting_rows(train.values, train.labels, train.groups, None, settings)
    weights = np.ones(len(rows.scales))
    columns = select(
        train.values * rows.scales, train.labels, choose_neighbours(rows, weights, settings)
    )
    weights = np.isin(np.arange(len(weights)), columns) * 1.0
    classifier = WeightedNeighbours(choose_neighbours(rows, weights, settings))
    classifier.fit((train.values * rows.scales)[:, columns], train.labels)
    predicted = classifier.predict((test.values * rows.scales)[:, columns])
    return balanced_accuracy(test.labels, predicted), len(set(train.schema.owners[columns]))


def score_peers(runs):
    figures = {}
    for name, select in PEERS.items():
        with warnings.catch_warnings(action="ignore"):  # of constant columns and small classes
            try:
                figures[name] = np.mean([score_peer(select, each) for each in runs], axis=0)
            except OutOfTime:
                figures[name] = np.full(2, np.nan)
    return figures


def score_pixrex(runs):
    with tempfile.TemporaryDirectory() as home:
        results = [start_run(each, f"{home}/{each.seed}") for each in runs]
    whole = [(one.baseline_balanced_accuracy, len(one.findings.weights)) for one in results]
    kept = [(one.balanced_accuracy, len(one.findings.selected)) for one in results]
    return {"pixrex": np.mean(kept, axis=0), "all features": np.mean(whole, axis=0)}


def plan(data, table):
    values = TABLES[table] | {"data": str(data / "tables" / TABLES[table]["data"])}
    return [SelectSettings(seed=seed, **values) for seed in SEEDS]


def print_row(name, cells):
    print(f"{name:16}" + "".join(f"{cell:>15}" for cell in cells), flush=True)


def run(data: Path, tables=tuple(TABLES)) -> None:
    print(f"Balanced test accuracy (features), means over {len(SEEDS)} splits")
    print_row("", ["pixrex", "all features", *PEERS])
    accuracies = []
    for table in tables:
        figures = score_pixrex(plan(data, table)) | score_peers(plan(data, table))
        accuracies.append([100 * accuracy for accuracy, _ in figures.values()])
        cells = (f"{100 * share:.1f} ({size:.0f})" for share, size in figures.values())
        print_row(table, ["out of time" if "nan" in cell else cell for cell in cells])
    leads = np.nanmean(np.array(accuracies)[:, :1] - accuracies, axis=0)
    print_row("pixrex leads by", ["", *(f"{lead:+.1f}" for lead in leads[1:])])


if __name__ == "__main__":
    run(Path(sys.argv[1]).resolve(), sys.argv[2:] or tuple(TABLES))
