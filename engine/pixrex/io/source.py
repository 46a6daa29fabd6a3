"""What every reader is asked, and what it answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from pixrex.arrays import Array
from pixrex.data.dataset import Dataset
from pixrex.data.schema import InputSchema, SideColumn, Size
from pixrex.errors import DataError
from pixrex.wording import listed

IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"),
    *(".gif", ".webp", ".pbm", ".pgm", ".ppm"),
)


@dataclass(frozen=True)
class Request:
    """The user's word on how to read a source."""

    label: str | None = None
    groups: str | None = None
    shape: Size | None = None
    like: InputSchema | None = None  # set for test data and inputs, which need not have labels
    expects_labels: bool = False  # set for test data
    has_test: bool = False  # whether `label` may be meant for a test table
    labels: str | None = None  # a file of labels, in place of any in the source
    label_regex: str | None = None  # finds the label in the name of an image file
    id: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    feature: tuple[str, ...] = ()
    wants_images: bool = False  # whether the features must be pixels
    wants_lines: bool = False  # whether each image is a line, and its label a text, kept as written

    @property
    def wants_labels(self) -> bool:
        """Whether the data is for training or a test, rather than for a model to label."""
        return self.like is None or self.expects_labels

    def refuse_columns(self, name: str) -> None:
        """Object to options that name a column, for a source that has none."""
        label = None if self.has_test or self.labels else self.label
        for flag, column in (("--label", label), ("--groups", self.groups)):
            if column is not None and self.like is None:
                raise DataError(
                    f"{flag} names a column, and {name} is not a table. "
                    f"Leave {flag} out, or give a table."
                )


@dataclass(frozen=True)
class ImageFiles:
    """Rows that are still files: how to frame them is learnt after the split."""

    name: str
    paths: Array  # of Path
    labels: Array
    ids: Array
    groups: Array | None = None
    side_columns: tuple[SideColumn, ...] = ()

    def __len__(self) -> int:
        return len(self.paths)

    def take(self, rows: Array) -> Self:
        """Some of the files."""
        groups = None if self.groups is None else self.groups[rows]
        return replace(
            self,
            paths=self.paths[rows],
            labels=self.labels[rows],
            ids=self.ids[rows],
            groups=groups,
        )


SourceRows = Dataset | ImageFiles


@dataclass(frozen=True)
class Source:
    """The rows of a file, a folder or a named set, with their labels as written."""

    rows: SourceRows
    test: SourceRows | None = (
        None  # if the source has its own split; `rows` is then its training part
    )
    notes: tuple[str, ...] = ()


def find_columns(source: str, names: Sequence[str], schema: InputSchema) -> list[int]:
    """Where each of the training data's features is among a table's column names."""
    positions = {name.casefold(): position for position, name in enumerate(names)}
    positions |= {name: position for position, name in enumerate(names)}
    found = [positions.get(name, positions.get(name.casefold())) for name in schema.features]
    missing = [name for name, place in zip(schema.features, found, strict=True) if place is None]
    if missing:
        raise DataError(
            f"{source} lacks columns that the training data has: {listed(missing)}. "
            f"It has {listed(names)}."
        )
    return [place for place in found if place is not None]


def plain_name(name: str) -> str:
    """A name as lower-case words: "ImageId" and "image_id" are both "image id"."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return re.sub(r"[\W_]+", " ", spaced).strip().casefold()


def is_image_name(name: str | Path) -> bool:
    """Whether a name is that of an image file."""
    return str(name).lower().endswith(IMAGE_SUFFIXES)
