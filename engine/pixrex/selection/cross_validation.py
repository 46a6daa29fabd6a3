"""Scores from any scikit-learn estimator, scorer and splitter."""

import copy
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv, cross_val_score
from sklearn.utils.parallel import Parallel, delayed

from pixrex.arrays import Array, Floats
from pixrex.errors import DataError
from pixrex.selection.judges import Judge, Measure
from pixrex.selection.rows import class_targets
from pixrex.selection.weighing import weigh


class EstimatorJudge(Judge):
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
        self._values, self._labels, groups = data
        if is_classifier(estimator):
            class_targets(self._labels)
        self._estimator = clone(estimator)
        unseeded = [
            name
            for name, value in self._estimator.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        self._estimator.set_params(**dict.fromkeys(unseeded, seed))
        self._scorer = check_scoring(self._estimator, scoring)
        if groups is not None and (cv is None or isinstance(cv, Integral)):
            by_group = StratifiedGroupKFold if is_classifier(estimator) else GroupKFold
            cv = by_group(cv or min(5, len(np.unique(groups))))
        splitter = check_cv(cv, self._labels, classifier=is_classifier(estimator))
        if getattr(splitter, "random_state", seed) is None:
            splitter = copy.copy(splitter)
            splitter.random_state = seed
        self._splits = list(splitter.split(*data))

    def measure(self, weights: Floats) -> Measure:
        score = cross_val_score(
            self._estimator,
            weigh(self._values, np.sqrt(weights)),
            self._labels,
            scoring=self._scorer,
            cv=self._splits,
            error_score="raise",
        ).mean()
        if not np.isfinite(score):
            raise DataError(
                f"Cross-validation gave a score of {score}. Use a scoring and a cv under which "
                "every split can be scored."
            )
        return Measure(float(score), float(score))

    def scores(self, batch: Sequence[Floats]) -> list[float]:
        # Processes, because estimators may hold the GIL or share a random generator.
        return list(Parallel(n_jobs=self.jobs)(delayed(self.score)(weights) for weights in batch))
