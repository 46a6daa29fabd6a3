"""Text tables."""

from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from pixrex_app.render.text import one_line


class _TextTable(Table):
    """A cell of text is one line, and never markup."""

    def add_row(self, *cells: RenderableType | None, **options: Any) -> None:
        lines = (one_line(cell) if isinstance(cell, str | Text) else cell for cell in cells)
        super().add_row(*lines, **options)


def plain_table(*headings: str, right: tuple[int, ...] = ()) -> Table:
    """A table in the style of all the commands, with some columns aligned to the right."""
    table = _TextTable(box=None, pad_edge=False, header_style="bold")
    for index, heading in enumerate(headings):
        table.add_column(
            one_line(heading), justify="right" if index in right else "left", overflow="fold"
        )
    return table
