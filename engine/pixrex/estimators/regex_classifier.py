"""The model of `pixrex evolve` as a scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from typing import Any

from sklearn.utils.validation import check_is_fitted

from pixrex.estimators.classifier import RecipeClassifier
from pixrex.estimators.parameters import FOR_RUNS, estimator_settings, image_parameters
from pixrex.matching.scans import Pattern
from pixrex.models.patterns import PatternFeatures
from pixrex.settings.evolve import EvolveSettings
from pixrex.training.patterns import PatternRecipe
from pixrex.training.recipe import TrainingRows


class RegexClassifier(RecipeClassifier):
    """Evolves regexes, and classifies images by where they match.

    Takes a stack of images (n, height, width), or flat rows. With the same training rows and seed,
    it makes the model that `pixrex evolve` does.

    Parameters
    ----------
    n_patterns : int, optional
        Patterns to evolve. By default as many as help on held-out images.
    shape : (height, width), optional
        How flat rows fold. By default a square if they make one of at least 4x4, else one line.
    thresholds : float or list of float, optional
        Ink is a value above the threshold. By default five, spread over the training values.
    population, generations : int, optional
        The size and length of the search. By default 100, and as long as the bank needs.
    classifier : "kernel-ridge", "svm", "linear" or "knn", optional
        What is trained on the matches. By default kernel ridge.
    settings : dict, optional
        Other settings of `pixrex evolve`, such as {"regions": "rows"}, or a {"preset": "blog"}.
    n_jobs : int, optional
        Threads; by default all the cores that joblib and OpenMP allow. It changes no result.
    random_state : int, RandomState or None

    Attributes
    ----------
    classes_ : (n_classes,) array
    patterns_ : list of Pattern
        Each has a `regex`, a `scan` and a `plane`. The best come first.
    model_ : Model
        What `load_model` would return. It also takes image files.
    findings_ : PatternFindings
        Each pattern's fitness and matches by class, and the `validation_accuracy`.
    """

    def __init__(
        self,
        n_patterns: int | None = None,
        *,
        shape: tuple[int, int] | None = None,
        thresholds: float | Sequence[float] | None = None,
        population: int | None = None,
        generations: int | None = None,
        classifier: str | None = None,
        settings: Mapping[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_patterns = n_patterns
        self.shape = shape
        self.thresholds = thresholds
        self.population = population
        self.generations = generations
        self.classifier = classifier
        self.settings = settings
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def patterns_(self) -> list[Pattern]:
        check_is_fitted(self)
        assert isinstance(self.model_.features, PatternFeatures)
        return list(self.model_.features.patterns)

    def _settings(self) -> EvolveSettings:
        own = {"patterns": self.n_patterns, "classifier": self.classifier, **image_parameters(self)}
        return estimator_settings(self, EvolveSettings, own, {"baselines": FOR_RUNS})

    def _recipe(self, settings: EvolveSettings, rows: TrainingRows) -> PatternRecipe:
        return PatternRecipe(settings, rows)
