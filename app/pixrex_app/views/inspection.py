"""How data was read: its columns, its classes and its split."""

from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np

from pixrex.arrays import Array
from pixrex.data.schema import InputSchema, Size
from pixrex.data.splits import Split
from pixrex.wording import listed

_ROLES = {"groups": "group", "unused": "left out"}


@dataclass(frozen=True)
class ColumnRole:
    """What one column of a table is."""

    number: int  # from 1
    name: str
    role: str
    reason: str
    gaps: int = 0  # in the training rows


@dataclass(frozen=True)
class ClassSize:
    """A class's rows on each side of the split."""

    label: str
    train: int
    test: int


@dataclass(frozen=True)
class Inspection:
    """What `pixrex inspect` shows."""

    data: str
    features: int
    shape: Size | None
    columns: list[ColumnRole]  # none unless the data is a table
    classes: list[ClassSize]
    train_rows: int
    validation_rows: int  # among the training rows
    test_rows: int
    split: str  # where the test rows came from
    notes: tuple[str, ...]

    @classmethod
    def of(cls, split: Split) -> Self:
        train, test, schema = split.train, split.test, split.train.schema
        labels = np.union1d(train.labels, test.labels)
        sizes = (_sizes(labels, part.labels) for part in (train, test))
        return cls(
            data=train.name,
            features=len(schema.features),
            shape=schema.shape,
            columns=_columns(schema),
            classes=list(map(ClassSize, labels.astype(str).tolist(), *sizes)),
            train_rows=len(train),
            validation_rows=int(split.validation.sum()),
            test_rows=len(test),
            split=split.origin,
            notes=split.notes,
        )


def _sizes(classes: Array, labels: Array) -> list[int]:
    return list(np.bincount(np.searchsorted(classes, labels), minlength=len(classes)).tolist())


def _columns(schema: InputSchema) -> list[ColumnRole]:
    columns = [
        ColumnRole(side.position + 1, side.name, _ROLES.get(side.role, side.role), side.reason)
        for side in schema.side_columns
    ]
    if encoder := schema.encoder:
        taken = {column.number for column in columns}
        numbers = (number for number in count(1) if number not in taken)
        for (feature, name), number in zip(enumerate(encoder.features), numbers, strict=False):
            kept = encoder.categories.get(feature)
            reason = f"categories: {listed(sorted(kept), 3)}" if kept else "numbers"
            gaps = encoder.gaps.get(feature, 0)
            columns.append(ColumnRole(number, name * schema.header, "feature", reason, gaps))
    return sorted(columns, key=lambda column: column.number)
