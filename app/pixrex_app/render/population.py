"""A population as a grid of cells, coloured by fitness or by founder."""

import colorsys
import math
from collections.abc import Sequence
from string import ascii_letters
from typing import NamedTuple

import numpy as np
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from pixrex.evolution.lineage import Birth
from pixrex_app.render.grids import Line, Look
from pixrex_app.render.pixel_art import half_blocks

_GOLDEN_SHARE = (math.sqrt(5) - 1) / 2  # its multiples spread evenly around a circle
_SHADES = ".:-=+*%#"
_MOST_ZOOM = 8


class Cell(NamedTuple):
    """How one individual is shown, with colour and without."""

    colour: str
    character: str


class CellGrid(NamedTuple):
    """So many cells across, each as many columns wide as the zoom, and half as many lines high."""

    across: int
    zoom: int

    @classmethod
    def fitting(cls, count: int, columns: int, lines: int, look: Look) -> "CellGrid":
        """The largest cells of which so many fit. Characters cannot take half a line."""
        zooms = range(_MOST_ZOOM, 1, -1 if look.pixels == "art" else -2)
        smallest = cls(max(1, columns), 1) if look.pixels == "art" else cls(max(1, columns // 2), 2)
        grids = [cls(max(1, columns // zoom), zoom) for zoom in zooms]
        return next((each for each in grids if each.lines(count) <= lines), smallest)

    def lines(self, count: int) -> int:
        return math.ceil(math.ceil(count / self.across) * self.zoom / 2)

    def place_at(self, x: int, y: int) -> int:
        return 2 * y // self.zoom * self.across + min(x // self.zoom, self.across - 1)


def fitness_cell(share: float, look: Look) -> Cell:
    """For a share of the way from the least fit to the fittest."""
    ramp = look.palette.paints.heat[1:]
    return Cell(ramp[round(share * (len(ramp) - 1))], _SHADES[round(share * (len(_SHADES) - 1))])


def founder_cell(founder: Birth) -> Cell:
    """The same in every generation, so that a family can be followed."""
    number = founder.place + 37 * founder.generation
    lightness = (0.45, 0.6, 0.72)[number % 3]
    shares = colorsys.hls_to_rgb(number * _GOLDEN_SHARE % 1, lightness, 0.65)
    colour = Color.from_rgb(*(255 * share for share in shares)).name
    return Cell(colour, ascii_letters[number % len(ascii_letters)])


def cell_lines(cells: Sequence[Cell], grid: CellGrid, look: Look, cursor: int | None) -> list[Line]:
    """The cells row by row, with the one at the cursor picked out."""
    cells = [
        Cell(look.palette.paints.boxed_ink, "@") if place == cursor else cell
        for place, cell in enumerate(cells)
    ]
    if look.pixels != "art":
        text = "".join((cell.character * (grid.zoom - 1)).ljust(grid.zoom) for cell in cells)
        width, height = grid.across * grid.zoom, grid.zoom // 2
        rows = (text[start : start + width].ljust(width) for start in range(0, len(text), width))
        return [[Segment(row, Style())] for row in rows for _ in range(height)]
    colours = list(dict.fromkeys(cell.colour for cell in cells))
    indexes = [colours.index(cell.colour) for cell in cells]
    indexes += [len(colours)] * (-len(cells) % grid.across)
    pixels = np.kron(np.reshape(indexes, (-1, grid.across)), np.ones((grid.zoom,) * 2, int))
    if grid.zoom > 2:  # there is room for gaps between the cells
        gaps = slice(grid.zoom - 1, None, grid.zoom)
        pixels[gaps] = pixels[:, gaps] = len(colours)
    return half_blocks(pixels, [*colours, None])
