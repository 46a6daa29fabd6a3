"""Choosing how images are prepared, by trying each way on training rows.

A choice that costs nothing goes to the better way. One that gives up an invariance, so that a
glyph's margin or polarity comes to matter, must be far better.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array, Integers, Json
from pixrex.data.normalizer import ImageNormalizer, Normalizer, Polarity
from pixrex.data.schema import Size
from pixrex.errors import DataError
from pixrex.matching.scans import GREY, PLANES
from pixrex.patterns.feature_map import FeatureMap
from pixrex.patterns.trials import GAIN, LeftOut, try_features
from pixrex.preprocessing.binarize import spread_thresholds
from pixrex.preprocessing.fitting import ImageSample, sampled_rows
from pixrex.preprocessing.normalize import normalize_each
from pixrex.preprocessing.warping import SMALLEST_SIDE, background_value
from pixrex.settings.evolve import EvolveSettings

_FINER = 2  # regions more along the grid's side, which about doubles the features
_SMALLEST_REGION = 2.5  # pixels
# Shares of the error. Deskewing blurs, and distorted copies teach some of what it would.
_TO_DESKEW, _TO_DROP_PLANE = 0.12, 0.2
_FEWEST_ERRORS = 3  # that another way could be far better than


class _Way(NamedTuple):
    shape: Size
    normalizer: ImageNormalizer
    trial: LeftOut


def choose_normalizer(
    sample: ImageSample, settings: EvolveSettings
) -> tuple[Size, ImageNormalizer]:
    """Whether glyphs are cropped, and what is done about their polarity."""
    if not settings.normalize:
        return sample.untried(settings.crop, settings.polarity, "files")
    options = sample.options(settings.crop, settings.polarity)
    if settings.thresholds and settings.polarity is None:  # a negative would add other levels
        options = [option for option in options if option[1] != "either"]
    own_tones = bool(settings.thresholds) and not sample.from_files  # in which those are given

    def normalizer(crop: bool, polarity: Polarity) -> tuple[Size, ImageNormalizer]:
        return sample.normalizer(crop, polarity, "all", own_tones)

    if sample.shape is not None and min(sample.shape) < SMALLEST_SIDE:
        return normalizer(bool(settings.crop), settings.polarity or "keep")
    if len(options) == 1:
        return normalizer(*options[0])

    @cache
    def way(option: tuple[bool, Polarity]) -> _Way:
        shape, chosen = normalizer(*option)
        images = normalize_each(sample.images, shape, chosen)
        usual = usual_feature_map(images, settings, chosen)
        # A texture looks the same everywhere, and is judged unfairly on a grid.
        is_open = settings.regions is None and settings.grid is None
        whole = [(replace(usual, layout="image"), usual.planes[0])] * is_open
        tried, packed = [(usual, plane) for plane in usual.planes] + whole, usual.pack(images)
        trials = (try_features(each, plane, packed, sample.targets) for each, plane in tried)
        return _Way(shape, chosen, min(trials, key=lambda trial: trial.error))

    pictures = [option for option in options if not option[0] and option[1] != "ink"]
    best = options[0] if sample.has_plain_backgrounds else (pictures or options)[0]
    for rival in options:
        if np.count_nonzero(~way(best).trial.right) < _FEWEST_ERRORS:
            break
        is_costly = _invariances(*rival) < _invariances(*best)
        outdoes = LeftOut.far_outdoes if is_costly else LeftOut.beats
        best = rival if outdoes(way(rival).trial, way(best).trial) else best
    return way(best).shape, way(best).normalizer


def choose_feature_map(
    images: Array, targets: Integers, settings: EvolveSettings, normalizer: Normalizer | None = None
) -> FeatureMap:
    """Deskewing, the planes and the regions, as far as the settings leave them open."""
    best = usual_feature_map(images, settings, normalizer)
    _check_thresholds(images, best)
    if min(best.shape) < SMALLEST_SIDE:
        return replace(best, planes=settings.planes or (GREY,))
    rows = sampled_rows(targets, settings.seed)

    @cache
    def trial(feature_map: FeatureMap, plane: str) -> LeftOut:
        return try_features(feature_map, plane, feature_map.pack(images[rows]), targets[rows])

    def best_trial(feature_map: FeatureMap) -> LeftOut:
        trials = (trial(feature_map, plane) for plane in feature_map.planes)
        return min(trials, key=lambda each: each.error)

    for change, gain in _changes(best, settings):
        rival = replace(best, **change)
        best = rival if best_trial(rival).beats(best_trial(best), gain) else best
    if settings.planes or len(best.planes) == 1:
        return best
    ranked = sorted(best.planes, key=lambda plane: trial(best, plane).error)
    kept = [p for p in ranked if not best_trial(best).beats(trial(best, p), _TO_DROP_PLANE)]
    return replace(best, planes=tuple(kept))


def usual_feature_map(
    images: Array, settings: EvolveSettings, normalizer: Normalizer | None = None
) -> FeatureMap:
    """The feature map before any trial: what the settings leave open is as suits most glyphs."""
    _, height, width = images.shape
    value_range, polarity = (float(images.min()), float(images.max())), settings.polarity
    if isinstance(normalizer, ImageNormalizer):
        value_range, polarity = (normalizer.low, normalizer.high), normalizer.polarity
    return FeatureMap(
        shape=(height, width),
        thresholds=settings.thresholds or spread_thresholds(images),
        layout=settings.regions or "grid",
        grid=settings.grid or (4 if max(height, width) < 12 else 5),
        square_root=settings.square_root,
        background=background_value(images),
        deskew=bool(settings.straighten),
        planes=settings.planes or ((GREY,) if settings.thresholds else PLANES),
        negatives=polarity == "either",
        value_range=value_range,
    )


def _invariances(crop: bool, polarity: Polarity) -> int:
    return crop + (polarity != "keep")


def _changes(usual: FeatureMap, settings: EvolveSettings) -> Iterable[tuple[Json, float]]:
    """What to try, one after another, and the share of the error that each must save."""
    # Deskewing goes by the ink, and so would tell an image from its negative.
    if settings.straighten is None and not usual.negatives:
        yield {"deskew": True}, _TO_DESKEW
    if settings.grid is None and usual.layout == "grid":
        if max(usual.shape) >= _SMALLEST_REGION * (usual.grid + _FINER):
            yield {"grid": usual.grid + _FINER}, GAIN
        if settings.regions is None:
            yield {"layout": "image", "deskew": usual.deskew}, GAIN


def _check_thresholds(images: Array, feature_map: FeatureMap) -> None:
    least, most = images.min(axis=0), images.max(axis=0)
    if not any(((least <= level) & (most > level)).any() for level in feature_map.thresholds):
        levels = ", ".join(f"{level:g}" for level in feature_map.thresholds)
        raise DataError(
            f"The images are all alike once binarized at {levels}. Their values run from "
            f"{least.min():g} to {most.max():g}, and ink is a value above a threshold."
        )
