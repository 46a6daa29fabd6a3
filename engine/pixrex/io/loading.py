"""Data for a run, and inputs for its model."""

from dataclasses import replace

import numpy as np

from pixrex.arrays import Json
from pixrex.data.dataset import Dataset, check_finite, compact, pixel_names
from pixrex.data.encoding import Cells, Encoder, has_gaps
from pixrex.data.labels import as_text, labels_like, typed_labels
from pixrex.data.limits import check_size
from pixrex.data.schema import InputSchema
from pixrex.data.splits import (
    Split,
    choose_validation,
    hold_out,
    identical_rows,
    merge_groups,
    stratified_sample,
)
from pixrex.errors import DataError
from pixrex.io.images import (
    Chooser,
    copy_groups,
    describe_normalizer,
    fit_normalizer,
    normalize_numbers,
    read_pictures,
)
from pixrex.io.notes import class_notes, encoding_notes, overlap_notes
from pixrex.io.readers import read_source
from pixrex.io.scale import scale_notes
from pixrex.io.source import ImageFiles, Request, Source, SourceRows
from pixrex.preprocessing.pixels import look_like_pixels
from pixrex.settings.common import COLUMN_SETTINGS, DataSettings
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
    train_rows, test_rows, origin = source.rows, source.test, "those that the data marks as such"
    if settings.test is None and test_rows is not None and not _can_test(test_rows, train_rows):
        notes.append(
            f"The test part of {settings.data} has no labels of the training classes, "
            "so it was not used."
        )
        test_rows = None
    holds_out = settings.test is None and test_rows is None
    if settings.group_copies:
        train_rows = with_copies_grouped(train_rows, holds_out, notes)
    if holds_out:
        labels, groups, share = train_rows.labels, train_rows.groups, settings.test_share
        kept, held = hold_out(labels, groups, share, settings.stratify, settings.seed)
        origin = f"drawn at random{', in whole groups' * (groups is not None)} (--test-share)"
        train_rows, test_rows = train_rows.take(kept), train_rows.take(held)
        _check_classes(train_rows)

    train_rows = _limited(train_rows, settings)
    train = fit_schema(train_rows, settings, choose)
    notes.extend(describe_normalizer(train.schema, isinstance(train_rows, ImageFiles)))
    notes.extend(encoding_notes(train_rows, train.schema, "the training rows"))
    if settings.test is not None:
        test_rows, test_notes = read_test(settings, settings.test, train.schema)
        notes.extend(test_notes)
        if not _can_test(test_rows, train_rows):
            raise DataError(
                f"{settings.test} has no label of a training class. It has "
                f"{listed(np.unique(test_rows.labels))}, and the training data has "
                f"{listed(np.unique(train.labels))}. Write them alike."
            )
        origin = f"those of {settings.test}"
    assert test_rows is not None
    test = _apply_schema(test_rows, train.schema)
    labels, stand_ins = labels_like(test.labels, train.labels)
    test = replace(test, labels=labels)
    notes.extend(encoding_notes(test_rows, train.schema, "the test rows"))
    notes.extend(class_notes(train, test, stand_ins))
    if holds_out and isinstance(train_rows, Dataset) and isinstance(test_rows, Dataset):
        notes.extend(overlap_notes(train_rows, test_rows))  # rows are not alike for being filled
    else:
        notes.extend(overlap_notes(train, test))
    notes.extend(_scale_notes(test_rows, train.schema))
    validation = choose_validation(
        train.labels, train.groups, settings.validation_share, settings.seed
    )
    return Split(train, test, validation, tuple(dict.fromkeys(notes)), origin)


def load_inputs(source: str, schema: InputSchema) -> Dataset:
    """Data for a model, read as its training data was; of a split source, the test part."""
    inputs, doubts = read_inputs(source, schema)
    return replace(inputs, notes=(*inputs.notes, *doubts))


def read_inputs(source: str, schema: InputSchema) -> tuple[Dataset, list[str]]:
    """As `load_inputs`, with the notes on the numbers' scale kept apart."""
    read = read_source(source, Request(like=schema, label_regex=schema.label_regex))
    given = read.test or read.rows
    inputs = _apply_schema(given, schema)
    as_trained = as_text if schema.text_labels else typed_labels
    notes = (*read.notes, *encoding_notes(given, schema, given.name))
    inputs = replace(inputs, labels=as_trained(inputs.labels), notes=notes)
    return inputs, _scale_notes(given, schema)


def request_for(settings: DataSettings) -> Request:
    """How the settings ask for their data to be read."""
    if settings.test_labels and not settings.test:
        raise DataError("--test-labels are the labels of --test. Give both.")
    options = (*COLUMN_SETTINGS, "labels", "label_regex", "shape")
    return Request(
        **{name: getattr(settings, name) for name in options},
        has_test=bool(settings.test),
        wants_images=settings.reads_images or settings.shape is not None,
        wants_lines=settings.lines,
    )


