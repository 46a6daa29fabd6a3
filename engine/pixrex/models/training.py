"""Fitting the classifier that the settings ask for."""

from collections.abc import Callable

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.features.warping import SMALLEST_SIDE, distort, paper_value
from pixrex.models.kernel_ridge import FEWEST_COPIES_KEPT, KernelRidge
from pixrex.models.linear import Linear
from pixrex.models.parts import Classifier
from pixrex.models.svm import Svm
from pixrex.parallel import serial_blas
from pixrex.settings.evolve import EvolveSettings

Transform = Callable[[Array, int | None], Floats]  # (images, jobs) -> features

# Every image gets the slight copies. A small set lacks variety, and gets bolder ones too.
SLIGHT_COPIES, MOST_COPIES = 4, 16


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
    paper = paper_value(images)

    def featurize(rows: Integers, copy: int) -> Floats:
        if not copy:
            return transform(images[rows], 1)
        rng = np.random.default_rng([settings.seed, copy, rows[0]])
        return transform(distort(images[rows], paper, rng, 1 if copy <= SLIGHT_COPIES else 2), 1)

    copies = _count_copies(images, settings.distortions)
    return KernelRidge.fit(featurize, targets, copies, settings.seed, settings.jobs)


def _count_copies(images: Array, asked: int | None) -> int:
    if min(images.shape[1:]) < SMALLEST_SIDE:
        return 0
    by_size = min(max(FEWEST_COPIES_KEPT // len(images), SLIGHT_COPIES), MOST_COPIES)
    return by_size if asked is None else asked
