"""What the user should know about a split, and about rows that were encoded."""

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import Dataset
from pixrex.data.encoding import Cells, has_gaps
from pixrex.data.schema import InputSchema
from pixrex.data.splits import row_hashes
from pixrex.io.source import SourceRows
from pixrex.io.tables.numbers import GAPS
from pixrex.wording import counted, listed


def class_notes(train: Dataset, test: Dataset, stand_ins: dict[str, int]) -> list[str]:
    """On classes that are rare, unknown, or named like a gap."""
    classes, counts = np.unique(train.labels, return_counts=True)
    notes = []
    if len(lone := classes[counts == 1]):
        notes.append(f"Classes with one training row: {listed(lone, 10)}.")
    if like_gaps := [name for name in classes.astype(str) if name.lower() in GAPS]:
        notes.append(f"{listed(like_gaps)} is a class. If its rows lack a label, remove them.")
    return notes + _unseen_labels(train, test, stand_ins)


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


def overlap_notes(train: Dataset, test: Dataset) -> list[str]:
    """On the rows and groups that both sides have."""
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
