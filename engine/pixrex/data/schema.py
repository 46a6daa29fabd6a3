"""The input schema: how data became rows. A model keeps it, to read new inputs in the same way."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from pixrex.arrays import Integers
from pixrex.data.encoding import Encoder

Size = tuple[int, int]  # height, width

Role = Literal["label", "id", "groups", "split", "unused"]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class SideColumn(_Stored):
    """A column of a table that is not a feature."""

    position: int  # from 0, among the columns that are not empty
    name: str
    role: Role
    reason: str = ""


class Placement(_Stored):
    """Where ink lies in training images that came aligned, in pixels."""

    drift: float  # the furthest that its centre is from the image's
    smallest: float  # the range of its size, as a share of the box
    largest: float


class Glyphs(_Stored):
    """How a glyph on a plain background is cropped, scaled and centred."""

    box: Size  # the ink is scaled to fit this
    stroke: float  # much thinner strokes are widened to this many pixels
    centre: Literal["box", "mass"] = "box"
    dark_ink: bool | None = None  # assumed of an image file that leaves it in doubt
    tight: bool = False  # files came without margins, so one without a margin is in doubt
    placement: Placement | None = None  # a file of the right size that is placed so is not moved


class ImageNormalizer(_Stored):
    """How an image file becomes a row like the training rows."""

    background: float = 0  # the value of the background; of black, without glyphs
    ink: float = 255  # the value of full ink; of white, without glyphs
    whole: bool = True  # whether values are whole numbers
    glyphs: Glyphs | None = None  # None: pictures, which are kept whole


class InputSchema(_Stored):
    """How data became rows. A model keeps this, to read new inputs in the same way."""

    columns: tuple[str, ...]  # a name for each value in a row
    shape: Size | None = None  # how a row folds into an image, if it is one
    header: bool = False  # whether the names are the data's own, so that tables align by them
    side_columns: tuple[SideColumn, ...] = ()
    text_labels: bool = False
    normalizer: ImageNormalizer | None = None
    encoder: Encoder | None = None  # of a table, whose features may have gaps or be categories

    @property
    def features(self) -> tuple[str, ...]:
        """A name for each feature. A category is one feature, and may take several columns."""
        return self.encoder.features if self.encoder else self.columns

    @property
    def owners(self) -> Integers:
        """For each of `columns`, its index into `features`."""
        return self.encoder.owners if self.encoder else np.arange(len(self.columns))
