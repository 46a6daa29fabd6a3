"""The scorecard of `pixrex evolve --rules` as a scikit-learn classifier."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pixrex.arrays import Bools, Integers
from pixrex.errors import DataError
from pixrex.estimators.classifier import RecipeClassifier
from pixrex.estimators.parameters import FOR_RUNS, estimator_settings, image_parameters
from pixrex.models.scorecard import RuleFeatures
from pixrex.rules.rule import Rule
from pixrex.settings.rules import RuleSettings
from pixrex.training.findings import RuleFindings
from pixrex.training.recipe import TrainingRows
from pixrex.training.rules import RuleRecipe


class RuleClassifier(RecipeClassifier):
    """Evolves a scorecard: yes/no rules, each a regex in a box, with whole points for each class.

    Takes a stack of images (n, height, width), or flat rows. With the same training rows and seed,
    it makes the card that `pixrex evolve --rules` does.

    Parameters
    ----------
    n_rules : int, default 20
        The most rules that the card may have.
    shape : (height, width), optional
        How flat rows fold. By default a square if they make one of at least 4x4, else one line.
    thresholds : int or list of int, optional
        Ink is a value above the threshold, from 0 to 255 once prepared. By default five.
    population, generations : int, optional
        The size and length of the search. By default they follow from the size of the card.
    warm_start : bool, default False
        Start the next `fit` from the card of the last. With fewer `n_rules`, it is cut down.
        Given the same rows again, it holds out the same ones for validation.
    settings : dict, optional
        Other settings of `pixrex evolve --rules`, such as {"polish": 200}.
    n_jobs : int, optional
        Threads; by default all the cores that joblib and OpenMP allow. It changes no result.
    random_state : int, RandomState or None

    Attributes
    ----------
    classes_ : (n_classes,) array
    rules_ : list of Rule
        Each has a `regex`, a `scan`, a `box` and a `threshold`. The strongest come first.
    model_ : Model
        What `load_model` would return. It also takes image files.
    findings_ : RuleFindings
        The card with its points, its `validation_accuracy`, and that of smaller cards, `by_size`.
    """

    def __init__(
        self,
        n_rules: int = 20,
        *,
        shape: tuple[int, int] | None = None,
        thresholds: float | Sequence[float] | None = None,
        population: int | None = None,
        generations: int | None = None,
        warm_start: bool = False,
        settings: Mapping[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_rules = n_rules
        self.shape = shape
        self.thresholds = thresholds
        self.population = population
        self.generations = generations
        self.warm_start = warm_start
        self.settings = settings
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def rules_(self) -> list[Rule]:
        check_is_fitted(self)
        assert isinstance(self.model_.features, RuleFeatures)
        return list(self.model_.features.rules)

    def describe(self) -> str:
        """The card, each rule in plain words, and a portrait of each class."""
        check_is_fitted(self)
        return self.model_.describe()

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the card as one .py or .c file that needs nothing else."""
        check_is_fitted(self)
        self.model_.export(path)

    def _settings(self) -> RuleSettings:
        own = {"rules": self.n_rules, **image_parameters(self)}
        return estimator_settings(self, RuleSettings, own, {"baselines": FOR_RUNS})

    def _recipe(self, settings: RuleSettings, rows: TrainingRows) -> RuleRecipe:
        earlier, setup = getattr(self, "findings_", None), None
        if self.warm_start and isinstance(earlier, RuleFindings):
            if (shape := self.model_.schema.shape) != rows.data.schema.shape:
                raise DataError(f"A warm start needs images of the same shape as before, {shape}.")
            setup = earlier.continued(rows.classes.tolist())
            # Another seed would hold out rows that the inherited rules were found on.
            if rows.validation.any() and np.array_equal(rows.targets, self._targets):
                rows = replace(rows, validation=self._validation)
        self._targets: Integers = rows.targets
        self._validation: Bools = rows.validation
        return RuleRecipe(settings, rows, setup=setup)
