"""Feature selection and weighting as a scikit-learn transformer."""

import copy
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils import check_array, check_consistent_length, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from pixrex.arrays import Array, Bools, Floats
from pixrex.errors import SettingsError
from pixrex.estimators.parameters import FOR_RUNS, estimator_settings
from pixrex.evolution.generation import generations
from pixrex.neighbours.weighing import weigh
from pixrex.selection.genes import Constraints
from pixrex.selection.scoring.cross_validation import EstimatorScorer
from pixrex.selection.scoring.preparation import fitting_rows
from pixrex.selection.search import Choice, Selection, at_most
from pixrex.settings.select import SelectSettings

Column = int | str


class GeneticSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Select or weight features with a genetic algorithm around k-NN, or around any estimator.

    Parameters
    ----------
    estimator, scoring, cv
        With none of these, fitness is a smooth leave-one-out k-NN score, which is by far the
        fastest. With any, it is the mean of `cross_val_score`; the estimator defaults to k-NN.
    max_features : int, optional
        A hard limit on the columns that are kept.
    weights : "binary", "continuous", "frequency" or a number of levels
    threshold : float
        Weights under this are forced to 0.
    keep : columns, optional
        Names, or indexes from 0, that are always kept.
    together : lists of columns, optional
        Each list goes in or out as one.
    n_neighbors : int
    method : "ga", "exhaustive", "sffs", "sbfs" or "random"
    population : int
    generations : int, optional
        By default 50, or 100 with more than 256 columns.
    preset : "default" or "paper"
    settings : dict, optional
        Any other setting of `pixrex select`, such as `{"islands": 4, "size_penalty": 0.01}`.
    n_jobs : int, optional
        Threads; by default all cores. With an estimator, processes; by default one.
    random_state : int, RandomState or None

    Attributes
    ----------
    support_, weights_ : (n_features_in_,) arrays
    scales_ : (n_features_in_,) array
        `transform` multiplies each kept column by its scale and by the root of its weight.
    train_score_ : float
        The exact leave-one-out accuracy, or else the cross-validated score.
    front_ : list of (weights, size, fitness, accuracy)
        By size, each selection that is more accurate than all smaller ones. See `resized`.
    frequency_ : (n_features_in_,) array, or None
        How often the GA selected each column.
    history_ : list of (best, median, diversity)
        Fitness, generation by generation.
    n_evaluations_, n_generations_ : int
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        max_features: int | None = None,
        weights: str | int = "binary",
        threshold: float = 0.0,
        keep: Sequence[Column] | None = None,
        together: Sequence[Sequence[Column]] | None = None,
        n_neighbors: int = 1,
        scoring: Any = None,
        cv: Any = None,
        method: str = "ga",
        population: int = 50,
        generations: int | None = None,
        preset: str = "default",
        settings: Mapping[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.max_features = max_features
        self.weights = weights
        self.threshold = threshold
        self.keep = keep
        self.together = together
        self.n_neighbors = n_neighbors
        self.scoring = scoring
        self.cv = cv
        self.method = method
        self.population = population
        self.generations = generations
        self.preset = preset
        self.settings = settings
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search. No row is scored against rows of its own group."""
        settings = self._checked_settings()
        values, labels = validate_data(self, X, y, ensure_min_samples=2, **self._accepted())
        if values.dtype == bool:
            values = values.astype(np.uint8)
        if self.estimator is None or is_classifier(self.estimator):
            check_classification_targets(labels)
        if groups is not None:
            groups = column_or_1d(groups)
            check_consistent_length(values, groups)
        selection = self._selection(values, labels, groups, settings)
        self.history_ = []
        for generation in generations(selection.search, settings.time_limit):
            self.history_.append(generation.statistics)
        self.n_evaluations_, self.n_generations_ = generation.evaluations, generation.number
        result = selection.result()
        self.scales_, self.frequency_ = selection.scales, result.frequency
        self.front_ = list(result.front)
        return self._take(result.best)

    def transform(self, X: Any) -> Array:
        """The kept columns, weighted so that Euclidean k-NN on them is the k-NN that was scored."""
        check_is_fitted(self)
        return weigh(validate_data(self, X, reset=False, **self._accepted()), self._factors)

    def inverse_transform(self, X: Any) -> Array:
        """The kept columns in their own units and places, with zeros between."""
        check_is_fitted(self)
        spread = super().inverse_transform(check_array(X, **self._accepted()))
        return weigh(spread, 1 / np.where(self.support_, self._factors, 1))

    def resized(self, max_features: int) -> Self:
        """A fitted copy that keeps the front's largest selection of at most this size."""
        check_is_fitted(self)
        place = at_most(max_features, [choice.size for choice in self.front_])
        return copy.copy(self)._take(self.front_[place])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if self.estimator is not None:
            tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags

    @property
    def _factors(self) -> Floats:
        return np.asarray(self.scales_ * np.sqrt(self.weights_))

    @property
    def _cross_validates(self) -> bool:
        return any(part is not None for part in (self.estimator, self.scoring, self.cv))

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def _take(self, choice: Choice) -> Self:
        self.weights_, self.support_ = choice.weights, choice.weights > 0
        self.train_score_ = choice.accuracy
        return self

    def _accepted(self) -> dict[str, Any]:
        return {"ensure_all_finite": "allow-nan" if get_tags(self).input_tags.allow_nan else True}

    def _checked_settings(self) -> SelectSettings:
        own = {
            "preset": self.preset,
            "max_features": self.max_features,
            "weights": str(self.weights),
            "threshold": self.threshold,
            "neighbours": self.n_neighbors,
            "method": self.method,
            "keep": None,  # these two go to the search as columns, not as text
            "together": None,
        }
        unused = dict.fromkeys(("size", "validation_share"), FOR_RUNS)
        if self._cross_validates:
            reason = "does not apply with estimator, scoring or cv"
            unused |= dict.fromkeys(("classifier", "fitness", "subsample"), reason)
        return estimator_settings(self, SelectSettings, own, unused)

    def _selection(
        self, values: Array, labels: Array, groups: Array | None, settings: SelectSettings
    ) -> Selection:
        blocks = _listed(self.together)
        if any(isinstance(block, str | Integral) for block in blocks):
            raise SettingsError("together must be a list of lists, such as [[0, 1], [4, 5]].")
        constraints = Constraints(self._indexes(self.keep), [*map(self._indexes, blocks)])
        scorer, scales = None, None
        if self._cross_validates:
            estimator = self.estimator
            if estimator is None:
                estimator = KNeighborsClassifier(self.n_neighbors)
                scales = fitting_rows(values, labels, groups, settings).scales
            data = values if scales is None else values * scales, labels, groups
            scorer = EstimatorScorer(
                estimator, data, self.scoring, self.cv, settings.seed, self.n_jobs
            )
        return Selection(
            values,
            labels,
            settings,
            groups=groups,
            constraints=constraints,
            scorer=scorer,
            scales=scales,
        )

    def _indexes(self, columns: Any) -> list[int]:
        names = {name: index for index, name in enumerate(getattr(self, "feature_names_in_", ()))}
        indexes = []
        for column in _listed(columns):
            index: Any = names.get(column) if isinstance(column, str) else column
            whole = isinstance(index, Integral) and not isinstance(index, bool)
            if not whole or not -self.n_features_in_ <= index < self.n_features_in_:
                raise SettingsError(
                    f"There is no column {column!r}. Give an index from 0 to "
                    f"{self.n_features_in_ - 1}, or a name if X is a DataFrame."
                )
            indexes.append(int(index) % self.n_features_in_)
        return indexes


def _listed(columns: Any) -> list[Any]:
    if columns is None:
        return []
    return [columns] if isinstance(columns, str | Integral) else list(columns)
