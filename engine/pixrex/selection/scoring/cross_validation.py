"""Scores from any scikit-learn estimator, scorer and splitter."""

import copy
import hashlib
from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv, cross_val_score
from sklearn.utils.parallel import Parallel, delayed

from pixrex.arrays import Array, Floats
from pixrex.errors import DataError
from pixrex.neighbours.weighing import weigh
from pixrex.selection.scoring.rows import class_targets
from pixrex.selection.scoring.scorers import Score, Scorer


class EstimatorScorer(Scorer):
    """The mean cross-validated score, on splits that are drawn once. It stands as accuracy too."""

    def __init__(
        self,
        estimator: Any,
        data: tuple[Array, Array, Array | None],
        scoring: Any,
        cv: Any,
        seed: int,
        jobs: int | None,
    ) -> None:
        self.jobs = jobs
        self._values, labels, groups = data
        if is_classifier(estimator):
            class_targets(labels)
        estimator = _seeded(estimator, seed)
        self._cross_validate = partial(
            cross_val_score,
            estimator,
            y=labels,
            scoring=check_scoring(estimator, scoring),
            cv=list(_splitter(cv, labels, groups, is_classifier(estimator), seed).split(*data)),
            error_score="raise",
        )
        # A search comes back to many genomes, and the front measures the best once more.
        self._known: dict[bytes, float] = {}

    def measure(self, weights: Floats) -> Score:
        (score,) = self.scores([weights])
        return Score(score, score)

    def scores(self, batch: Sequence[Floats]) -> list[float]:
        keys = [hashlib.blake2b(weights.tobytes()).digest() for weights in batch]
        fresh = {key: one for key, one in zip(keys, batch, strict=True) if key not in self._known}
        # Processes, because estimators may hold the GIL or share a random generator.
        folds = Parallel(n_jobs=self.jobs)(
            delayed(self._cross_validate)(weigh(self._values, np.sqrt(weights)))
            for weights in fresh.values()
        )
        self._known.update(zip(fresh, map(_mean_score, folds), strict=True))
        return [self._known[key] for key in keys]


def _seeded(estimator: Any, seed: int) -> Any:
    """A clone, with the seed wherever the user gave none."""
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))


def _splitter(cv: Any, labels: Array, groups: Array | None, classifier: bool, seed: int) -> Any:
    if groups is not None and (cv is None or isinstance(cv, Integral)):
        by_group = StratifiedGroupKFold if classifier else GroupKFold
        cv = by_group(cv or min(5, len(np.unique(groups))))
    splitter = check_cv(cv, labels, classifier=classifier)
    if getattr(splitter, "random_state", seed) is None:
        splitter = copy.copy(splitter)
        splitter.random_state = seed
    return splitter


def _mean_score(folds: Floats) -> float:
    if not np.isfinite(score := float(folds.mean())):
        raise DataError(
            f"Cross-validation gave a score of {score}. Use a scoring and a cv under which "
            "every split can be scored."
        )
    return score
