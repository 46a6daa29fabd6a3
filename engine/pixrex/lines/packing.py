"""Lines as a few arrays, which a run can store."""

from collections.abc import Sequence

import numpy as np

from pixrex.arrays import Array
from pixrex.data.lines import HeldLines
from pixrex.lines.finding import LEVELS, ROWS, TextLine
from pixrex.lines.framing import Band

_NOT_FOUND = TextLine(np.empty((ROWS, 0), np.float32), Band(0, 0))


def pack_lines(ids: Array, texts: Array, found: Sequence[TextLine | None]) -> HeldLines:
    lines = [line or _NOT_FOUND for line in found]
    return HeldLines(
        ids,
        texts,
        np.hstack([np.rint(LEVELS * line.ink).astype(np.uint8) for line in lines]),
        np.cumsum([line.ink.shape[1] for line in lines]),
        np.array([(*line.band, line.slant) for line in lines], np.float64),
    )


def unpack_line(held: HeldLines, index: int) -> TextLine | None:
    ink = held.ink[:, held.ends[index - 1] if index else 0 : held.ends[index]]
    top, bottom, slant = held.geometry[index].tolist()
    return TextLine(ink / np.float32(LEVELS), Band(top, bottom), slant) if ink.size else None
