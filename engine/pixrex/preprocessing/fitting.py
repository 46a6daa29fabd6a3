"""Learning from training images how any other image can be made like them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from PIL import Image

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.normalizer import Centre, GlyphBox, ImageNormalizer, Polarity, Scope
from pixrex.data.schema import Size
from pixrex.data.splits import stratified_sample
from pixrex.preprocessing.blanks import FAINT, unclear_strength
from pixrex.preprocessing.glyphs import GlyphFinder, as_prototype
from pixrex.preprocessing.ink import (
    INKED,
    Extent,
    border_ink,
    border_of,
    extent_of,
    ink_evidence,
    lift_ink,
    offset_of,
    plainness,
    stroke_width,
)
from pixrex.preprocessing.normalize import as_levels
from pixrex.preprocessing.placing import is_right_size
from pixrex.preprocessing.ruling import find_rulings
from pixrex.preprocessing.shading import without_shading

SAMPLED = 600  # images
MEASURED = 200  # of those, whose ink is measured
MOST_CLASSES = 100
SAMPLED_SIDE = 128  # larger images are reduced to between this and twice this
USUAL_SIDE = 28
KEPT_SIDE = 32  # files that all have one size up to this keep it
PLAIN = 0.6  # of the border is bare background, in the median image of a set of glyphs
FINEST_STROKE = 1.5  # pixels
_MOST, _OFTEN = 2 / 3, 1 / 4
_BARE = 0.4  # of full ink, on average over a border
_MOST_SLACK = 1.5  # pixels
_BYTES_FROM = 32  # whole numbers that reach beyond this are taken to run from 0 to 255


def sampled_rows(targets: Integers, seed: int) -> Integers:
    """The rows to learn from, in random order: of few enough classes that each has several."""
    rng = np.random.default_rng(seed)
    rows = np.flatnonzero(np.isin(targets, rng.permutation(np.unique(targets))[:MOST_CLASSES]))
    return np.asarray(rng.permutation(rows[stratified_sample(targets[rows], SAMPLED, seed)]))


def reduced(image: Floats) -> Floats:
    """An image that is small enough to be kept in a sample."""
    factor = min(max(image.shape) // SAMPLED_SIDE, *image.shape)
    return np.asarray(Image.fromarray(image).reduce(factor)) if factor > 1 else image


@dataclass(frozen=True)
class ImageSample:
    """Some training images, in random order, and the normalizers that could be made of them."""

    images: Sequence[Array]
    targets: Integers
    low: float
    high: float
    whole: bool
    shape: Size | None  # of the frame, if that is settled
    from_files: bool = False

    @classmethod
    def of_stack(cls, images: Array, targets: Integers, seed: int) -> Self:
        """A sample of images that came as numbers, which keep their size and range."""
        rows = sampled_rows(targets, seed)
        some, low, high = images[rows], float(images.min()), float(images.max())
        whole = bool((some == some.round()).all())
        if whole and low >= 0 and _BYTES_FROM < high <= 255:
            low, high = 0, 255
        return cls(list(some), targets[rows], low, high, whole, images.shape[1:])

    def options(self, crop: bool | None, polarity: Polarity | None) -> list[tuple[bool, Polarity]]:
        """Whether to crop, and the polarity: each way that the user has left open.

        Those under which more changes to an image make no difference come first.
        """
        ways: list[tuple[bool, Polarity]] = [(True, "ink"), (False, "ink")]
        ways += [(False, "either"), (False, "keep"), (True, "keep"), (True, "either")]
        usual = ways[:4] if crop is not True else ways
        left = [way for way in usual if crop in (None, way[0]) and polarity in (None, way[1])]
        return left[:2] if crop else left

    def untried(
        self, crop: bool | None, polarity: Polarity | None, scope: Scope
    ) -> tuple[Size, ImageNormalizer]:
        """The normalizer for a model that makes no trial: glyphs are cropped, pictures are not."""
        crop = self.has_plain_backgrounds if crop is None else crop
        usual: Polarity = "ink" if crop or self.has_plain_backgrounds else "keep"
        return self.normalizer(crop, polarity or usual, scope)

    def normalizer(
        self, crop: bool, polarity: Polarity, scope: Scope = "all", own_tones: bool = False
    ) -> tuple[Size, ImageNormalizer]:
        """The size that images are brought to, and how.

        Ink gets the high value, unless the images are to keep their `own_tones` or are left alone.
        """
        shape = self._frame(crop)
        exempt = {"all": False, "other sizes": self.has_size(shape), "files": not self.from_files}
        left_alone = exempt[scope]
        normalizer = ImageNormalizer(
            low=self.low,
            high=self.high,
            whole=self.whole,
            box=self._box(shape, left_alone) if crop else None,
            polarity=polarity,
            dark_ink=(own_tones or left_alone) and self.has_dark_ink,
            blank_below=FAINT if crop or polarity == "ink" else self._blank_picture_below,
            blank_is_a_class=self._blank_is_a_class,
            trims_margin=all(np.ptp(border_of(grey)) > 0 for grey in self._greys.values()),
            scope=scope,
        )
        if normalizer.finds_ink:
            prototypes = self._prototypes(GlyphFinder(shape, normalizer))
            normalizer = normalizer.model_copy(update={"prototypes": prototypes})
        return shape, normalizer

    def has_size(self, shape: Size) -> bool:
        return all(image.shape == shape for image in self.images)

    @cached_property
    def has_bare_borders(self) -> bool:
        """Whether every image, all of one size, is clearly told from its negative by its border."""
        return bool(border_ink(np.stack(self._levels), self.has_dark_ink).max() < _BARE)

    @cached_property
    def has_plain_backgrounds(self) -> bool:
        """Whether the images seem to be glyphs. This decides only what no trial does."""
        greys = list(self._unruled.values())[: MEASURED // 4]
        return bool(greys) and bool(np.median([plainness(grey) for grey in greys]) >= PLAIN)

    @cached_property
    def has_dark_ink(self) -> bool:
        """Whether most ink is darker than its background."""
        return self._dark_share > 0.5

    @cached_property
    def _levels(self) -> list[Floats]:
        return [as_levels(image[None], self.low, self.high)[0][0] for image in self.images]

    @cached_property
    def _strengths(self) -> Floats:
        return np.array([unclear_strength(grey[None])[0] for grey in self._levels])

    @cached_property
    def _blank_is_a_class(self) -> bool:
        blanks = np.bincount(self.targets, self._strengths < FAINT)
        return bool((2 * blanks > np.bincount(self.targets)).any())

    @cached_property
    def _blank_picture_below(self) -> float:
        """A picture need not stand clear of its grain, so only a far fainter one is blank.

        Where blanks are a class they are left as they are, since their tone may be another.
        """
        faintest = np.clip(self._strengths.min(), 1e-5, 2 * FAINT)
        return 0 if self._blank_is_a_class else round(float(faintest) / 2, 6)

    @cached_property
    def _greys(self) -> dict[int, Floats]:
        """The images that are measured, by their number."""
        marked = np.flatnonzero(self._strengths >= FAINT)[:MEASURED]
        return {index: self._levels[index] for index in marked.tolist()}

    @cached_property
    def _unruled(self) -> dict[int, Floats]:
        """Evenly lit. Lines are ruling if many images have them, and else strokes of some class."""
        even = {index: without_shading(grey) for index, grey in self._greys.items()}
        some = list(even.values())[: MEASURED // 4]
        if sum(_erased(grey) is not grey for grey in some) <= _OFTEN * len(some):
            return even
        return {index: _erased(grey) for index, grey in even.items()}

    @cached_property
    def _evidence(self) -> Floats:
        return np.reshape([ink_evidence(grey) for grey in self._unruled.values()], (-1, 2))

    @cached_property
    def _dark_share(self) -> float:
        return float(np.mean(self._evidence.sum(axis=1) > 0)) if len(self._evidence) else 0

    @property
    def _agree_on_ink(self) -> bool:
        return max(self._dark_share, 1 - self._dark_share) >= _MOST

    @cached_property
    def _inks(self) -> dict[int, Floats]:
        """An image without a whole margin has the polarity of the rest, if most of those agree."""
        border, area = self._evidence.T
        in_doubt = self.has_dark_ink if self._agree_on_ink else border + area > 0
        darks = np.where(np.abs(border) == 0.5, border > 0, in_doubt)
        inks = map(lift_ink, self._unruled.values(), darks)
        return {index: ink for index, ink in zip(self._unruled, inks, strict=True) if ink.any()}

    @cached_property
    def _extents(self) -> list[tuple[Floats, Extent]]:
        return [(ink, extent) for ink in self._inks.values() if (extent := extent_of(ink))]

    def _frame(self, crop: bool) -> Size:
        shapes = np.array([image.shape for image in self.images])
        if self.shape is not None:
            return self.shape
        if (shapes == shapes[0]).all() and shapes.max() <= KEPT_SIDE:
            return int(shapes[0, 0]), int(shapes[0, 1])
        if not crop or not self._extents:
            return _of_usual_area(shapes)
        height, width = _of_usual_area(np.array([extent.size for _, extent in self._extents]))
        return (height, width) if width >= 2 * height else (USUAL_SIDE, USUAL_SIDE)  # for words

    def _box(self, shape: Size, left_alone: bool) -> GlyphBox:
        """The glyphs' own box if they came scaled to the frame, so that they keep their pixels."""
        if self._extents and all(ink.shape == shape for ink, _ in self._extents):
            sizes = np.array([extent.size for _, extent in self._extents])
            fill = np.median((sizes / shape).max(axis=1))
            size = max(1, round(shape[0] * fill)), max(1, round(shape[1] * fill))
            if left_alone or (fill >= 0.6 and is_right_size(sizes, size).mean() >= _MOST):
                return self._own_box(size)
        margins = 2 * (min(shape) // 14)
        stroke = FINEST_STROKE * min(1, min(shape) / USUAL_SIDE)
        return GlyphBox(size=(shape[0] - margins, shape[1] - margins), stroke=stroke)

    def _own_box(self, size: Size) -> GlyphBox:
        def offsets(centre: Centre) -> Array:
            return np.array([offset_of(ink, extent, centre) for ink, extent in self._extents])

        centres: tuple[Centre, ...] = ("box", "mass")
        centre = min(centres, key=lambda centre: offsets(centre).var(axis=0).sum())
        down, across = (2 * np.median(offsets(centre), axis=0)).round() / 2
        slack = float(np.clip(np.abs(offsets(centre) - (down, across)).max(), 0.5, _MOST_SLACK))
        stroke = float(np.median([stroke_width(ink) for ink, _ in self._extents]))
        return GlyphBox(size=size, stroke=stroke, centre=centre, offset=(down, across), slack=slack)

    def _prototypes(self, finder: GlyphFinder) -> tuple[str, ...]:
        """Each class's mean, and the glyphs whose reading is not in doubt."""
        frames = np.array([finder.frame(ink) for ink in self._inks.values()])
        targets = self.targets[list(self._inks)]
        means = [frames[targets == target].mean(axis=0) for target in np.unique(targets)]
        sure = [
            frame
            for frame, ink in zip(frames, self._inks.values(), strict=True)
            if (self._agree_on_ink or not border_of(ink > INKED).any()) and _erased(ink) is ink
        ]
        return tuple(dict.fromkeys(map(as_prototype, [*means, *sure])))


def _erased(grey: Floats) -> Floats:
    """An image without its ruling, or the image itself if it seems to have none."""
    rulings = (each for each in find_rulings(grey) if each.leaves_glyph and each.leaves_margin)
    return next((ruling.erased for ruling in rulings), grey)


def _of_usual_area(sizes: Array) -> Size:
    """A frame with the median aspect of these heights and widths."""
    stretch = np.sqrt(np.clip(np.median(sizes[:, 0] / sizes[:, 1]), 1 / 8, 8))
    return round(USUAL_SIDE * stretch), round(USUAL_SIDE / stretch)
