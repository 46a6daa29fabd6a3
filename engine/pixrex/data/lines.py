"""What a split of whole lines has besides its rows, which are the lines' characters."""

from dataclasses import dataclass

from pixrex.arrays import Array, Bools, Floats, Integers


@dataclass(frozen=True)
class TrainingLines:
    """What the training lines teach about cutting and spacing."""

    ids: Array
    aligned: Bools  # [line]: whether its characters were found, and so are among the rows
    miscuts: Array  # rows that wrong cuts give
    pairs: Array  # [pair, 2]: neighbouring characters
    gaps: Floats  # [pair]: between them, in heights of their line
    spaced: Bools  # [pair]: whether the text has a space there


@dataclass(frozen=True)
class HeldLines:
    """The test lines, whole."""

    ids: Array
    texts: Array
    ink: Array  # bytes: all the lines, end to end
    ends: Integers  # [line]: its last column and one; a line that was not found has no columns
    geometry: Floats  # [line, (top, bottom, slant)]
