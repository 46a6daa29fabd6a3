"""Scans: the ways to read an image into lines. A pattern is a regex, a scan and a plane."""

import re
from typing import NamedTuple, get_args

import numpy as np

from pixrex.arrays import Integers
from pixrex.errors import SettingsError
from pixrex.settings.evolve import PlaneName, ScanName

SCANS: tuple[str, ...] = get_args(ScanName)
PLANES: tuple[str, ...] = get_args(PlaneName)
GREY, CONTRAST = PLANES


class Pattern(NamedTuple):
    """A regex, the scan whose lines it is matched against, and the plane that they are cut from."""

    regex: str
    scan: str
    plane: str = GREY

    def __str__(self) -> str:
        return f"{self.regex}@{self.reading}"

    @property
    def reading(self) -> str:
        """The scan and, unless it is the grey one, the plane."""
        return self.scan if self.plane == GREY else f"{self.scan}/{self.plane}"

    @classmethod
    def read(cls, written: str, scan: str = "rows") -> "Pattern":
        """Read `10+1@columns/contrast`, `10+1@columns`, or a bare regex, which gets the scan."""
        regex, _, named = written.partition("@")
        named_scan, _, named_plane = named.partition("/")
        return cls(regex, named_scan or scan, named_plane or GREY)


def row_scan(row: int) -> str:
    """The scan that reads one row alone, counted from 0."""
    return f"row{row}"


def scan_lines(scan: str, shape: tuple[int, int]) -> list[Integers]:
    """Each line's pixels, as indexes into the flattened image. Slanted lines run downward."""
    height, width = shape
    pixels = np.arange(height * width).reshape(shape)
    if scan == "flat":
        return [pixels.ravel()]
    if scan == "rows":
        return list(pixels)
    if scan == "columns":
        return list(pixels.T)
    if scan in ("diagonals", "antidiagonals"):
        facing = pixels if scan == "diagonals" else pixels[:, ::-1]
        return [facing.diagonal(offset) for offset in range(1 - height, width)]
    if (single := re.fullmatch("row([0-9]{1,9})", scan)) and int(single[1]) < height:
        return [pixels[int(single[1])]]
    raise SettingsError(
        f"There is no scan named {scan!r}. Use {', '.join(SCANS)}, or row0 to row{height - 1}."
    )
