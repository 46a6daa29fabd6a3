"""Labels that are kept in a file of their own."""

from pathlib import Path

import numpy as np

from pixrex.arrays import Array
from pixrex.errors import DataError
from pixrex.io import idx, npz
from pixrex.io.source import Request
from pixrex.io.tables import records
from pixrex.io.tables.cells import read_cells
from pixrex.io.tables.label_column import choose_label, labels_in, lacks_label
from pixrex.io.tables.roles import named_column, side_role
from pixrex.io.tables.table import Column, Table
from pixrex.wording import counted


def read_labels(request: Request, ids: Array, has_ids: bool) -> Array:
    """A label for each row: by its ID if both files have IDs, and otherwise in order."""
    path = Path(request.labels or "").expanduser()
    if path.suffix.lower() in (".npz", ".npy"):
        labels = npz.read_label_array(path)
    elif idx.is_idx(path):
        labels = idx.read_label_array(path)
    elif (cells := _plain_list(path, len(ids))) is not None:
        labels = cells
    else:
        table = read_cells(path, lambda position, name: True)
        label = named_column(table, request.label) if request.label else _label_column(table)
        if (is_gap := lacks_label(label)).any():
            raise DataError(f"{table.place(is_gap.argmax())} has no label in {label}. Fill it in.")
        labels = labels_in(label, is_gap)
        labels = label.cells() if request.wants_lines else labels
        keys = [each for each in table.trimmed if each is not label and each.kinds == len(table)]
        if has_ids and keys:
            return np.asarray(labels[_rows_of(ids, keys)])
    if len(labels) != len(ids):
        raise DataError(
            f"{path} has {counted(len(labels), 'label')}, but the data has "
            f"{counted(len(ids), 'row')}. Give one label for each row."
        )
    return labels


def _plain_list(path: Path, rows: int) -> Array | None:
    """The labels of a file with one a line, or all on one line; None if it has columns."""
    with records.open_table(path)[0] as file:
        head, delimiter = records.read_head(str(path), file)
        cells = [records.split_cells(text, delimiter) for _, text in head]
        if len(cells) == 1:
            return np.array(cells[0])
        is_spaced = delimiter == records.SPACES and len(cells) > len({row[0] for row in cells})
        if not is_spaced and any(len(row) > 1 for row in cells):
            return None
        file.seek(0)
        labels = [records.split_cells(line, "\n")[0] for line in file if line.strip()]
    has_header = len(labels) == rows + 1 and labels.count(labels[0]) == 1
    return np.array(labels[has_header:])


def _label_column(table: Table) -> Column:
    columns = [each for each in table.trimmed if (side_role(each) or ("",))[0] != "id"]
    if len(columns) == 2 and columns[0].kinds == len(table):
        return columns[1]
    return choose_label(table, columns or table.trimmed[-1:])[0]


def _rows_of(ids: Array, keys: list[Column]) -> list[int]:
    """Where each ID is in the column that has them all. A file may be named without its suffix."""
    lacking = []
    for key in keys:
        rows = {key.text.levels[code]: row for row, code in enumerate(key.text.codes.tolist())}
        found = [rows.get(name, rows.get(name.rpartition(".")[0], -1)) for name in ids.tolist()]
        if -1 not in found:
            return found
        lacking.append(ids[found.index(-1)])
    raise DataError(
        f"{keys[0].table.name} has no label for the ID {lacking[0]}. Add it, or remove {keys[0]} "
        "to take the labels in order."
    )
