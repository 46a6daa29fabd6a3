"""The images that a search learns from, and how patterns behave on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pixrex.arrays import Array, Bools, Floats, Integers
from pixrex.data.splits import stratified_sample
from pixrex.matching.lanes import BLOCK
from pixrex.matching.regions import Regions
from pixrex.matching.scans import Pattern
from pixrex.patterns.feature_map import FeatureMap, PackedImages
from pixrex.settings.evolve import EvolveSettings

ALIKE = 0.95  # the correlation of two patterns' features from which they count as one


@dataclass(frozen=True)
class FitnessSample:
    """The images that the search learns from, in random order."""

    feature_map: FeatureMap
    packed: PackedImages
    targets: Integers
    classes: int

    def features(self, patterns: Sequence[Pattern]) -> Floats:
        """[pattern, region, image], centred."""
        features = self.feature_map.measure(patterns, self.packed)
        features -= features.mean(axis=2, keepdims=True)
        return features

    def class_counts(self, patterns: Sequence[Pattern]) -> Floats:
        """[pattern, class]: matches in all images of a class."""
        counts = self.packed.counts(patterns, Regions(self.feature_map.shape))[:, 0]
        sums = [np.bincount(self.targets, row, self.classes) for row in counts]
        return np.reshape(sums, (len(patterns), self.classes))

    def class_means(self, patterns: Sequence[Pattern]) -> Floats:
        """[pattern, class]: matches in the average image of a class."""
        sizes = np.bincount(self.targets, minlength=self.classes)
        means: Floats = self.class_counts(patterns) / np.maximum(sizes, 1)
        return means

    def behaviours(self, patterns: Sequence[Pattern]) -> Floats:
        """As `as_behaviours`, matching no more images than that needs."""
        return as_behaviours(self.feature_map.measure(patterns, self.packed.first(BLOCK)))


def as_behaviours(features: Floats) -> Floats:
    """[pattern, :]: unit vectors whose products are correlations; zero if nothing varies.

    A block's worth of images is enough to tell.
    """
    witnessed = features[:, :, :BLOCK]
    centred = witnessed - witnessed.mean(axis=2, keepdims=True)
    vectors: Floats = centred.reshape(len(centred), centred.shape[1] * centred.shape[2])
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors /= np.where(lengths > 1e-2, lengths, np.inf)
    return vectors


def is_redundant(behaviours: Floats, others: Floats) -> Bools:
    """Whether each behaviour never varies, or is like one of the others."""
    likeness = np.abs(behaviours @ others.T).max(axis=1, initial=0)
    redundant: Bools = (likeness >= ALIKE) | ~behaviours.any(axis=1)
    return redundant


def draw_sample(
    feature_map: FeatureMap, images: Array, targets: Integers, settings: EvolveSettings
) -> FitnessSample:
    """A stratified sample of the images."""
    rows = stratified_sample(targets, settings.sample, settings.seed)
    rows = np.random.default_rng(settings.seed).permutation(rows)
    packed = feature_map.pack(images[rows], settings.jobs)
    return FitnessSample(feature_map, packed, targets[rows], int(targets.max()) + 1)
