"""What `predict` and `transform` share: rows in, and CSV out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from pixrex.arrays import Array
from pixrex.csv_text import csv_cells, csv_line
from pixrex.data.dataset import Dataset
from pixrex.data.labels import as_text
from pixrex.data.schema import InputSchema
from pixrex.errors import DataError
from pixrex.io.loading import load_inputs
from pixrex.io.source import SourceRows, is_image_name
from pixrex.parallel import blocks
from pixrex_app.cli.output import print_data, say

ROWS_AT_ONCE = 4096  # a whole number of the model's blocks, so that its sums are the run's own


def read_rows(sources: Sequence[str], schema: InputSchema, only: Sequence[str] = ()) -> Dataset:
    """The rows of all sources, or of those only the ones with some IDs.

    Everything is read before anything is written, so bad input never leaves half a table.
    """
    parts = [load_inputs(source, schema) for source in sources]
    for note in dict.fromkeys(note for part in parts for note in part.notes):
        say(f"note: {note}", err=True)
    rows = parts[0] if len(parts) == 1 else _joined(sources, parts)
    if unknown := [name for name in only if name not in rows.ids]:
        raise DataError(f"No input has the ID {unknown[0]}. The first is {rows.ids[0]}.")
    return rows.take(np.isin(rows.ids, only)) if only else rows


def write_csv(
    rows: Dataset,
    columns: tuple[Sequence[str], Sequence[str]],
    cells_of: Callable[[Dataset], Iterable[Sequence[str]]],
) -> None:
    """For each row: its ID, some columns, any label, and any further columns.

    `cells_of` gives a batch's columns as CSV text: those before the label, then any after it.
    """

    def lines() -> Iterator[str]:
        yield csv_cells("id", *columns[0], *["label"] * bool(len(rows.labels)), *columns[1])
        for batch in map(rows.take, blocks(len(rows), ROWS_AT_ONCE)):
            for index, (before, *after) in enumerate(cells_of(batch)):
                label = map(csv_cells, batch.labels[index : index + 1])
                yield ",".join([csv_cells(batch.ids[index]), before, *label, *after])

    print_data(map(csv_line, lines()))


def joined_ids(sources: Sequence[str], parts: Sequence[SourceRows]) -> Array:
    """The IDs of several sources. Each then says which source its row is from."""
    ids = [
        [source] if is_image_name(source) else np.strings.add(f"{source}:", part.ids)
        for source, part in zip(sources, parts, strict=True)
    ]
    return np.concatenate(ids)


def joined_labels(parts: Sequence[SourceRows]) -> Array:
    """The labels of several sources, or none unless all have them."""
    labels = np.concatenate([as_text(part.labels) for part in parts])
    return labels if all(len(part.labels) for part in parts) else labels[:0]


def _joined(sources: Sequence[str], parts: Sequence[Dataset]) -> Dataset:
    return replace(
        parts[0],
        values=np.concatenate([part.values for part in parts]),
        labels=joined_labels(parts),
        ids=joined_ids(sources, parts),
        groups=None,
    )
