"""Data for a run, and inputs for its model."""

from collections import Counter
from dataclasses import replace

import numpy as np

from pixrex.arrays import Array, Json
from pixrex.data.dataset import Dataset, compact, pixel_names
from pixrex.data.labels import as_text, labels_like, typed_labels
from pixrex.data.limits import check_size
from pixrex.data.schema import InputSchema
from pixrex.data.splits import Split, choose_validation, hold_out, stratified_sample
from pixrex.errors import DataError
from pixrex.io.images import (
    Chooser,
    describe_normalizer,
    fit_normalizer,
    normalize_numbers,
    read_pictures,
)
from pixrex.io.readers import read_source
from pixrex.io.scale import scale_notes
from pixrex.io.source import ImageFiles, Request, Source, SourceRows
from pixrex.settings.common import DataSettings
from pixrex.wording import counted, listed, sized


def load_dataset(settings: DataSettings, choose: Chooser | None = None) -> Dataset:
    """All labelled rows of the data; of a source with its own split, the training part."""
    return fit_schema(_read_labelled(settings).rows, settings, choose)


def load_split(settings: DataSettings, choose: Chooser | None = None) -> Split:
    """The training, validation and test rows of a run.

    The split is made first, and how to read images is learnt from the training rows alone.
    Unless a way to `choose` their normalizer is given, only image files are normalized.
    """
    source = _read_labelled(settings)
    _check_classes(source.rows)
    notes = list(source.notes)
    train_rows, test_rows = source.rows, source.test
    if settings.test is None and test_rows is not None and not _can_test(test_rows, train_rows):
        notes.append(
            f"The test part of {settings.data} has no labels of the training classes, "
            "so it was not used."
        )
        test_rows = None
    if settings.test is None and test_rows is None:
        kept, held = hold_out(
            train_rows.labels,
            train_rows.groups,
            settings.test_share,
            settings.stratify,
            settings.seed,
        )
        train_rows, test_rows = train_rows.take(kept), train_rows.take(held)
        _check_classes(train_rows)

    train = fit_schema(_limited(train_rows, settings), settings, choose)
    notes.extend(describe_normalizer(train.schema, isinstance(train_rows, ImageFiles)))
    if settings.test is not None:
        test_rows, test_notes = _read_test(settings, settings.test, train.schema)
        notes.extend(test_notes)
    assert test_rows is not None
    test = _apply_schema(test_rows, train.schema)
    labels, stand_ins = labels_like(test.labels, train.labels)
    test = replace(test, labels=labels)
    notes.extend(
        _lone_classes(train) + _unseen_labels(train, test, stand_ins) + _overlap(train, test)
    )
    notes.extend(_scale_notes(test_rows, train.schema))
    validation = choose_validation(
        train.labels, train.groups, settings.validation_share, settings.seed
    )
    return Split(train, test, validation, tuple(dict.fromkeys(notes)))


def load_inputs(source: str, schema: InputSchema) -> Dataset:
    """Data for a model, read as its training data was; of a split source, the test part."""
    inputs, doubts = read_inputs(source, schema)
    return replace(inputs, notes=(*inputs.notes, *doubts))


def read_inputs(source: str, schema: InputSchema) -> tuple[Dataset, list[str]]:
    """As `load_inputs`, with the notes on the numbers' scale kept apart."""
    read = read_source(source, Request(like=schema))
    given = read.test or read.rows
    inputs = _apply_schema(given, schema)
    as_trained = as_text if schema.text_labels else typed_labels
    inputs = replace(inputs, labels=as_trained(inputs.labels), notes=read.notes)
    return inputs, _scale_notes(given, schema)


def _read_labelled(settings: DataSettings) -> Source:
    if settings.shape is not None:
        check_size(f"--shape {sized(settings.shape)}", 1, *settings.shape)
    request = Request(settings.label, settings.groups, settings.shape, has_test=bool(settings.test))
    source = read_source(settings.data, request)
    return replace(source, rows=replace(source.rows, labels=typed_labels(source.rows.labels)))


