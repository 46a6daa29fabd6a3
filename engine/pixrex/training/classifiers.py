"""Fitting the classifier that the settings ask for."""

from collections.abc import Callable

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.models.kernel_ridge import FEWEST_AUGMENTED_KEPT, KernelRidge
from pixrex.models.linear import Linear
from pixrex.models.parts import Classifier
from pixrex.models.svm import Svm
from pixrex.parallel import serial_blas
from pixrex.preprocessing.augment import distort
from pixrex.preprocessing.warping import SMALLEST_SIDE, background_value
from pixrex.settings.evolve import EvolveSettings

Transform = Callable[[Array, int | None], Floats]  # (images, jobs) -> features

# Every image gets the slight copies. A small set lacks variety, and gets bolder ones too.
SLIGHT_AUGMENTATIONS, MOST_AUGMENTATIONS = 4, 16


def fit_classifier(
    transform: Transform, images: Array, targets: Integers, settings: EvolveSettings
) -> Classifier:
    """Train on a stack of images. Every class from 0 up must occur among the targets."""
    with serial_blas():
        if settings.classifier == "kernel-ridge":
            return _fit_kernel_ridge(transform, images, targets, settings)
        features = transform(images, settings.jobs)
        if settings.classifier == "linear":
            return Linear.fit(features, targets)
        if settings.classifier == "knn":
            from pixrex.models.neighbours import Neighbours

            return Neighbours.fit(features, targets)
        return Svm.fit(features, targets, settings.gamma)


def _fit_kernel_ridge(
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

    augmentations = _count_augmentations(images, settings.distortions)
    return KernelRidge.fit(featurize, targets, augmentations, settings.seed, settings.jobs)


def _count_augmentations(images: Array, asked: int | None) -> int:
    if min(images.shape[1:]) < SMALLEST_SIDE:
        return 0
    by_size = min(
        max(FEWEST_AUGMENTED_KEPT // len(images), SLIGHT_AUGMENTATIONS), MOST_AUGMENTATIONS
    )
    return by_size if asked is None else asked
