"""Fitting the classifier that the settings ask for, over features of images."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.splits import stratified_sample
from pixrex.models.kernel_ridge import FEWEST_AUGMENTED_KEPT, KernelRidge
from pixrex.models.linear import Linear
from pixrex.models.model import Model, mean_features
from pixrex.models.parts import Classifier, Features
from pixrex.models.svm import Svm
from pixrex.parallel import serial_blas
from pixrex.preprocessing.augment import distort
from pixrex.preprocessing.warping import SMALLEST_SIDE, background_value
from pixrex.settings.evolve import EvolveSettings
from pixrex.training.calibration import SCORED_ROWS, calibrate
from pixrex.training.doubt import with_doubt
from pixrex.training.recipe import TrainingRows

Transform = Callable[[Array, int | None], Floats]  # (images, jobs) -> features

# Every image gets the slight augmentations. A small set lacks variety, and gets bolder ones too.
SLIGHT_AUGMENTATIONS, MOST_AUGMENTATIONS = 4, 16


def fit_model(features: Features, rows: TrainingRows, settings: EvolveSettings) -> Model:
    """Train a classifier on all the rows, and calibrate it on a sample of them."""
    data, jobs = rows.data, settings.jobs
    classifier = fit_classifier(features.transform, data.images, rows.targets, settings)
    sampled = stratified_sample(
        rows.targets, max(SCORED_ROWS, 2 * len(rows.classes)), settings.seed
    )
    sample = data.take(sampled)
    calibration = calibrate(
        partial(_fit_to_features, settings=settings),
        features.transform(sample.values, jobs),
        rows.targets[sampled],
        sample.groups,
        settings,
    )
    means = mean_features(features, data.values, jobs)
    model = Model(data.schema, rows.classes, features, classifier, means, calibration)
    return with_doubt(model, rows, settings)


def fit_classifier(
    transform: Transform, images: Array, targets: Integers, settings: EvolveSettings
) -> Classifier:
    """Train on a stack of images. Every class from 0 up must occur among the targets."""
    with serial_blas():
        if settings.classifier == "kernel-ridge":
            return _fit_with_augmentation(transform, images, targets, settings)
        return _fit_to_features(transform(images, settings.jobs), targets, settings)


def _fit_to_features(features: Floats, targets: Integers, settings: EvolveSettings) -> Classifier:
    if settings.classifier == "kernel-ridge":
        return KernelRidge.fit(lambda rows, _: features[rows], targets, 0, settings.seed, 1)
    if settings.classifier == "linear":
        return Linear.fit(features, targets)
    if settings.classifier == "knn":
        from pixrex.models.neighbours import Neighbours

        return Neighbours.fit(features, targets)
    return Svm.fit(features, targets, settings.gamma)


def _fit_with_augmentation(
    transform: Transform, images: Array, targets: Integers, settings: EvolveSettings
) -> KernelRidge:
    background = background_value(images)

    def featurize(rows: Integers, augmentation: int) -> Floats:
        if not augmentation:
            return transform(images[rows], 1)
        rng = np.random.default_rng([settings.seed, augmentation, rows[0]])
        return transform(
            distort(
                images[rows], background, rng, 1 if augmentation <= SLIGHT_AUGMENTATIONS else 2
            ),
            1,
        )

    augmentations = count_augmentations(images, settings.distortions)
    return KernelRidge.fit(featurize, targets, augmentations, settings.seed, settings.jobs)


def count_augmentations(images: Array, asked: int | None) -> int:
    if min(images.shape[1:]) < SMALLEST_SIDE:
        return 0
    by_size = min(
        max(FEWEST_AUGMENTED_KEPT // len(images), SLIGHT_AUGMENTATIONS), MOST_AUGMENTATIONS
    )
    return by_size if asked is None else asked
