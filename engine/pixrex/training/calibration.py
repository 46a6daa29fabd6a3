"""Calibrating a classifier's scores by cross-validation within the training rows."""

from collections.abc import Callable

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.splits import identical_rows, rank_in_class
from pixrex.models.parts import Classifier
from pixrex.models.probabilities import Calibration
from pixrex.parallel import serial_blas, thread_map
from pixrex.settings.common import RunSettings

FOLDS = 4
SCORED_ROWS = 1200  # at most, over all folds: plenty for the few numbers that are fitted


def calibrate(
    fit: Callable[[Array, Integers], Classifier],
    features: Array,
    targets: Integers,
    groups: Array | None,
    settings: RunSettings,
) -> Calibration:
    """Fit probabilities to the scores of rows that the classifier was not trained on."""
    held = held_out_scores(fit, features, targets, groups, settings)
    return Calibration.fit(*held) if held else Calibration()


def held_out_scores(
    fit: Callable[[Array, Integers], Classifier],
    features: Array,
    targets: Integers,
    groups: Array | None,
    settings: RunSettings,
) -> tuple[Floats, Integers] | None:
    """The scores of such rows, and their classes; None if no row can be spared."""

    def score(held: Integers) -> Floats:
        classifier = fit(np.delete(features, held, axis=0), np.delete(targets, held))
        return classifier.decide(features[held]).consistent_scores()

    folds = _folds(targets, groups, settings.seed)
    if not folds:  # such as with a single writer: then only copies are kept together
        folds = _folds(targets, identical_rows(features), settings.seed)
    if not folds:
        return None
    with serial_blas():
        scores = thread_map(score, folds, settings.jobs)
    return np.concatenate(scores), targets[np.concatenate(folds)]


def _folds(targets: Integers, groups: Array | None, seed: int) -> list[Integers]:
    """Rows to hold out in turn: whole groups, and never the last rows of a class."""
    order = np.random.default_rng(seed).permutation(len(targets))
    if groups is None:
        places = rank_in_class(targets[order]) + targets[order]
    else:
        places = np.unique(groups[order], return_inverse=True)[1]
    folds = []
    for fold in range(FOLDS):
        is_held = places % FOLDS == fold
        held = order[is_held & np.isin(targets[order], targets[order[~is_held]])]
        if groups is not None:  # a group is held whole, so it is groups that are sampled
            first = groups[held[: SCORED_ROWS // FOLDS]]
            held = held[np.isin(groups[held], first)]
        else:
            held = held[: SCORED_ROWS // FOLDS]
        folds.append(held)
    return [held for held in folds if len(held)]
