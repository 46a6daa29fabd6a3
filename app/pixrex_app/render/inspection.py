"""What `pixrex inspect` prints."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import RenderableType
from rich.text import Text

from pixrex.wording import counted, sized
from pixrex_app.render.tables import plain_table
from pixrex_app.views.inspection import ColumnRole, Inspection

_MOST_LINES = 60  # of columns, or of classes


def inspection_report(found: Inspection) -> Iterator[RenderableType]:
    rows = counted(found.train_rows + found.test_rows, "row")
    image = f" (an image of {sized(found.shape)})" if found.shape else ""
    features = counted(found.features, "feature")
    yield Text(f"{found.data}: {rows}, {features}{image}, {len(found.classes):,} classes", "bold")
    if found.columns:
        yield ""
        yield _column_table(found.columns)
    yield ""
    classes = plain_table("class", "training", "test", right=(1, 2))
    for each in found.classes[:_MOST_LINES]:
        classes.add_row(each.label, f"{each.train:,}", f"{each.test:,}")
    if len(found.classes) > _MOST_LINES:
        classes.add_row(f"and {len(found.classes) - _MOST_LINES:,} more")
    classes.add_row("all", f"{found.train_rows:,}", f"{found.test_rows:,}", style="bold")
    yield classes
    yield ""
    yield Text(f"The test rows are {found.split}.")
    if found.validation_rows:
        yield Text(f"Of the training rows, {found.validation_rows:,} are for validation.")
    yield from (Text(f"note: {note}", "dim") for note in found.notes)


def _column_table(columns: list[ColumnRole]) -> RenderableType:
    """In a wide table, neighbours that are alike share a line."""
    table = plain_table("column", "name", "role", "gaps", "reason", right=(0, 3))
    is_wide = len(columns) > _MOST_LINES
    for _, run in groupby(columns, lambda each: (each.role, each.reason) if is_wide else each):
        first, *rest = alike = list(run)
        number = f"{first.number}-{rest[-1].number}" if rest else str(first.number)
        name = f"{first.name} to {rest[-1].name}" if rest and first.name else first.name
        gaps = sum(column.gaps for column in alike)
        style = {"label": "bold", "feature": ""}.get(first.role, "yellow")
        table.add_row(number, name, first.role, f"{gaps:,}" * bool(gaps), first.reason, style=style)
    return table
