"""A table that names image files, and finding those files."""

from collections import defaultdict
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from pixrex.arrays import Array
from pixrex.data.limits import MAX_ROWS
from pixrex.errors import DataError
from pixrex.io.folders import files_under
from pixrex.io.source import Request, is_image_name
from pixrex.io.tables.records import open_table, read_head, split_cells
from pixrex.io.tables.table import Column, Table
from pixrex.wording import listed

LIST_COLUMNS = 15  # beside more numbers than this, file names only name the rows


def lists_images(path: Path) -> bool:
    """Whether a file is a table that names image files."""
    try:
        with open_table(path)[0] as file:
            head, delimiter = read_head(str(path), file)
    except (DataError, UnicodeDecodeError):
        return False
    rows = [split_cells(text, delimiter) for _, text in head]
    return sum(len(row) > 1 and any(map(is_image_name, row)) for row in rows) > len(rows) / 2


def file_column(table: Table, request: Request) -> Column | None:
    """The column that names the images to read, unless the table holds the features itself."""
    for position, text in table.texts.items():
        if np.mean([is_image_name(cell) for cell in text.levels[:100]]) > 0.5:
            numeric = sum(not column.is_text for column in table.trimmed)
            if request.wants_lines:
                has_features = False
            elif request.like is not None:
                has_features = len(table.trimmed) > len(request.like.features)
            else:
                has_features = numeric > LIST_COLUMNS or (
                    numeric > 2 and _Finder(Path(table.name).parent).find(text.levels[0]) is None
                )
            return None if has_features else table.columns[position]
    return None


def locate(column: Column) -> Array:
    """The path of each row's file."""
    folder = Path(column.table.name).parent
    names, codes = column.text
    paths = np.array(list(map(_Finder(folder).find, names)), object)[codes]
    for row in np.flatnonzero(~paths.astype(bool))[:1]:
        raise DataError(
            f"{column.table.place(row)} names {names[codes[row]]!r}, which is not under "
            f"{folder.resolve()}. Paths start from the table's folder."
        )
    return paths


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
