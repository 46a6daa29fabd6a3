"""Fitting the classifier that the settings ask for."""

from collections.abc import Callable

from pixrex.arrays import Array, Floats, Integers
from pixrex.models.linear import Linear
from pixrex.models.parts import Classifier
from pixrex.models.svm_training import fit_svm
from pixrex.parallel import serial_blas
from pixrex.settings.evolve import EvolveSettings

Transform = Callable[[Array, int | None], Floats]  # (images, jobs) -> features


def fit_classifier(
    transform: Transform, images: Array, targets: Integers, settings: EvolveSettings
) -> Classifier:
    """Train on a stack of images. Every class from 0 up must occur among the targets."""
    with serial_blas():
        features = transform(images, settings.jobs)
        if settings.classifier == "linear":
            return Linear.fit(features, targets)
        if settings.classifier == "knn":
            from pixrex.models.neighbours import Neighbours

            return Neighbours.fit(features, targets)
        return fit_svm(features, targets, settings.gamma)
