"""What pixels an exported card expects."""

from typing import NamedTuple, Self

import numpy as np

from pixrex.data.normalizer import ImageNormalizer
from pixrex.data.schema import InputSchema
from pixrex.rules.preparation import Preparation


class ExpectedPixels(NamedTuple):
    """Images like the training rows. Making an image file into one is left to the caller."""

    shape: tuple[int, int]
    normalizer: ImageNormalizer
    has_blanks: bool  # whether an image whose pixels are all the same gets no class

    @classmethod
    def of(cls, schema: InputSchema, preparation: Preparation) -> Self:
        known = schema.normalizer
        normalizer = known if isinstance(known, ImageNormalizer) else ImageNormalizer()
        flat = np.zeros((1, len(schema.columns)))
        return cls(preparation.shape, normalizer, bool(schema.blanks(flat)[0]))

    @property
    def size(self) -> str:
        return f"{self.shape[0]} rows of {self.shape[1]} pixels, from the top left"

    @property
    def values(self) -> str:
        """Such as "whole numbers from 0 (background) to 255 (full ink)"."""
        normalizer = self.normalizer
        ends = ["background", "full ink"] if normalizer.finds_ink else ["black", "white"]
        low, high = ends[::-1] if normalizer.finds_ink and normalizer.dark_ink else ends
        kind = "whole numbers" if normalizer.whole else "numbers"
        return f"{kind} from {normalizer.low:.10g} ({low}) to {normalizer.high:.10g} ({high})"

    @property
    def framing(self) -> str:
        """How to bring any other image to this size."""
        if (box := self.normalizer.box) is None:
            return "Scale any other image to this size first, keeping its proportions."
        centre = "its centre of mass" if box.centre == "mass" else "its middle"
        row, column = (
            side / 2 + off - 0.5 for side, off in zip(self.shape, box.offset, strict=True)
        )
        return (
            f"From any other image, crop the glyph, scale it to fit {box.size[0]} rows and "
            f"{box.size[1]} columns, and put {centre} at row {row:.1f}, column {column:.1f}, "
            "counted from 0."
        )
