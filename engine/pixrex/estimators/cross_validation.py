"""A selection's score from any scikit-learn estimator, scorer and splitter."""

import copy
import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import has_fit_parameter

from pixrex.arrays import Array, Floats, Integers
from pixrex.errors import DataError
from pixrex.estimators.selector_input import weigh_table
from pixrex.selection.scoring.rows import class_targets
from pixrex.selection.scoring.scorers import Score, Scorer

Params = Mapping[str, Any]

_PROBES = 5  # subsets of different sizes, on which the score's unit is measured


@dataclass(frozen=True)
class CrossValidation:
    """An estimator, a scorer and splits that are drawn once."""

    estimator: Any
    scorer: Any
    splits: list[tuple[Integers, Integers]]
    labels: Array
    fit_params: Params
    score_params: Params

    @classmethod
    def of(
        cls, estimator: Any, scoring: Any, cv: Any, labels: Array, groups: Array | None, seed: int
    ) -> Self:
        if is_classifier(estimator):
            class_targets(labels)
        estimator = _seeded(estimator, seed)
        splitter = _splitter(cv, labels, groups, is_classifier(estimator), seed)
        splits = list(splitter.split(labels[:, None], labels, groups))
        return cls(estimator, check_scoring(estimator, scoring), splits, labels, {}, {})

    def given(self, params: Params, *, by_request: bool) -> Self:
        """With the extra arguments of `fit`.

        Without metadata routing they go to the estimator, and `sample_weight` to the scorer too.
        """
        if by_request and params and get_config()["enable_metadata_routing"]:
            router = MetadataRouter(owner="GeneticSelector")
            for name, method in ("estimator", "fit"), ("scorer", "score"):
                mapping = MethodMapping().add(caller="fit", callee=method)
                router.add(method_mapping=mapping, **{name: getattr(self, name)})
            routed = process_routing(router, "fit", **params)
            return replace(self, fit_params=routed.estimator.fit, score_params=routed.scorer.score)
        fit_params = dict(params)
        if (weights := fit_params.pop("sample_weight", None)) is None:
            return replace(self, fit_params=fit_params)
        last, prefix = self.estimator, ""
        while isinstance(last, Pipeline):
            name, last = last.steps[-1]
            prefix += f"{name}__"
        if has_fit_parameter(last, "sample_weight"):
            fit_params[f"{prefix}sample_weight"] = weights
        return replace(self, fit_params=fit_params, score_params={"sample_weight": weights})

    def __call__(self, table: Any) -> float | Exception:
        """The mean score, or what kept the estimator from having one."""
        try:
            score = float(np.mean([self._score(table, *split) for split in self.splits]))
        except Exception as error:  # An estimator may refuse columns in any way that it likes.
            return error
        return score if math.isfinite(score) else ValueError(f"The score is {score}.")

    def _score(self, table: Any, train: Integers, test: Integers) -> float:
        model, labels = clone(self.estimator), self.labels
        model.fit(_safe_indexing(table, train), labels[train], **self._at(train, self.fit_params))
        params = self._at(test, self.score_params)
        return float(self.scorer(model, _safe_indexing(table, test), labels[test], **params))

    def _at(self, rows: Integers, params: Params) -> Params:
        return {
            name: _safe_indexing(value, rows) if np.shape(value)[:1] == self.labels.shape else value
            for name, value in params.items()
        }


class EstimatorScorer(Scorer):
    """The cross-validated score, which stands as accuracy too. Minus infinity marks the unfit."""

    def __init__(
        self, validation: CrossValidation, table: Any, seed: int, jobs: int | None
    ) -> None:
        self.jobs = jobs
        self._validation, self._table, self._seed = validation, table, seed
        # A search comes back to many genomes, and the front measures the best once more.
        self._known: dict[bytes, float] = {}
        self._first_failure: Exception | None = None

    @cached_property
    def unit(self) -> float:
        """How far the best of a few random subsets scores above itself with its rows shuffled."""
        random = np.random.default_rng(self._seed)
        rows, columns = self._table.shape
        order = random.permutation(columns)
        probes = [(order < size) * 1.0 for size in np.geomspace(columns, 1, _PROBES).round()]
        scores = self.scores(probes)
        table = weigh_table(self._table, probes[int(np.argmax(scores))])
        chance = self._validation(_safe_indexing(table, random.permutation(rows)))
        gap = math.inf if isinstance(chance, Exception) else abs(max(scores) - chance)
        return gap if math.isfinite(gap) else 0.0

    def measure(self, weights: Floats) -> Score:
        (score,) = self.scores([weights])
        return Score(score, score)

    def scores(self, batch: Sequence[Floats]) -> list[float]:
        keys = [hashlib.blake2b(weights.tobytes()).digest() for weights in batch]
        fresh = {key: one for key, one in zip(keys, batch, strict=True) if key not in self._known}
        # Processes, because estimators may hold the GIL or share a random generator.
        outcomes = Parallel(n_jobs=self.jobs)(
            delayed(self._validation)(weigh_table(self._table, np.sqrt(weights)))
            for weights in fresh.values()
        )
        for key, outcome in zip(fresh, outcomes, strict=True):
            if isinstance(outcome, Exception):
                self._first_failure, outcome = self._first_failure or outcome, -math.inf
            self._known[key] = outcome
        return [self._known[key] for key in keys]

    def check_fit(self, score: float) -> None:
        """Refuse a result that is unfit: then so was every selection that was tried."""
        if not math.isfinite(score):
            failure = self._first_failure
            raise DataError(
                "The estimator could not be fitted and scored on any selection. The first "
                f"failure was {type(failure).__name__}: {failure}"
            ) from failure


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
