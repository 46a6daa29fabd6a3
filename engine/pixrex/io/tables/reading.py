"""A table as rows of features, or as a list of image files with their labels."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from pixrex.arrays import Bools
from pixrex.data.dataset import Dataset, compact, from_array
from pixrex.errors import DataError
from pixrex.io.source import ImageFiles, Request, Source, SourceRows, plain_name
from pixrex.io.tables.alignment import align, feature_name, find_sides
from pixrex.io.tables.cells import read_cells
from pixrex.io.tables.image_lists import file_column, locate
from pixrex.io.tables.label_column import LABEL_NAMES, labels_in, lacks_label
from pixrex.io.tables.label_files import read_labels
from pixrex.io.tables.line_lists import line_roles
from pixrex.io.tables.roles import TEST_PART, VALIDATION_PART, Roles, infer_roles, part_names
from pixrex.io.tables.table import Column, Table
from pixrex.wording import counted, listed

_HEADINGS = {
    "id": "IDs, not features",
    "groups": "Groups, which stay on one side of every split",
    "split": "The split",
    "unused": "Left out",
}


def read_table(path: Path, request: Request) -> Source:
    """Read a text file or a workbook."""
    like = request.like
    expected = like.features if like and like.header else ()
    categories = (
        {like.features[at] for at in like.encoder.categories} if like and like.encoder else ()
    )
    keeps_text = partial(_keeps_text, request=request, categories=set(categories))
    return table_source(read_cells(path, keeps_text, expected), request)


def table_source(table: Table, request: Request) -> Source:
    """The rows of a table, by the roles of its columns."""
    files = file_column(table, request)
    features: list[Column] = []
    if request.wants_lines:
        roles = line_roles(table, request, files)
    elif request.like is None:
        roles = infer_roles(table, request, files)
        features = roles.features
    elif files is None:
        features, roles = align(table, request, request.like)
    else:
        roles = Roles(table.trimmed)
        roles.assign(files, "id")
        find_sides(roles, request, request.like)

    rows: SourceRows
    if files is None:
        rows = _dataset(table, features, roles, request)
    else:
        sides = tuple(side for side in roles.side_columns() if side.name)
        rows = ImageFiles(table.name, locate(files), np.empty(0, str), files.cells(), None, sides)
    rows = replace(rows, groups=roles.groups())
    notes = table.notes + _describe(table, roles, files)
    is_test = _test_rows(roles.column("split")) if request.wants_labels else None
    if request.labels:
        rows = replace(rows, labels=read_labels(request, rows.ids, bool(roles.column("id"))))
    elif label := roles.column("label"):
        is_gap = lacks_label(label, nan_is_class=bool(files))
        if not is_gap.any():
            rows = replace(rows, labels=labels_in(label, is_gap))
        elif request.like is None or (request.expects_labels and not is_gap.all()):
            notes += (_unlabelled(label, is_gap),)
            rows = replace(rows, labels=labels_in(label, is_gap)).take(~is_gap)
            is_test = None if is_test is None else is_test[~is_gap]
    if is_test is None or is_test.all() or not is_test.any():
        return Source(rows, notes=notes)
    return Source(rows.take(~is_test), rows.take(is_test), notes)


def _keeps_text(position: int, name: str, request: Request, categories: set[str]) -> bool:
    """Whether a column may be labels or categories, in which 01 is not 1."""
    sides = request.like.side_columns if request.like else ()
    return (
        request.wants_lines
        or (request.label or "\0").casefold() in (name.casefold(), str(position + 1))
        or any(side.role == "label" and name == side.name != "" for side in sides)
        or name in categories
        or (not name[-1:].isdigit() and bool(LABEL_NAMES.fullmatch(plain_name(name))))
    )


def _dataset(table: Table, features: list[Column], roles: Roles, request: Request) -> Dataset:
    """The features with their gaps, and with codes for categories. Both wait for the split."""
    if not features:
        raise DataError(f"{table.name} has no columns of features beside its labels and IDs.")
    like = request.like
    known = like.encoder.categories if like and like.encoder else {}
    written, levels = {}, {}
    for at, column in enumerate(features):
        if column.position not in table.texts:
            continue
        if like and column.is_text and at not in known:
            raise DataError(f"{column.first_word()} Correct it or remove the row.")
        if column.is_text or at in known:
            levels[at] = column.text.levels
            written[at] = compact(np.where(column.is_gap, np.nan, column.text.codes))
        else:
            written[at] = compact(column.numbers)
    values = table.values.take([column.position for column in features], axis=1)
    values = values.astype(
        np.result_type(values, *set(map(np.result_type, written.values()))), copy=False
    )
    for at, numbers in written.items():
        values[:, at] = numbers

    dataset = from_array(table.name, values, None, request.shape, levels)
    learnt: dict[str, object] = {"side_columns": roles.side_columns()}
    if table.header is not None:
        learnt |= {"header": True, "columns": tuple(map(feature_name, features))}
    ids = dataset.ids
    if id_column := roles.column("id"):
        ids = id_column.cells()
    elif table.empty_lines:
        ids = (ids.astype(int) + np.searchsorted(table.empty_lines, table.lines)).astype(str)
    return replace(dataset, ids=ids, schema=dataset.schema.model_copy(update=learnt))


def _unlabelled(label: Column, is_gap: Bools) -> str:
    """The note on rows that are left out for want of a label."""
    table = label.table
    if is_gap.all():
        raise DataError(
            f"{table.name} has no labels in {label}. "
            "Fill them in, or name another column with --label."
        )
    return (
        f"Left out {counted(int(is_gap.sum()), 'row')} of {Path(table.name).name} with no label: "
        f"{table.unit.lower()} {listed(table.lines[is_gap])}."
    )


def _test_rows(column: Column | None) -> Bools | None:
    """The rows that a column marks for the test, or failing that for validation."""
    if column is None:
        return None
    parts = part_names(column)
    pattern = TEST_PART if any(map(TEST_PART.fullmatch, parts)) else VALIDATION_PART
    return np.asarray(
        np.array([bool(pattern.fullmatch(part)) for part in parts])[column.text.codes]
    )


def _describe(table: Table, roles: Roles, files: Column | None) -> tuple[str, ...]:
    name = Path(table.name).name
    by_heading = defaultdict(list)
    for column, (role, reason) in roles.sides.items():
        if role != "label" and column is not files:
            why = f" ({reason})" if role == "unused" and reason else ""
            by_heading[_HEADINGS[role] + why].append(column)
    if roles.subjects is not None and (ids := roles.column("id")):
        by_heading[_HEADINGS["groups"]].append(ids)
    label = roles.column("label")
    notes = [f"The label is {label} of {name}."] if label else []
    return (*notes, *(f"{what}: {listed(found)} of {name}." for what, found in by_heading.items()))
