"""What the classifiers share: a recipe's model, behind scikit-learn's interface."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.labels import typed_labels
from pixrex.estimators.images import images_like_training, training_rows
from pixrex.evolution.generation import run_to_end
from pixrex.io.inputs import rows_from
from pixrex.models.explanation import Explanation
from pixrex.models.model import classify
from pixrex.models.storing import save_alone
from pixrex.settings.common import RunSettings
from pixrex.training.recipe import Recipe, TrainingRows


class RecipeClassifier(ClassifierMixin, TransformerMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Follows the recipe of a command, so the same rows and seed give the same model."""

    n_jobs: int | None

    @abstractmethod
    def _settings(self) -> RunSettings:
        """The settings that the parameters stand for."""

    @abstractmethod
    def _recipe(self, settings: Any, rows: TrainingRows) -> Recipe: ...

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Search, train and calibrate. Rows that are held out on the way are whole `groups`."""
        settings = self._settings()
        rows, self.classes_ = training_rows(self, X, y, groups, settings)
        recipe = self._recipe(settings, rows)
        run_to_end(recipe.search, settings.time_limit)
        self.model_, self.findings_ = recipe.finalize(lambda step: None)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """A label for each image. It is one of `classes_` even for a blank, unlike `model_`'s."""
        rows, model = rows_from(self._rows(X), self.model_.schema), self.model_
        targets = classify(model.features.transform, model.classifier, rows, self.n_jobs)
        return self._as_given(model.classes[targets])

    def predict_proba(self, X: ArrayLike) -> Floats:
        """[image, class]: probabilities, in the order of `classes_`."""
        rows = self._rows(X)
        return self.model_.predict_proba(rows, n_jobs=self.n_jobs)[:, self._places]

    def decision_function(self, X: ArrayLike) -> Floats:
        """[image, class]: scores. Of two classes, [image]: how far the second is ahead."""
        rows = self._rows(X)
        scores = self.model_.decision_function(rows, n_jobs=self.n_jobs)[:, self._places]
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def transform(self, X: ArrayLike) -> Floats:
        """The features that the classifier sees, a row for each image."""
        rows = self._rows(X)
        return self.model_.transform(rows, n_jobs=self.n_jobs)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """A name for each column of `transform`."""
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # for its checks
        return np.array(self.model_.get_feature_names_out(), dtype=object)

    def explain(self, image: ArrayLike) -> Explanation:
        """What counted for and against the label of one image."""
        check_is_fitted(self)
        why = self.model_.explain(image)
        label, rival = self._as_given(np.array([why.label, why.rival])).tolist()
        return replace(why, label=label, rival=rival)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model to a folder, for `load_model` and `pixrex predict`."""
        check_is_fitted(self)
        save_alone(self.model_, Path(folder))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _rows(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return images_like_training(self, X, self.model_.schema)

    @property
    def _places(self) -> Integers:
        """Each of `classes_` among the model's, which are whole numbers or text."""
        return np.searchsorted(self.model_.classes, typed_labels(self.classes_))

    def _as_given(self, labels: Array) -> Array:
        """The model's labels as y had them."""
        in_models_order: Array = self.classes_[np.argsort(self._places)]
        return in_models_order[np.searchsorted(self.model_.classes, labels)]
