"""What the user should know about a split, and about rows that were encoded."""

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import Dataset
from pixrex.data.encoding import Cells, has_gaps
from pixrex.data.schema import InputSchema
from pixrex.data.splits import row_hashes
from pixrex.io.source import SourceRows
from pixrex.wording import counted, listed


def split_notes(train: Dataset, test: Dataset, stand_ins: dict[str, int]) -> list[str]:
    """On rare and unknown classes, and on what the two sides share."""
    return _lone_classes(train) + _unseen_labels(train, test, stand_ins) + _overlap(train, test)


def encoding_notes(rows: SourceRows, schema: InputSchema, what: str) -> list[str]:
    """On the gaps that were filled in some rows, and the categories that have no column."""
    if not isinstance(rows, Dataset) or rows.levels is None or schema.encoder is None:
        return []
    notes, names = [], np.array(schema.features)
    if has_gaps(rows.values):
        gaps = np.isnan(rows.values).sum(axis=0)
        notes.append(
            f"Filled {counted(int(gaps.sum()), 'gap')} in {what} with the training rows' median "
            f"or commonest category: {listed(names[gaps > 0])}."
        )
    if others := schema.encoder.other_categories(Cells(schema.features, rows.values, rows.levels)):
        notes.append(f"Categories in {what} that are new or too rare to count: {listed(others)}.")
    return notes


def _lone_classes(train: Dataset) -> list[str]:
    classes, counts = np.unique(train.labels, return_counts=True)
    lone = classes[counts == 1]
    return [f"Classes with one training row: {listed(lone, 10)}."] if len(lone) else []


def _unseen_labels(train: Dataset, test: Dataset, stand_ins: dict[str, int]) -> list[str]:
    unseen = test.labels[~np.isin(test.labels, train.labels)]
    if not len(unseen):
        return []
    written = {number: f"{name} (shown as {number})" for name, number in stand_ins.items()}
    names = [written.get(label, label) for label in np.unique(unseen).tolist()]
    return [
        f"Test labels that training never saw count as errors, in "
        f"{counted(len(unseen), 'row')}: {listed(names, 10)}."
    ]


def _overlap(train: Dataset, test: Dataset) -> list[str]:
    notes = []
    if repeats := _count_repeats(train.values, test.values):
        notes.append(
            f"Found {counted(repeats, 'test row')} of {len(test):,} in the training data too. "
            "Duplicates flatter the test accuracy."
        )
    if train.groups is not None and test.groups is not None:
        shared = np.intersect1d(train.groups, test.groups)
        if len(shared):
            notes.append(f"Groups in both the training and the test data: {listed(shared)}.")
    return notes


def _count_repeats(train: Array, test: Array) -> int:
    """How many test rows equal a training row."""
    common = np.result_type(train, test)
    return int(np.isin(row_hashes(test, common), row_hashes(train, common)).sum())
