"""A rule: does this regex match in any line of this box?"""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from pixrex.errors import SettingsError
from pixrex.rules.runs import read_runs

# For each scan, the step down and across from one pixel of a line to the next.
STEPS = {"rows": (0, 1), "columns": (1, 0), "diagonals": (1, 1), "antidiagonals": (1, -1)}
_WRITTEN = re.compile(
    rf"([^@>]*)(?:@({'|'.join(STEPS)})(?::(\d{{1,5}})-(\d{{1,5}}),(\d{{1,5}})-(\d{{1,5}}))?)?(?:>(\d{{1,5}}))?"
)


class Box(NamedTuple):
    """A part of an image: its first and last row, and its first and last column, counted from 0."""

    top: int
    bottom: int
    left: int
    right: int

    def __str__(self) -> str:
        return f"{self.top}-{self.bottom},{self.left}-{self.right}"

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    def longest_line(self, scan: str) -> int:
        """In pixels."""
        down, across = STEPS[scan]
        return min(self.height, self.width) if down and across else down * self.height or self.width

    def lies_in(self, shape: tuple[int, int]) -> bool:
        return 0 <= self.top <= self.bottom < shape[0] and 0 <= self.left <= self.right < shape[1]


class Rule(NamedTuple):
    """A yes/no question about a prepared image.

    Cut out the box, write 1 for each pixel above the threshold and 0 for the others, and read that
    into lines by the scan. The answer is `any(re.search(regex, line) for line in lines)`.
    """

    regex: str
    scan: str
    box: Box
    threshold: int

    def __str__(self) -> str:
        return f"{self.regex}@{self.scan}:{self.box}>{self.threshold}"

    def check(self, shape: tuple[int, int], thresholds: Sequence[int]) -> None:
        """Raise SettingsError unless a search with these images and thresholds can take it."""
        if self.threshold not in thresholds:
            choices = ", ".join(map(str, thresholds))
            raise SettingsError(f"The threshold must be one of {choices}, in {self}.")
        has_room = 0 < read_runs(self.regex).shortest <= self.box.longest_line(self.scan)
        if not (has_room and self.box.lies_in(shape)):
            raise SettingsError(
                f"A rule needs a box inside the {shape[0]}x{shape[1]} image, with room for a match "
                f"of at least one pixel, and {self} has none."
            )

    @classmethod
    def usual(cls, shape: tuple[int, int], scan: str, thresholds: Sequence[int]) -> Self:
        """Any ink in the whole image, at the middle threshold."""
        whole = Box(0, shape[0] - 1, 0, shape[1] - 1)
        return cls("1", scan, whole, thresholds[len(thresholds) // 2])

    @classmethod
    def read(cls, written: str, usual: "Rule") -> Self:
        """The inverse of `str`. The parts that are left out are those of the usual rule."""
        if not (parts := _WRITTEN.fullmatch(written.strip())):
            raise SettingsError(
                f"{written} is not a rule. Write REGEX@SCAN:TOP-BOTTOM,LEFT-RIGHT>THRESHOLD, such "
                f"as 1{{4}}@rows:2-5,0-7>127. The scans are {', '.join(STEPS)}."
            )
        regex, scan, *edges, threshold = parts.groups()
        box = Box(*map(int, edges)) if edges[0] else usual.box
        return cls(
            str(read_runs(regex)), scan or usual.scan, box, int(threshold or usual.threshold)
        )
