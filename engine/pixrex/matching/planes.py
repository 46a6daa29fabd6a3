"""Images, binarized and transposed: for each pixel, one bit an image."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pixrex.arrays import Array
from pixrex.matching.lanes import BLOCK, BYTES, WORDS
from pixrex.parallel import blocks, thread_map

_PIXELS_AT_ONCE = 2**20


@dataclass(frozen=True)
class Planes:
    """A set of images as the kernel reads them."""

    ink: Array  # [block, level * pixels + pixel, word]
    count: int  # of images
    levels: int  # binarizations of each


def pack(images: Array, thresholds: Sequence[float], jobs: int | None = 1) -> Planes:
    """Binarize flat or stacked images at each threshold. Ink is a value above the threshold."""
    count, area = len(images), math.prod(images.shape[1:])
    ink = np.empty((math.ceil(count / BLOCK), len(thresholds), area, BYTES), np.uint8)
    # Whole numbers are compared as they are, which is several times faster than as floats.
    limits = [math.floor(t) if images.dtype.kind in "iu" else np.float64(t) for t in thresholds]

    def pack_blocks(some: slice) -> None:
        rows = images[some.start * BLOCK : some.stop * BLOCK].reshape(-1, area)
        inked = np.zeros(((some.stop - some.start) * BLOCK, area), np.bool_)
        bits = inked.view(np.uint8).reshape(-1, 8, BYTES, area)
        for level, limit in enumerate(limits):
            np.greater(rows, limit, out=inked[: len(rows)])
            packed = bits[:, 7].copy()
            for bit in range(6, -1, -1):
                packed += packed
                packed |= bits[:, bit]
            ink[some, level] = packed.transpose(0, 2, 1)

    thread_map(pack_blocks, blocks(len(ink), 1 + _PIXELS_AT_ONCE // (BLOCK * area)), jobs)
    words = ink.view(np.uint64).reshape(len(ink), len(thresholds) * area, WORDS)
    return Planes(words, count, len(thresholds))


def unpack(planes: Array, count: int) -> Array:
    """[plane, word] -> [image, plane] as booleans, for the first `count` images of the block."""
    bits, octets = np.divmod(np.arange(min(count, BLOCK)), BLOCK // 8)
    unpacked: Array = (planes.view(np.uint8).T[octets] >> bits[:, None].astype(np.uint8)) & 1
    return unpacked.view(np.bool_)
