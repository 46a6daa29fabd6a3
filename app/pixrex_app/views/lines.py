"""How a line was cut, as images with values from 0 to 1."""

import numpy as np

from pixrex.arrays import Floats
from pixrex.lines.framing import centred, extents
from pixrex.lines.lattice import Lattice

_CUT = 0.4  # the grey of a cut
_LEAST_WIDTH = 16  # of a character's image, so that its caption fits


def cut_line(chosen: Lattice) -> Floats:
    """The line, with a faint path between each character and the next."""
    image = chosen.line.ink.copy()
    rows = np.arange(len(image))
    for columns in chosen.cut_columns(chosen.starts[1:]).clip(0, image.shape[1] - 1):
        image[rows, columns] = _CUT
    return image[_inked_rows(chosen)]


def character_images(chosen: Lattice) -> Floats:
    """[character, row, column]: the ink of each alone."""
    images = centred(chosen.inks())[:, _inked_rows(chosen)]
    margin = max(0, _LEAST_WIDTH - images.shape[2] + 1) // 2
    return np.pad(images, [(0, 0), (0, 0), (margin, margin)])


def _inked_rows(chosen: Lattice) -> slice:
    top, bottom = extents(chosen.line.ink[None])[0, :2]
    return slice(max(top - 2, 0), bottom + 2)
