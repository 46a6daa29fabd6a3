"""Rows of numbers with their labels, whatever they were read from."""

from dataclasses import dataclass, replace
from typing import Self

from pydantic import BaseModel, ConfigDict

from pixrex.arrays import Array
from pixrex.errors import DataError


class Reading(BaseModel):
    """How data became rows. A model keeps this, to read new inputs in the same way."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    columns: tuple[str, ...]  # a name for each feature
    shape: tuple[int, int] | None = None  # how a row folds into an image, if it is one


@dataclass(frozen=True)
class Dataset:
    """Rows of finite numbers. Images are flattened row after row."""

    name: str  # for messages
    values: Array  # (rows, features)
    labels: Array  # integers where every label is written as one, else text; empty if unlabelled
    ids: Array  # text that names each row: a file name, an ID, or a row number
    reading: Reading
    groups: Array | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width of an image."""
        if self.reading.shape is None:
            raise DataError(
                f"{self.name} has {self.values.shape[1]} pixel columns, which is not a square "
                "image. Give its size, e.g. --shape 16x15."
            )
        return self.reading.shape

    @property
    def images(self) -> Array:
        """The rows as a stack of images."""
        return self.values.reshape(len(self), *self.shape)

    def take(self, rows: Array | slice) -> Self:
        """Some of the rows."""
        return replace(
            self,
            values=self.values[rows],
            labels=self.labels[rows] if len(self.labels) else self.labels,
            ids=self.ids[rows],
            groups=None if self.groups is None else self.groups[rows],
        )
