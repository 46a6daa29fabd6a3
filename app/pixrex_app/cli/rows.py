"""What `predict` and `transform` share: rows in, and CSV out."""

import csv
import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import click
import numpy as np

from pixrex.data.dataset import Dataset, Reading
from pixrex.data.labels import as_text
from pixrex.data.loading import load_inputs
from pixrex.data.scale import scale_notes
from pixrex.data.source import is_image_name
from pixrex.errors import DataError
from pixrex.parallel import blocks

ROWS_AT_ONCE = 4096  # a whole number of the model's blocks, so that its sums are the run's own


def read_rows(sources: Sequence[str], reading: Reading, only: Sequence[str] = ()) -> Dataset:
    """The rows of all sources, or of those only the ones with some IDs.

    Everything is read before anything is written, so bad input never leaves half a table.
    """
    parts = [load_inputs(source, reading) for source in sources]
    for part in parts:
        for note in scale_notes(part.name, part.values, reading):
            click.echo(f"note: {note}", err=True)
    rows = parts[0] if len(parts) == 1 else _joined(sources, parts)
    if unknown := [name for name in only if name not in rows.ids]:
        raise DataError(f"No input has the ID {unknown[0]}. The first is {rows.ids[0]}.")
    return rows.take(np.isin(rows.ids, only)) if only else rows


def batches(rows: Dataset) -> Iterator[Dataset]:
    return map(rows.take, blocks(len(rows), ROWS_AT_ONCE))


def header(rows: Dataset, columns: Iterable[str]) -> str:
    """The first line: the ID, some columns, and the label if the rows have one."""
    return csv_cells(["id", *columns, *["label"] * bool(len(rows.labels))]) + "\n"


def lines(rows: Dataset, middles: Iterable[str]) -> Iterator[str]:
    """The other lines, from the CSV text that stands between each row's ID and label."""
    ends = [f",{csv_cells([label])}" for label in rows.labels.tolist()] or [""] * len(rows)
    for name, middle, end in zip(rows.ids.tolist(), middles, ends, strict=True):
        yield f"{csv_cells([name])},{middle}{end}\n"


def csv_cells(cells: Sequence[Any]) -> str:
    """Cells with commas between them, quoted where CSV needs it."""
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue().removesuffix("\r\n")


def write(texts: Iterable[str]) -> None:
    """CSV is UTF-8 whatever the locale, so that no label is lost."""
    sys.stdout.buffer.writelines(text.encode(errors="surrogateescape") for text in texts)
    sys.stdout.buffer.flush()


def _joined(sources: Sequence[str], parts: Sequence[Dataset]) -> Dataset:
    """Several sources as one. Each ID then says which source its row is from."""
    ids = [
        [source] if is_image_name(source) else np.strings.add(f"{source}:", part.ids)
        for source, part in zip(sources, parts, strict=True)
    ]
    labels = np.concatenate([as_text(part.labels) for part in parts])
    is_labelled = all(len(part.labels) for part in parts)
    return replace(
        parts[0],
        values=np.concatenate([part.values for part in parts]),
        labels=labels if is_labelled else labels[:0],
        ids=np.concatenate(ids),
        groups=None,
    )
