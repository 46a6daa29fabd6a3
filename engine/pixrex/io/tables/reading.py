"""A table as rows of features, or as a list of image files with their labels."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import Dataset, from_array
from pixrex.data.limits import MAX_ROWS
from pixrex.errors import DataError
from pixrex.io.folders import files_under
from pixrex.io.source import ImageFiles, Request, Source, is_image_name
from pixrex.io.tables.cells import Table, WordAmongNumbersError, read_cells
from pixrex.io.tables.label_column import holds_words
from pixrex.io.tables.records import open_records, split_cells
from pixrex.io.tables.roles import (
    Roles,
    align_roles,
    feature_names,
    find_sides,
    infer_roles,
    may_be_side_column,
)
from pixrex.wording import listed

LIST_COLUMNS = 15  # beside more numbers than this, file names only name the rows
_GAPS = ("", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")


def read_table(path: Path, request: Request) -> Source:
    """Read a table of features, or of image file names."""
    try:
        return _read(path, request)
    except WordAmongNumbersError as error:
        if request.like is not None or request.label is not None:
            raise
        raise DataError(f"{error} If that column holds the labels, say so with --label.") from None


def _read(path: Path, request: Request) -> Source:
    table = read_cells(path, partial(may_be_side_column, request=request))
    files = _file_column(table, path.parent, request)
    if request.like is None:
        roles = infer_roles(table, request, files)
    elif files is None:
        roles = align_roles(table, request, request.like)
    else:
        roles = Roles(list(table.columns))
        roles.assign(files, "id")
        find_sides(table, roles, request, request.like)

    labels = _filled(table, roles.column("label"), "label", request)
    labels = np.empty(0, str) if labels is None else labels
    groups = _filled(table, roles.column("groups"), "group", request)
    notes = table.notes + _describe(table, roles, files)
    if files is None:
        rows = replace(_features(table, roles, request), labels=labels, groups=groups)
        return Source(rows, notes=notes)
    paths = _locate(table, files, path.parent)
    sides = roles.side_columns(table)
    named_sides = tuple(side for side in sides if side.name)
    listing = ImageFiles(table.name, paths, labels, table.text(files), groups, named_sides)
    return Source(listing, notes=notes)


def lists_images(path: Path) -> bool:
    """Whether a file is a table that names image files."""
    try:
        with open_records(path) as records:
            rows = [split_cells(text, records.delimiter) for _, text in islice(records.lines, 20)]
    except (DataError, UnicodeDecodeError):
        return False
    return sum(len(row) > 1 and any(map(is_image_name, row)) for row in rows) > len(rows) / 2


def _features(table: Table, roles: Roles, request: Request) -> Dataset:
    if not roles.features:
        raise DataError(f"{table.name} has no columns of numbers beside its labels and IDs.")
    dataset = from_array(table.name, table.matrix(roles.features), None, request.shape)
    learnt: dict[str, object] = {"side_columns": roles.side_columns(table)}
    if table.header is not None:
        learnt |= {"header": True, "columns": feature_names(table, roles.features)}
    id_column = roles.column("id")
    ids = dataset.ids if id_column is None else table.text(id_column)
    return replace(dataset, ids=ids, schema=dataset.schema.model_copy(update=learnt))


def _filled(table: Table, column: int | None, kind: str, request: Request) -> Array | None:
    """A column's text. Training data must have it in every row; other data has it or not."""
    if column is None:
        return None
    cells = table.text(column)
    is_gap = np.isin(cells, _GAPS)
    # Among numbers, these are how programs and people write a gap. Among words, they are more.
    is_nan = np.isin(np.strings.lower(cells), ("nan", "n/a"))
    if is_nan.any() and np.isfinite(table.values(column)[~is_nan]).all():
        is_gap |= is_nan
    if not is_gap.any():
        return cells
    if request.like is not None:
        return None
    raise DataError(
        f"Line {table.lines[is_gap.argmax()]} of {table.name} has no {kind} in "
        f"{table.describe(column)}. Fill it in or remove the row."
    )


def _file_column(table: Table, folder: Path, request: Request) -> int | None:
    """The column that names the images to read, unless the table holds the features itself."""
    for column, cells in table.texts.items():
        if np.mean([is_image_name(cell) for cell in cells[:100]]) > 0.5:
            numeric = sum(not holds_words(table, other) for other in table.columns)
            if request.like is not None:
                has_features = numeric >= len(request.like.columns)
            else:
                has_features = numeric > LIST_COLUMNS or (
                    numeric > 2 and _Finder(folder).find(str(cells[0])) is None
                )
            return None if has_features else column
    return None


class _Finder:
    """Finds files by the path from a table's folder, or else by the one path that ends so."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def find(self, written: str) -> Path | None:
        name = written.replace("\\", "/")
        if (self.folder / name).is_file():
            return self.folder / name
        known = self._by_name.get(name.rpartition("/")[2].casefold(), [])
        found = [path for path in known if f"/{path}".casefold().endswith(f"/{name}".casefold())]
        if len(found) > 1:
            raise DataError(f"{written} could be any of {listed(sorted(found))}. Write its path.")
        return self.folder / found[0] if found else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in islice(files_under(self.folder), MAX_ROWS):
            paths[path.rpartition("/")[2].casefold()].append(path)
        return paths


def _locate(table: Table, column: int, folder: Path) -> Array:
    finder = _Finder(folder)
    paths = np.empty(len(table), object)
    for row, name in enumerate(table.text(column).tolist()):
        paths[row] = finder.find(name)
        if paths[row] is None:
            raise DataError(
                f"Line {table.lines[row]} of {table.name} names {name!r}, which is not under "
                f"{folder.resolve()}. Paths start from the table's folder."
            )
    return paths


def _describe(table: Table, roles: Roles, files: int | None) -> tuple[str, ...]:
    name = Path(table.name).name
    notes = []
    if (label := roles.column("label")) is not None:
        notes.append(f"The label is {table.describe(label)} of {name}.")
    for role, what in (("id", "IDs, not features"), ("unused", "Left out, as not features")):
        columns = [column for column, has in roles.sides.items() if has == role and column != files]
        if columns:
            notes.append(f"{what}: {listed(map(table.describe, sorted(columns)))} of {name}.")
    return tuple(notes)
