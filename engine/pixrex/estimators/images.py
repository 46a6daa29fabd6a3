"""What scikit-learn hands to an estimator of images becomes the rows that a recipe takes."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d, validate_data

from pixrex.arrays import Array
from pixrex.data.colour import without_channels
from pixrex.data.dataset import Dataset, from_array, square_shape
from pixrex.data.labels import as_text, typed_labels
from pixrex.data.schema import InputSchema, Size
from pixrex.data.splits import choose_validation
from pixrex.errors import DataError
from pixrex.io.loading import fit_schema, with_copies_grouped
from pixrex.settings.common import DataSettings
from pixrex.training.images import chooser_for
from pixrex.training.recipe import TrainingRows


def training_rows(
    estimator: Any, X: Any, y: Any, groups: Any, settings: DataSettings
) -> tuple[TrainingRows, Array]:
    """The rows as a command would have read and split them, and y's own labels, sorted."""
    flat, shape = _flatten(X, settings.shape)
    values, labels = validate_data(estimator, flat, y)
    check_classification_targets(labels)
    classes = np.unique(labels)
    if len(classes) < 2:
        raise DataError("y has 1 class. It takes two or more.")
    data = replace(_dataset(estimator, values, shape), labels=typed_labels(labels))
    if groups is not None:
        check_consistent_length(values, groups)
        data = replace(data, groups=as_text(column_or_1d(groups)))
    if settings.group_copies:
        data = replace(data, groups=with_copies_grouped(data, holds_out=False, notes=[]).groups)
    validation = choose_validation(
        data.labels, data.groups, settings.validation_share, settings.seed
    )
    settings = settings.changed(shape=data.shape)
    return TrainingRows(fit_schema(data, settings, chooser_for(settings)), validation), classes


def unlabelled_rows(estimator: Any, X: Any, settings: DataSettings) -> Dataset:
    """Images to fit to where no labels are needed, which are used as they are."""
    flat, shape = _flatten(X, settings.shape)
    data = _dataset(estimator, validate_data(estimator, flat), shape)
    return fit_schema(
        replace(data, labels=np.zeros(len(data), np.int64)),
        settings.changed(shape=data.shape),
        None,
    )


def images_like_training(estimator: Any, X: Any, schema: InputSchema) -> Array:
    """Flat rows for a fitted estimator or, if it takes any size, a stack of another."""
    flat, shape = _flatten(X, None if schema.takes_any_size else schema.shape)
    if shape not in (None, schema.shape):
        return np.asarray(check_array(flat).reshape(-1, *shape or ()))
    rows: Array = validate_data(estimator, flat, reset=False)
    return rows


def _dataset(estimator: Any, values: Array, shape: Size | None) -> Dataset:
    """Rows that make no square are images of one line."""
    shape = shape or square_shape(values.shape[1]) or (1, values.shape[1])
    if shape[0] * shape[1] != values.shape[1]:
        raise DataError(f"X has {values.shape[1]} features, which do not fold into {shape}.")
    data = from_array("X", values.reshape(-1, *shape), None, shape)
    if not hasattr(estimator, "feature_names_in_"):
        return data
    names = {"columns": tuple(estimator.feature_names_in_), "header": True}
    return replace(data, schema=data.schema.model_copy(update=names))


def _flatten(X: Any, shape: Size | None) -> tuple[Any, Size | None]:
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
