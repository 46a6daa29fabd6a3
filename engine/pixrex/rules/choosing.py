"""Which preparation suits some images, found by trying each on training rows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, reduce

import numpy as np

from pixrex.arrays import Array, Integers
from pixrex.data.splits import stratified_sample
from pixrex.preprocessing.binarize import spread_thresholds
from pixrex.preprocessing.warping import SMALLEST_SIDE
from pixrex.rules.preparation import ONE, Ink, Preparation
from pixrex.settings.rules import RuleSettings

_TRIAL_ROWS = 1500
_CLEAR_GAIN = 0.93  # of the confusion, below which a step is worth taking


def choose_preparation(images: Array, targets: Integers, settings: RuleSettings) -> Preparation:
    """The one that sets the classes furthest apart, unless a simpler one does nearly as well."""
    rows = stratified_sample(targets, _TRIAL_ROWS, settings.seed)
    some = images[rows]

    @cache
    def confusion(preparation: Preparation) -> float:
        return _confusion(preparation(some), targets[rows])

    def better(simple: Preparation, other: Preparation) -> Preparation:
        return other if confusion(other) < _CLEAR_GAIN * confusion(simple) else simple

    best = reduce(better, _candidates(Preparation.scaling(images), some, settings))
    if best.usual_width:  # rules gain more by even ink than distances show, so it has the lead
        usual_ink = max(int(np.median(best(some).sum(axis=(1, 2)))), 1)
        best = better(replace(best, usual_ink=usual_ink), best)
    return best


def choose_thresholds(prepared: Array, settings: RuleSettings) -> tuple[int, ...]:
    return tuple(sorted(set(map(int, settings.thresholds or spread_thresholds(prepared)))))


def _candidates(plain: Preparation, images: Array, settings: RuleSettings) -> Iterator[Preparation]:
    """Those that the settings allow, the simplest first."""
    may_resample = min(plain.shape) >= SMALLEST_SIDE
    if not (settings.straighten or settings.contrast):
        yield plain
    if settings.straighten or (
        settings.straighten is None and may_resample and not settings.contrast
    ):
        ink = Ink.measure(plain(images))
        width, height = (max(int(np.median(each)), ONE // 4) for each in (ink.width, ink.height))
        yield replace(plain, usual_width=width)
        yield replace(plain, usual_width=width, usual_height=height)
    if settings.contrast or (
        settings.contrast is None and may_resample and not settings.straighten
    ):
        yield replace(plain, contrast_radius=max(1, min(plain.shape) // 4))


def _confusion(prepared: Array, targets: Integers) -> float:
    """How near images lie to another class, against how near to their own: from 0 to 1."""
    pixels = prepared.reshape(len(prepared), -1).astype(np.float32)
    pixels -= pixels.mean(axis=0)
    squares = np.square(pixels).sum(axis=1)
    distances = np.maximum(squares[:, None] + squares - 2 * pixels @ pixels.T, 1)
    far, alike = distances.max(), targets[:, None] == targets
    np.fill_diagonal(distances, far)
    own, other = (distances.min(axis=1, where=each, initial=far) for each in (alike, ~alike))
    return float(np.mean((own / (own + other)) ** 4))  # the power leaves the easy images out
