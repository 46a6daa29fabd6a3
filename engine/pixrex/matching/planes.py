"""Images, binarized and transposed: for each pixel, one bit an image."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pixrex.arrays import Array
from pixrex.matching.lanes import BLOCK, BYTES, WORDS
from pixrex.parallel import thread_map


@dataclass(frozen=True)
class Planes:
    """A set of images as the kernel reads them.

    A block takes as long to match with one image in it as with 1,024. So a small set has its
    binarizations abreast, each in its own share of a block's bits, and matched in a single turn.
    """

    ink: Array  # [block, turn * pixels + pixel, word]
    count: int  # of images
    turns: int
    abreast: int  # binarizations in each turn

    def first(self, count: int) -> Self:
        """At most so many of the images."""
        blocks = math.ceil(count / (BLOCK // self.abreast))
        return replace(self, ink=self.ink[:blocks], count=min(count, self.count))


def pack(
    images: Array, thresholds: Sequence[float], jobs: int | None = 1, *, apart: bool = False
) -> Planes:
    """Binarize flat or stacked images at each threshold. Ink is a value above the threshold.

    With `apart`, each binarization has a turn of its own, however few the images are.
    """
    count, area, levels = len(images), math.prod(images.shape[1:]), len(thresholds)
    # Beyond this, the work that is done for each block outweighs the turns that are saved.
    abreast = levels if not apart and count <= (levels + 1) // 2 * (BLOCK // levels) else 1
    turns, width = levels // abreast, BLOCK // abreast
    ink = np.zeros((math.ceil(count / width), turns, area, BYTES), np.uint8)
    # Whole numbers are compared as they are, which is several times faster than as floats.
    limits = [math.floor(t) if images.dtype.kind in "iu" else np.float64(t) for t in thresholds]

    def pack_block(block: int) -> None:
        rows = images[block * width :][:width].reshape(-1, area)
        used = (abreast - 1) * width + len(rows)
        bits = np.zeros((math.ceil(used / BYTES), min(used, BYTES), area), np.uint8)
        inked = bits.view(np.bool_).reshape(-1, area)
        for turn in range(turns):
            for share, limit in enumerate(limits[turn::turns]):
                np.greater(rows, limit, out=inked[share * width :][: len(rows)])
            packed = bits[-1].copy()  # np.packbits is far slower along this axis
            for lower in bits[-2::-1]:
                packed += packed
                packed |= lower
            ink[block, turn, :, : len(packed)] = packed.T

    thread_map(pack_block, range(len(ink)), jobs)
    return Planes(ink.view(np.uint64).reshape(len(ink), turns * area, WORDS), count, turns, abreast)


def unpack(planes: Array, count: int) -> Array:
    """[plane, word] -> [image, plane] as booleans, for the first `count` images of the block."""
    bits, octets = np.divmod(np.arange(min(count, BLOCK)), BYTES)
    unpacked: Array = (planes.view(np.uint8).T[octets] >> bits[:, None].astype(np.uint8)) & 1
    return unpacked.view(np.bool_)
