"""What a model remembers of its training images, so that it can make any other image like them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Polarity = Literal["ink", "either", "keep"]
Centre = Literal["box", "mass"]
Scope = Literal["all", "other sizes", "files"]


class Stored(BaseModel):
    """A part of a model's description."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class GlyphBox(Stored):
    """Where in the frame a cropped glyph is put, in pixels."""

    size: tuple[int, int]  # the ink is scaled to fit this height and width
    stroke: float  # much thinner strokes are widened to this
    centre: Centre = "box"
    offset: tuple[float, float] = (0, 0)  # of that centre, down and right of the frame's middle
    slack: float = 0.5  # a glyph of the right size that is no further off than this is not moved


class ImageNormalizer(Stored):
    """How any image becomes a row like the training rows."""

    kind: Literal["tried"] = "tried"
    low: float = 0  # the range of values
    high: float = 255
    whole: bool = True  # whether values are whole numbers
    box: GlyphBox | None = None  # None: a glyph keeps its size and place
    # ink: light or dark, the ink is found. either: features count an image and its negative.
    polarity: Polarity = "keep"
    dark_ink: bool = False  # whether ink that was found is given the low value
    prototypes: tuple[str, ...] = ()  # thumbnails of training glyphs, with a hex digit a cell
    blank_below: float = 0  # an image with no mark this strong, as a share of the range, is blank
    blank_is_a_class: bool = True
    trims_margin: bool = False  # no training picture has a flat margin, so one is foreign
    turns_negatives: bool = False  # even of the right size: no training image has a border of ink
    scope: Scope = "all"  # the images that are normalized; the rest are used as they are

    @property
    def finds_ink(self) -> bool:
        """Whether images are glyphs on a background, rather than pictures."""
        return self.box is not None or self.polarity == "ink"


class Placement(Stored):
    """Where ink lies in training images that came aligned, in pixels."""

    drift: float  # the furthest that its centre is from the image's
    smallest: float  # the range of its size, as a share of the box
    largest: float


class Format1Glyphs(Stored):
    """How a model of format 1 crops, scales and centres a glyph."""

    box: tuple[int, int]
    stroke: float
    centre: Centre = "box"
    dark_ink: bool | None = None  # assumed of an image file that leaves it in doubt
    tight: bool = False  # files came without margins, so one without a margin is in doubt
    placement: Placement | None = None  # a file of the right size that is placed so is not moved


class Format1Normalizer(Stored):
    """The preparation of a model of format 1, which only image files get."""

    kind: Literal["format 1"]
    background: float  # the value of the background; of black, without glyphs
    ink: float  # the value of full ink; of white, without glyphs
    whole: bool
    glyphs: Format1Glyphs | None  # None: pictures, which are kept whole


Normalizer = ImageNormalizer | Format1Normalizer
