"""The regex search as a scikit-learn transformer."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pixrex.arrays import Array, Floats
from pixrex.data.dataset import square_shape, without_channels
from pixrex.errors import DataError, SettingsError
from pixrex.estimators.parameters import FOR_RUNS, estimator_settings
from pixrex.evolution.generation import generations
from pixrex.evolution.loop import Evolution
from pixrex.matching.scans import Pattern
from pixrex.patterns.feature_map import FeatureMap
from pixrex.patterns.sample import choose_sample
from pixrex.patterns.search import RegexProblem
from pixrex.settings.evolve import EvolveSettings


class RegexFeaturizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Evolves regexes that tell classes of images apart, and counts their matches by region.

    Takes a stack of images (n, height, width), or flat rows.

    Parameters
    ----------
    n_patterns : int, optional
        Patterns to evolve. By default, 32 or 64, by the size of the images.
    patterns : list of str or (regex, scan), optional
        Fixed patterns such as "10+1" or "10+1@columns"; a bare regex scans rows. Nothing is then
        evolved, and `fit` needs no labels.
    shape : (height, width), optional
        How flat rows fold. By default a square if they make one of at least 4x4, else one line.
    thresholds : float or list of float, optional
        Ink is a value above the threshold. By default five, spread over the training values.
    population, generations : int, optional
        The size and length of the search. By default 100, and until the bank is full.
    settings : dict, optional
        Other settings of the features and the search, such as {"regions": "rows"}, or a
        {"preset": "blog"}.
    n_jobs : int, optional
        Threads; by default $PIXREX_JOBS or all cores. The result does not depend on it.
    random_state : int, RandomState or None

    Attributes
    ----------
    patterns_ : list of Pattern
        Each has a `regex` and a `scan`. Evolved ones come best first.
    feature_map_ : FeatureMap
        The shape, thresholds and regions in use.
    """

    def __init__(
        self,
        n_patterns: int | None = None,
        *,
        patterns: Sequence[str | tuple[str, str]] | None = None,
        shape: tuple[int, int] | None = None,
        thresholds: float | Sequence[float] | None = None,
        population: int | None = None,
        generations: int | None = None,
        settings: Mapping[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_patterns = n_patterns
        self.patterns = patterns
        self.shape = shape
        self.thresholds = thresholds
        self.population = population
        self.generations = generations
        self.settings = settings
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Choose thresholds and, unless they are given, evolve the patterns."""
        settings = self._settings()
        rows, shape = _flatten(X, settings.shape)
        if self.patterns is None:
            rows, y = validate_data(self, rows, y)
        else:
            rows = validate_data(self, rows)
        shape = shape or square_shape(rows.shape[1]) or (1, rows.shape[1])
        if shape[0] * shape[1] != rows.shape[1]:
            raise DataError(f"X has {rows.shape[1]} features, which do not fold into {shape}.")
        images = rows.reshape(-1, *shape)
        if self.patterns is None:
            self.feature_map_, self.patterns_ = _evolve(images, y, settings)
        else:
            self.feature_map_ = FeatureMap.fit(images, settings)
            given = [self.patterns] if isinstance(self.patterns, str) else self.patterns
            self.patterns_ = [Pattern.read(p) if isinstance(p, str) else Pattern(*p) for p in given]
            if not self.patterns_:
                raise SettingsError("patterns is empty. Give at least one, or None to evolve them.")
            self.feature_map_.transform(self.patterns_, images[:1], 1)  # raises on a bad one
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """A float32 feature for each pattern and region."""
        check_is_fitted(self)
        rows = validate_data(self, _flatten(X, self.feature_map_.shape)[0], reset=False)
        return self.feature_map_.transform(self.patterns_, rows, self.n_jobs)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """Names such as "10+1@rows:r0c2": regex, scan and region."""
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # for its checks
        return np.array(self.feature_map_.names(self.patterns_), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.target_tags.required = self.patterns is None
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _settings(self) -> EvolveSettings:
        thresholds = None if self.thresholds is None else np.ravel(self.thresholds).tolist()
        own = {"patterns": self.n_patterns, "shape": self.shape, "thresholds": thresholds}
        declared = EvolveSettings.declarations().values()
        unused = {setting.name: FOR_RUNS for setting in declared if setting.group == "Model"}
        return estimator_settings(self, EvolveSettings, own, unused)


def _evolve(
    images: Array, labels: Any, settings: EvolveSettings
) -> tuple[FeatureMap, list[Pattern]]:
    check_classification_targets(labels)
    classes, targets = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise DataError("y has 1 class. Patterns can only be evolved for two or more.")
    problem = RegexProblem(choose_sample(images, targets, settings), settings)
    search = Evolution(problem, settings)
    for _ in generations(search, settings.time_limit):
        pass
    bank = problem.result(search.population)
    return problem.sample.feature_map, [entry.pattern for entry in bank]


def _flatten(X: Any, shape: tuple[int, int] | None) -> tuple[Any, tuple[int, int] | None]:
    """Flat rows for scikit-learn to check, and the shape of an image if it is known."""
    stack = np.asarray(X) if isinstance(X, list | tuple) else X
    if getattr(stack, "ndim", 2) == 4:
        stack = without_channels(np.asarray(stack))
    if getattr(stack, "ndim", 2) != 3:
        return X, shape
    count, height, width = stack.shape
    if shape not in (None, (height, width)):
        raise DataError(f"X holds images of shape {(height, width)}, not {shape}.")
    return np.reshape(stack, (count, height * width)), (height, width)
