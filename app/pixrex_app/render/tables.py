"""Text tables."""

from rich.table import Table
from rich.text import Text


def plain_table(*headings: str, right: tuple[int, ...] = ()) -> Table:
    """A table in the style of all the commands, with some columns aligned to the right."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for index, heading in enumerate(headings):
        table.add_column(
            Text(heading), justify="right" if index in right else "left", overflow="fold"
        )
    return table
