"""What happens to an image before rules are put to it.

After the first step it is all whole numbers, so that an exported card gets the very same pixels on
any machine. `//` rounds down, also below zero.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from pixrex.arrays import Array, Integers
from pixrex.compiling import kernel, subroutine
from pixrex.parallel import blocks, thread_map
from pixrex.preprocessing.warping import background_value

FULL_INK, MID_GREY = 255, 128
MEAN_CONTRAST = 64  # how far from mid grey a difference of the mean size lies
ONE, HALF = 256, 128  # fractions are counted in 256ths
ROUNDING = 0.5 + 1e-9  # an exact half goes up, whatever the error of floats
_WILD_SHARE = 0.001  # of the values, at each end of their range
_PIXELS_AT_ONCE = 2**17


@dataclass(frozen=True)
class Preparation:
    """Values are scaled to bytes. Then come some of: local contrast, deskewing, and even ink."""

    shape: tuple[int, int]
    zero: float = 0  # a pixel's byte is (value - zero) * gain, rounded and kept within 0 to 255
    gain: float = 1  # negative for dark ink on a light ground
    contrast_radius: int = 0  # see `local_contrast`; 0 leaves the step out
    usual_width: int = 0  # the spread of ink that `deskew` aims at; 0 leaves the step out
    usual_height: int = 0  # likewise; 0 leaves each pixel in its row
    usual_ink: int = 0  # the sum of bytes that `even_ink` aims at, after deskewing only

    @classmethod
    def scaling(cls, images: Array) -> Self:
        """The first step alone, fitted to a stack of training images."""
        low, high = float(images.min()), float(images.max())
        if high - low <= FULL_INK and np.array_equal(images, np.round(images)):
            gain = FULL_INK // (high - low or 1)  # whole numbers stay whole, with no rounding
        else:  # a few wild values must not squeeze the rest into one level
            some = images[:: 1 + len(images) // 2000].astype(np.float64)
            ends = np.quantile(some, [_WILD_SHARE, 1 - _WILD_SHARE], method="nearest").tolist()
            low, high = ends if ends[0] < ends[1] else (low, high)
            gain = FULL_INK / (high - low or 1)
        if background_value(images) > low + 0.75 * (high - low):
            return cls(images.shape[1:], high, -gain)
        return cls(images.shape[1:], low, gain)

    def __call__(self, images: Array, jobs: int | None = 1) -> Array:
        """Flat or stacked images as the stack of bytes that rules read."""
        stack = images.reshape(len(images), *self.shape)
        prepared = np.empty(stack.shape, np.uint8)

        def fill(some: slice) -> None:
            block = self.to_bytes(stack[some])
            if self.contrast_radius:
                block = local_contrast(block, self.contrast_radius)
            if self.usual_width:
                block = deskew(block, self.usual_width, self.usual_height)
                block = even_ink(block, self.usual_ink) if self.usual_ink else block
            prepared[some] = block

        at_once = 1 + _PIXELS_AT_ONCE // (self.shape[0] * self.shape[1])
        thread_map(fill, blocks(len(stack), at_once), jobs)
        return prepared

    def to_bytes(self, values: Array) -> Array:
        if values.dtype != np.uint8 or (self.zero, self.gain) != (0, 1):
            scaled = (values - np.float64(self.zero)) * self.gain
            values = np.floor(scaled + ROUNDING).clip(0, FULL_INK)
        return np.require(values, np.uint8, ["C", "W"])


def local_contrast(images: Array, radius: int) -> Array:
    """How each pixel stands out from the mean of the square around it, as a byte.

    Beyond the image, its edge pixels repeat. The differences are scaled by their mean size, and
    turned so that the strongest, which are the strokes, are bright whichever way round they were.
    """
    side, each = 2 * radius + 1, (1, 2)
    padded = np.pad(images, [(0, 0), (radius + 1, radius), (radius + 1, radius)], "edge")
    totals = padded.cumsum(axis=1, dtype=np.int32)
    totals = (totals[:, side:] - totals[:, :-side]).cumsum(axis=2, dtype=np.int32)
    differences = images - (totals[:, :, side:] - totals[:, :, :-side]) // side**2
    sizes = np.abs(differences)
    spread = sizes.sum(axis=each, keepdims=True) // (images.shape[1] * images.shape[2]) + 1
    polarity = np.where((differences * sizes).sum(axis=each, keepdims=True) < 0, -1, 1)
    contrast: Array = MID_GREY + MEAN_CONTRAST * polarity * differences // spread
    return contrast.clip(0, FULL_INK).astype(np.uint8)


def even_ink(images: Array, usual_ink: int) -> Array:
    """Strengthen a thin glyph and weaken a thick one, so that a threshold suits either pen."""
    totals = images.sum(axis=(1, 2), keepdims=True, dtype=np.int32)
    gains = np.minimum(ONE * usual_ink // np.maximum(totals, 1), 4 * ONE)
    evened: Array = np.minimum(images * gains // ONE, FULL_INK)
    return evened.astype(np.uint8)


class Ink(NamedTuple):
    """Where each image's ink lies, from its moments. All are in 256ths."""

    centre_y: Integers
    centre_x: Integers
    slant: Integers  # columns for each row
    height: Integers  # the standard deviation down
    width: Integers  # and across, once the slant is undone

    @classmethod
    def measure(cls, images: Array) -> Self:
        count, rows, columns = images.shape
        y, x = np.indices((rows, columns)).reshape(2, -1) - [[rows // 2], [columns // 2]]
        powers = np.column_stack([np.ones_like(y), y, x, y * y, y * x, x * x])
        # These sums are exact in floats, which multiply far faster.
        sums = (images.reshape(count, -1) @ powers.astype(np.float64)).astype(np.int64).T
        mean_y, mean_x, mean_yy, mean_yx, mean_xx = ONE * sums[1:] // np.maximum(sums[0], 1)
        # The added spread keeps a flat stroke from shearing wildly.
        down = mean_yy - mean_y * mean_y // ONE + rows * rows // 4 + rows
        lean = mean_yx - mean_y * mean_x // ONE
        slant = np.clip(ONE * lean // down, -ONE, ONE)
        across = np.maximum(mean_xx - mean_x * mean_x // ONE - slant * lean // ONE, 0)
        height, width = np.sqrt([ONE * down, ONE * across]).astype(np.int64)
        return cls(mean_y + rows // 2 * ONE, mean_x + columns // 2 * ONE, slant, height, width)


def deskew(images: Array, usual_width: int, usual_height: int) -> Array:
    """Centre each glyph, set it upright, bring it halfway to the usual width, and to the height."""
    ink, (count, rows, columns) = Ink.measure(images), images.shape
    step_x = np.minimum(HALF + HALF * ink.width // usual_width, ONE + HALF)
    # [image, row]: how far below the centre each row is taken from
    y = ONE * np.arange(rows) - ink.centre_y[:, None]
    if usual_height:
        step_y = np.clip(ONE * ink.height // usual_height, HALF, ONE + HALF)
        y = (2 * np.arange(rows) + 1 - rows) * step_y[:, None] // 2
    starts = (ink.centre_x + (1 - columns) * step_x // 2)[:, None] + ink.slant[:, None] * y // ONE
    padded = np.zeros((count, rows + 3, columns + 3), np.uint8)
    padded[:, 1:-2, 1:-2] = images
    upright = np.empty_like(images)
    _resample(padded, ink.centre_y[:, None] + y, starts, step_x, upright)
    return upright


@kernel
def _resample(padded: Array, down: Array, starts: Array, steps: Array, out: Array) -> None:
    """Take each row from `down`, at even steps across from its start, blending four pixels."""
    count, rows, columns = out.shape
    for index in range(count):
        image = padded[index]
        for row in range(rows):
            top, low = _locate(down[index, row], rows)
            for column in range(columns):
                left, right = _locate(starts[index, row] + column * steps[index], columns)
                upper = _blend(image[top, left], image[top, left + 1], right)
                lower = _blend(image[top + 1, left], image[top + 1, left + 1], right)
                out[index, row, column] = _blend(upper, lower, low) // (ONE * ONE)


@subroutine
def _locate(place: int, length: int) -> tuple[int, int]:
    """A pixel along one axis of the padded image, and the 256ths past it."""
    place = min(max(place + ONE, 0), ONE * (length + 1))
    return place // ONE, place % ONE


@subroutine
def _blend(first: int, second: int, share: int) -> int:
    return first * (ONE - share) + second * share
