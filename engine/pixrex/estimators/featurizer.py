"""The regex search as a scikit-learn transformer."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from pixrex.arrays import Array, Floats
from pixrex.errors import SettingsError
from pixrex.estimators.images import images_like_training, training_rows, unlabelled_rows
from pixrex.estimators.parameters import FOR_RUNS, estimator_settings, image_parameters
from pixrex.evolution.generation import run_to_end
from pixrex.io.inputs import rows_from
from pixrex.matching.scans import Pattern
from pixrex.patterns.preparation import usual_feature_map
from pixrex.settings.evolve import EvolveSettings
from pixrex.training.patterns import PatternRecipe


class RegexFeaturizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Evolves regexes that tell classes of images apart, and counts their matches by region.

    Takes a stack of images (n, height, width), or flat rows.

    Parameters
    ----------
    n_patterns : int, optional
        Patterns to evolve. By default as many as help on held-out images.
    patterns : list of str or (regex, scan), optional
        Fixed patterns such as "10+1", "10+1@columns" or "10+1@rows/contrast"; a bare regex scans
        rows. Nothing is then evolved, and `fit` needs no labels.
    shape : (height, width), optional
        How flat rows fold. By default a square if they make one of at least 4x4, else one line.
    thresholds : float or list of float, optional
        Ink is a value above the threshold. By default five, spread over the training values.
    population, generations : int, optional
        The size and length of the search. By default 100, and as long as the bank needs.
    settings : dict, optional
        Other settings of the features and the search, such as {"regions": "rows"}, or a
        {"preset": "blog"}.
    n_jobs : int, optional
        Threads; by default all the cores that joblib and OpenMP allow. It changes no result.
    random_state : int, RandomState or None

    Attributes
    ----------
    patterns_ : list of Pattern
        Each has a `regex`, a `scan` and a `plane`. Evolved ones come best first.
    feature_map_ : FeatureMap
        The shape, thresholds, planes and regions in use.
    schema_ : InputSchema
        Its `normalizer` says how images are made like the training images. With fixed patterns,
        they are used as they are.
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
        if self.patterns is None:
            rows, _ = training_rows(self, X, y, None, settings.changed(validation_share=0))
            recipe = PatternRecipe(settings, rows)
            run_to_end(recipe.search, settings.time_limit)
            self.schema_, self.feature_map_ = rows.data.schema, recipe.feature_map
            self.patterns_ = [member.pattern for member in recipe.bank()]
            return self
        data = unlabelled_rows(self, X, settings)
        self.schema_, self.feature_map_ = data.schema, usual_feature_map(data.images, settings)
        given = [self.patterns] if isinstance(self.patterns, str) else self.patterns
        self.patterns_ = [Pattern.read(p) if isinstance(p, str) else Pattern(*p) for p in given]
        if not self.patterns_:
            raise SettingsError("patterns is empty. Give at least one, or None to evolve them.")
        self.feature_map_.transform(self.patterns_, data.values[:1], 1)  # raises on a bad one
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """A float32 feature for each pattern and region."""
        check_is_fitted(self)
        rows = rows_from(images_like_training(self, X, self.schema_), self.schema_)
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
        own = {"patterns": self.n_patterns, **image_parameters(self)}
        declared = EvolveSettings.declarations().values()
        of_models = [setting.name for setting in declared if setting.group == "Model"]
        unused = dict.fromkeys([*of_models, "validation_share", "group_copies"], FOR_RUNS)
        return estimator_settings(self, EvolveSettings, own, unused)