def _read_labelled(settings: DataSettings) -> Source:
    if settings.shape is not None:
        check_size(f"--shape {sized(settings.shape)}", 1, *settings.shape)
    if settings.lines:
        raise DataError("--lines is for pixrex evolve, explore and inspect. Leave it out here.")
    source = read_source(settings.data, request_for(settings))
    return replace(source, rows=replace(source.rows, labels=typed_labels(source.rows.labels)))


def with_copies_grouped(rows: SourceRows, holds_out: bool, notes: list[str]) -> SourceRows:
    """The rows with copies of each other in one group. A note is added if there are any."""
    copies = identical_rows(rows.values) if isinstance(rows, Dataset) else copy_groups(rows)
    if isinstance(rows, Dataset) and holds_out and not has_gaps(rows.values):
        copies = merge_groups(copies, copy_groups(rows))
    groups = merge_groups(rows.groups, copies)
    if copies is None or groups is None:
        return rows
    if rows.groups is not None and np.unique(groups, return_counts=True)[1].max() > len(rows) / 2:
        return rows  # common rows link most groups to each other, and nothing could be held out
    extra = counted(len(copies) - len(np.unique(copies)), "row")
    notes.append(f"Copies stay on one side of every split: {extra} of {len(rows):,} repeat others.")
    return replace(rows, groups=groups)


def read_test(
    settings: DataSettings, name: str, schema: InputSchema
) -> tuple[SourceRows, tuple[str, ...]]:
    request = Request(
        settings.label,
        settings.groups,
        like=schema,
        expects_labels=True,
        labels=settings.test_labels,
        label_regex=settings.label_regex,
        wants_lines=settings.lines,
    )
    source = read_source(name, request)
    rows = source.test or source.rows
    if not len(rows.labels):
        raise DataError(
            f"{name} lacks labels, and test data needs one in every row. "
            "Give --test-labels, or leave --test out and label it with pixrex predict."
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
        schema = InputSchema(
            columns=(), side_columns=rows.side_columns, label_regex=settings.label_regex
        )
    elif rows.levels is not None:
        encoder = Encoder.fit(Cells(rows.schema.columns, rows.values, rows.levels))
        check_size(rows.name, len(rows), len(encoder.owners))
        schema = rows.schema.model_copy(update={"encoder": encoder, "columns": encoder.columns})
        rows = _encoded(rows, schema)
    else:
        schema = rows.schema
    learnt: Json = {"text_labels": rows.labels.dtype.kind == "U"}
    guessed = None if settings.shape or _is_stack(schema) else schema.shape
    if guessed and isinstance(rows, Dataset) and not look_like_pixels(rows.values, guessed):
        schema = schema.model_copy(update={"shape": None})
    if isinstance(rows, ImageFiles) or schema.shape:
        shape, normalizer = fit_normalizer(rows, settings, choose)
        columns = schema.columns or pixel_names(shape)
        learnt |= {"shape": shape, "columns": columns, "normalizer": normalizer}
    return _apply_schema(rows, schema.model_copy(update=learnt))


def _apply_schema(rows: SourceRows, schema: InputSchema) -> Dataset:
    if isinstance(rows, ImageFiles):
        values = read_pictures(rows.name, rows.paths, schema)
        return Dataset(rows.name, values, rows.labels, rows.ids, schema, rows.groups)
    rows = _encoded(rows, schema)
    own = rows.schema
    is_stack = _is_stack(own)
    other_shape = is_stack and schema.shape not in (None, own.shape)
    if is_stack and schema.takes_any_size:
        return replace(rows, values=normalize_numbers(rows.images, schema), schema=schema)
    if other_shape or len(own.columns) != len(schema.columns):
        raise DataError(
            f"{rows.name} has {_describe_row(own)}, but the training data has "
            f"{_describe_row(schema)}. Give rows of that size, or image files."
        )
    return replace(rows, values=normalize_numbers(compact(rows.values), schema), schema=schema)


def _is_stack(schema: InputSchema) -> bool:
    """Whether rows came as images, rather than as columns that were folded."""
    return bool(schema.shape and not schema.header and schema.columns == pixel_names(schema.shape))


def _encoded(rows: Dataset, schema: InputSchema) -> Dataset:
    """A table's rows without gaps or categories. Its features are the schema's already."""
    if rows.levels is None:
        return rows
    if schema.encoder is None:
        check_finite(rows.name, rows.values)
        return replace(rows, levels=None)
    values = schema.encoder.transform(Cells(schema.features, rows.values, rows.levels))
    return replace(rows, values=values, schema=schema, levels=None)


def _scale_notes(rows: SourceRows, schema: InputSchema) -> list[str]:
    return scale_notes(rows.name, rows.values, schema) if isinstance(rows, Dataset) else []


def _describe_row(schema: InputSchema) -> str:
    image = f" ({sized(schema.shape)})" if schema.shape else ""
    return f"{len(schema.columns):,} values a row{image}"
