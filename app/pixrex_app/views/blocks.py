"""Words and tables that say what a run found, in no particular medium."""

from collections.abc import Sequence
from typing import NamedTuple


class Paragraph(NamedTuple):
    """Words, with some names in the middle that stand out. With nothing in it, a blank line."""

    words: str = ""
    names: str = ""
    ending: str = ""
    faint: bool = False


class TableBlock(NamedTuple):
    """Rows of text under headings. Columns and rows are named by their places."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    right: tuple[int, ...] = ()  # columns that are aligned to the right
    names: int | None = None  # a column of names that stand out
    chosen: int | None = None  # a row that stands out


class Preformatted(NamedTuple):
    """Lines that are aligned already. The first is their heading."""

    lines: Sequence[str]


Block = Paragraph | TableBlock | Preformatted
