"""Rows of a data set that are shown together."""

from dataclasses import dataclass
from typing import NamedTuple

from rich.text import Text

from pixrex.arrays import Array, Integers
from pixrex.data.dataset import Dataset
from pixrex_app.views.escapes import escaped


class Case(NamedTuple):
    """A row to explain."""

    values: Array
    truth: str = ""  # its label, if it has one


@dataclass(frozen=True, eq=False)
class ImageSubset:
    """Some rows of a data set, with the model's label for every row if they are test rows."""

    rows: Integers
    source: Dataset
    predicted: Array | None = None
    title: str = "Images"

    def case(self, row: int) -> Case:
        return Case(self.source.values[row], escaped(self.source.labels[row]))

    def label(self, row: int) -> Text:
        label = Text(escaped(self.source.labels[row]), "bold")
        if self.predicted is None or self.predicted[row] == self.source.labels[row]:
            return label
        return Text.assemble(label, (f" read as {escaped(self.predicted[row])}", "red"))
