"""How data was read: its columns, its classes and its split."""

from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING, Self

import numpy as np

from pixrex.arrays import Array
from pixrex.data.normalizer import ImageNormalizer
from pixrex.data.schema import InputSchema, Size
from pixrex.data.splits import Split, choose_validation
from pixrex.io.loading import load_split
from pixrex.preprocessing.fitting import ImageSample
from pixrex.settings.common import DataSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.wording import listed

if TYPE_CHECKING:
    from pixrex_app.views.preparation import PreparationView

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


def inspect(
    settings: DataSettings, search: EvolveSettings
) -> tuple[Inspection, "PreparationView | None"]:
    """How data is read and, if it is images, how a regex search would prepare them."""
    if settings.lines:
        from pixrex.training.lines import load_line_split

        return Inspection.of(load_line_split(settings)), None
    samples: list[ImageSample] = []

    def choose(sample: ImageSample) -> tuple[Size, ImageNormalizer]:
        from pixrex.patterns.preparation import choose_normalizer  # which a table can spare

        samples.append(sample)
        return choose_normalizer(sample, search)

    split = load_split(settings, choose)
    if not samples:
        return Inspection.of(split), None
    from pixrex_app.views.preparation import PreparationView

    train = split.train
    held = choose_validation(train.labels, train.groups, search.validation_share, search.seed)
    view = PreparationView.of(replace(split, validation=held), samples[0], search)
    return Inspection.of(split), view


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