def _read_test(
    settings: DataSettings, name: str, schema: InputSchema
) -> tuple[SourceRows, tuple[str, ...]]:
    request = Request(settings.label, settings.groups, like=schema, expects_labels=True)
    source = read_source(name, request)
    rows = source.test or source.rows
    if not len(rows.labels):
        raise DataError(
            f"{name} lacks labels, and test data needs one in every row. "
            "Leave --test out, and label it afterwards with pixrex predict."
        )
    return rows, source.notes


def _can_test(test: SourceRows, train: SourceRows) -> bool:
    """False for rows that await their labels, also under a placeholder such as test/unknown/."""
    return bool(np.isin(labels_like(test.labels, train.labels)[0], train.labels).any())


def _check_classes(rows: SourceRows) -> None:
    if (rows.labels == rows.labels[0]).all():
        way_out = (
            "Give the folder that holds one subfolder a class."
            if isinstance(rows, ImageFiles) and not rows.side_columns
            else "Add rows of another class, or choose the label column with --label."
        )
        raise DataError(
            f"{rows.name} has only one class to train on, {rows.labels[0]}, "
            f"and it takes two. {way_out}"
        )


def _limited(rows: SourceRows, settings: DataSettings) -> SourceRows:
    if settings.limit is None or settings.limit >= len(rows):
        return rows
    classes = len(np.unique(rows.labels))
    if settings.limit < classes:
        raise DataError(
            f"--limit {settings.limit} leaves no row for some of the {classes} classes of "
            f"{rows.name}. Raise it."
        )
    return rows.take(stratified_sample(rows.labels, settings.limit, settings.seed))


def fit_schema(rows: SourceRows, settings: DataSettings, choose: Chooser | None) -> Dataset:
    """Training rows as a dataset, with all that a model must remember about them."""
    if isinstance(rows, ImageFiles):
        schema = InputSchema(columns=(), side_columns=rows.side_columns)
    else:
        schema = rows.schema
    learnt: Json = {"text_labels": rows.labels.dtype.kind == "U"}
    if isinstance(rows, ImageFiles) or schema.shape:
        shape, normalizer = fit_normalizer(rows, settings, choose)
        columns = schema.columns or pixel_names(shape)
        learnt |= {"shape": shape, "columns": columns, "normalizer": normalizer}
    return _apply_schema(rows, schema.model_copy(update=learnt))


def _apply_schema(rows: SourceRows, schema: InputSchema) -> Dataset:
    if isinstance(rows, ImageFiles):
        values = read_pictures(rows.name, rows.paths, schema)
        return Dataset(rows.name, values, rows.labels, rows.ids, schema, rows.groups)
    own = rows.schema
    is_stack = own.shape is not None and not own.header and own.columns == pixel_names(own.shape)
    other_shape = is_stack and schema.shape not in (None, own.shape)
    if is_stack and schema.takes_any_size:
        return replace(rows, values=normalize_numbers(rows.images, schema), schema=schema)
    if other_shape or len(own.columns) != len(schema.columns):
        raise DataError(
            f"{rows.name} has {_describe_row(own)}, but the training data has "
            f"{_describe_row(schema)}. Give rows of that size, or image files."
        )
    return replace(rows, values=normalize_numbers(compact(rows.values), schema), schema=schema)


def _scale_notes(rows: SourceRows, schema: InputSchema) -> list[str]:
    return scale_notes(rows.name, rows.values, schema) if isinstance(rows, Dataset) else []


def _describe_row(schema: InputSchema) -> str:
    image = f" ({sized(schema.shape)})" if schema.shape else ""
    return f"{len(schema.columns):,} values a row{image}"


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
    waiting = Counter(row.astype(common, copy=False).tobytes() for row in test)
    return sum(waiting.pop(row.astype(common, copy=False).tobytes(), 0) for row in train)
