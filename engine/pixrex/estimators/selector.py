"""Feature selection and weighting as a scikit-learn transformer."""

import copy
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from pixrex.arrays import Array, Bools, Floats, Integers
from pixrex.data.encoding import Encoder
from pixrex.errors import DataError, SettingsError
from pixrex.estimators.cross_validation import CrossValidation, EstimatorScorer
from pixrex.estimators.parameters import FOR_RUNS, FOR_TRAINING_ROWS, estimator_settings
from pixrex.estimators.selector_input import (
    FitArguments,
    encoded_like,
    is_frame,
    needs_encoding,
    read_cells,
    weigh_table,
)
from pixrex.evolution.generation import generations
from pixrex.neighbours.weighing import weigh
from pixrex.selection.genes import Constraints, by_feature
from pixrex.selection.scoring.preparation import fitting_rows
from pixrex.selection.scoring.tuning import choose_neighbours
from pixrex.selection.search import Choice, Selection, at_most
from pixrex.settings.select import SelectSettings

Column = int | str


class GeneticSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Select or weight features with a genetic algorithm around k-NN, or around any estimator.

    Parameters
    ----------
    estimator, scoring, cv
        With none of these, fitness is a smooth leave-one-out k-NN score, which is by far the
        fastest. With any, it is the mean cross-validated score; the estimator defaults to k-NN.
    min_features, max_features : int, optional
        Hard limits on the features that are kept. A category counts as one.
    weights : "bagged", "binary", "continuous", "frequency" or a number of levels, optional
        By default bagged; with an estimator, a scoring, a cv or another method, binary.
    threshold : float
        Weights under this are forced to 0.
    keep : columns, optional
        Names, or indexes from 0, that are always kept.
    together : lists of columns, optional
        Each list goes in or out as one.
    n_neighbors : int, optional
        The k of plain k-NN. By default k is chosen, for a vote weighted by distance and class.
    method : "ga", "exhaustive", "sffs", "sbfs" or "random"
    population : int
    generations : int, optional
        By default from 50 to 200, by the numbers of features and rows.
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
    n_neighbors_ : int
        The k that was given or chosen.
    train_score_ : float
        The exact leave-one-out accuracy, balanced under a weighted vote; or else the
        cross-validated score.
    oob_score_ : float, or None
        That accuracy under weights from the bags that lacked each row, which is not optimistic.
    front_ : list of (weights, size, fitness, accuracy)
        By size, each selection that is more accurate than all smaller ones. See `resized`.
    frequency_ : (n_features_in_,) array, or None
        How often the GA selected each column.
    history_ : list of (best, median, diversity)
        Fitness, generation by generation.
    n_evaluations_, n_generations_ : int
    """

    __metadata_request__fit: ClassVar = {"sample_weight": True}

    def __init__(
        self,
        estimator: Any = None,
        *,
        min_features: int = 1,
        max_features: int | None = None,
        weights: str | int | None = None,
        threshold: float = 0.0,
        keep: Sequence[Column] | None = None,
        together: Sequence[Sequence[Column]] | None = None,
        n_neighbors: int | None = None,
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
        self.min_features = min_features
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

    def fit(self, X: Any, y: Any, groups: Any = None, **params: Any) -> Self:
        """Search. No row is scored against rows of its own group.

        `params` may hold `sample_weight`, and other arguments for the estimator's `fit`.
        """
        settings = self._checked_settings()
        if y is None:
            raise DataError("GeneticSelector requires y to be passed, but the target y is None.")
        cells = read_cells(self, X, reset=True)
        labels = column_or_1d(
            check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True
        )
        groups = None if groups is None else column_or_1d(groups)
        check_consistent_length(cells.values, labels, groups, params.get("sample_weight"))
        if self.estimator is None or is_classifier(self.estimator):
            check_classification_targets(labels)
        self._encoder: Encoder | None = Encoder.fit(cells)
        prepare = self._around_an_estimator if self._cross_validates else self._around_knn
        table = X if is_frame(X) else cells.values
        selection = prepare(FitArguments(table, cells, labels, groups, params), settings)
        self.history_ = []
        for generation in generations(selection.search, settings.time_limit):
            self.history_.append(generation.statistics)
        self.n_evaluations_, self.n_generations_ = generation.evaluations, generation.number
        result, owners = selection.result(), self._owners
        if isinstance(scorer := selection.objective.scorer, EstimatorScorer):
            scorer.check_fit(result.best.accuracy)
        self.n_neighbors_ = result.neighbours
        self.oob_score_ = result.out_of_bag_score
        self.scales_ = by_feature(selection.scales, owners)
        self.frequency_ = None if result.frequency is None else by_feature(result.frequency, owners)
        best, *self.front_ = (
            choice._replace(weights=by_feature(choice.weights, owners))
            for choice in (result.best, *result.front)
        )
        return self._take(best)

    def transform(self, X: Any) -> Any:
        """The kept columns, as they were scored: weighted, and encoded if that was needed."""
        check_is_fitted(self)
        cells = read_cells(self, X, reset=False)
        if self._encoder:
            return weigh(self._encoder.transform(cells), self._factors)
        return weigh_table(X if cells.levels else cells.values, self._factors)

    def inverse_transform(self, X: Any) -> Array:
        """The kept columns in their own units and places, with zeros between."""
        check_is_fitted(self)
        values, kept = check_array(X, ensure_all_finite="allow-nan"), self._factors > 0
        if values.shape[1] != kept.sum():
            raise DataError(f"X has {values.shape[1]} columns, but transform gives {kept.sum()}.")
        spread = np.zeros((len(values), len(kept)), values.dtype)
        spread[:, kept] = values
        return weigh(spread, 1 / np.where(kept, self._factors, 1))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """A name for each column of `transform`. That of an encoded category is "job=clerk"."""
        kept = iter(super().get_feature_names_out(input_features))
        categories = self._encoder.categories if self._encoder else {}
        names = []
        for feature, name in zip(np.flatnonzero(self.support_).tolist(), kept, strict=True):
            names += [f"{name}={category}" for category in categories.get(feature, ())] or [name]
        return np.array(names, object)

    def resized(self, max_features: int) -> Self:
        """A fitted copy that keeps the front's largest selection of at most this size."""
        check_is_fitted(self)
        place = at_most(max_features, [choice.size for choice in self.front_])
        return copy.copy(self)._take(self.front_[place])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _factors(self) -> Floats:
        return np.asarray(self.scales_ * np.sqrt(self.weights_))[self._owners]

    @property
    def _owners(self) -> Integers:
        return self._encoder.owners if self._encoder else np.arange(self.n_features_in_)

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

    def _checked_settings(self) -> SelectSettings:
        own = {
            "preset": self.preset,
            "min_features": self.min_features,
            "max_features": self.max_features,
            "weights": None if self.weights is None else str(self.weights),
            "threshold": self.threshold,
            "neighbours": self.n_neighbors,
            "method": self.method,
            "keep": None,  # these two go to the search as columns, not as text
            "together": None,
        }
        unused = dict.fromkeys(("size", *FOR_TRAINING_ROWS), FOR_RUNS)
        if self._cross_validates:
            reason = "does not apply with estimator, scoring or cv"
            unused |= dict.fromkeys(("classifier", "fitness", "subsample", "votes"), reason)
            if self.weights == "bagged":
                raise SettingsError(f"weights = bagged {reason}. Use another kind of weights.")
            own["weights"] = own["weights"] or "binary"
        settings = estimator_settings(self, SelectSettings, own, unused)
        # A k that is given is that of scikit-learn's k-NN, which is what will follow.
        is_plain = self._cross_validates or (
            self.n_neighbors and "votes" not in (self.settings or ())
        )
        return settings.changed(votes="equal") if is_plain else settings

    def _around_knn(self, given: FitArguments, settings: SelectSettings) -> Selection:
        _, cells, labels, groups, params = given
        if unknown := params.keys() - {"sample_weight"}:
            raise SettingsError(f"fit was given {min(unknown)}, but there is no estimator for it.")
        assert self._encoder
        return Selection(
            self._encoder.transform(cells),
            labels,
            settings,
            groups=groups,
            importance=_checked_weights(params.get("sample_weight")),
            constraints=self._constraints(),
        )

    def _around_an_estimator(self, given: FitArguments, settings: SelectSettings) -> Selection:
        table, cells, labels, groups, params = given
        assert self._encoder
        estimator, scales, values = self.estimator, None, self._encoder.transform(cells)
        if estimator is None:
            rows = fitting_rows(values, labels, groups, None, settings)
            neighbours = choose_neighbours(rows, np.ones(values.shape[1]), settings)
            # Each split trains on fewer rows than were tuned on, but on half at least.
            neighbours = settings.neighbours or min(neighbours, max(1, len(labels) // 2))
            settings, scales = settings.changed(neighbours=neighbours), rows.scales
            estimator, table = KNeighborsClassifier(neighbours), values * scales
        validation = CrossValidation.of(
            estimator, self.scoring, self.cv, labels, groups, settings.seed
        ).given(params, by_request=self.estimator is not None)
        if self.estimator is not None:
            # It gets gaps and categories as they are, unless it can only take them encoded.
            if needs_encoding(cells) and isinstance(validation(table), Exception):
                table = encoded_like(table, cells, self._encoder)
            else:
                self._encoder, values = None, cells.values
        scorer = EstimatorScorer(validation, table, settings.seed, self.n_jobs)
        return Selection(
            values, labels, settings, constraints=self._constraints(), scorer=scorer, scales=scales
        )

    def _constraints(self) -> Constraints:
        blocks = _listed(self.together)
        if any(isinstance(block, str | Integral) for block in blocks):
            raise SettingsError("together must be a list of lists, such as [[0, 1], [4, 5]].")
        return Constraints(self._indexes(self.keep), [*map(self._indexes, blocks)], self._owners)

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


def _checked_weights(sample_weight: Any) -> Floats | None:
    if sample_weight is None:
        return None
    weights: Floats = column_or_1d(sample_weight, dtype=np.float64)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise DataError("sample_weight must hold finite numbers of at least 0, not all zero.")
    return np.asarray(weights / weights.mean())


def _listed(columns: Any) -> list[Any]:
    if columns is None:
        return []
    return [columns] if isinstance(columns, str | Integral) else list(columns)
