"""The input schema: how data became rows. A model keeps it, to read new inputs in the same way."""

from typing import Literal

import numpy as np

from pixrex.arrays import Array, Bools, Integers
from pixrex.data.encoding import Encoder
from pixrex.data.normalizer import Format1Normalizer, ImageNormalizer, Normalizer, Stored

Size = tuple[int, int]  # height, width

Role = Literal["label", "id", "groups", "split", "unused"]


class SideColumn(Stored):
    """A column of a table that is not a feature."""

    position: int  # from 0, among the columns that are not empty
    name: str
    role: Role
    reason: str = ""


class InputSchema(Stored):
    """How data became rows. A model keeps this, to read new inputs in the same way."""

    columns: tuple[str, ...]  # a name for each value in a row
    shape: Size | None = None  # how a row folds into an image, if it is one
    header: bool = False  # whether the names are the data's own, so that tables align by them
    side_columns: tuple[SideColumn, ...] = ()
    text_labels: bool = False
    label_regex: str | None = None  # found the labels in the names of image files
    normalizer: Normalizer | None = None
    encoder: Encoder | None = None  # of a table, whose features may have gaps or be categories

    def is_one_input(self, shape: tuple[int, ...]) -> bool:
        """Whether an array is a single row or image, perhaps with channels, and not a stack."""
        if shape in ((len(self.columns),), self.shape):
            return True
        if self.shape is None or len(shape) < 2:
            return False
        if len(shape) == 3 and shape[1:] != self.shape and shape[2] <= 4:
            return self.takes_any_size or shape[:2] == self.shape
        # Any other array of two axes could be a table with the wrong columns.
        (height, width), (rows, columns) = self.shape, shape[:2]
        is_similar = rows - height == columns - width or rows * width == columns * height
        is_table = len(shape) > 2 or columns == len(self.columns)
        return self.takes_any_size and is_similar and not is_table

    def blanks(self, rows: Array) -> Bools:
        """Which normalized rows get no class: flat images, unless training had a class of them."""
        normalizer = self.normalizer
        if not isinstance(normalizer, ImageNormalizer) or normalizer.blank_is_a_class:
            return np.zeros(len(rows), np.bool_)
        may_be_measurements = normalizer.scope == "files" and not normalizer.finds_ink
        return np.asarray((rows.min(axis=1) == rows.max(axis=1)) & (not may_be_measurements))

    @property
    def takes_any_size(self) -> bool:
        """Whether arrays, like image files, are brought to the shape."""
        return isinstance(self.normalizer, ImageNormalizer) and self.normalizer.scope != "files"

    @property
    def finds_ink(self) -> bool:
        """Whether an image file is taken for a glyph on a background, rather than a picture."""
        if isinstance(self.normalizer, Format1Normalizer):
            return self.normalizer.glyphs is not None
        return self.normalizer is not None and self.normalizer.finds_ink

    @property
    def features(self) -> tuple[str, ...]:
        """A name for each feature. A category is one feature, and may take several columns."""
        return self.encoder.features if self.encoder else self.columns

    @property
    def owners(self) -> Integers:
        """For each of `columns`, its index into `features`."""
        return self.encoder.owners if self.encoder else np.arange(len(self.columns))
