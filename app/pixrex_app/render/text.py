"""Text that fills a width."""

from rich.console import OverflowMethod
from rich.text import Text


def fitted(text: Text | str, width: int, overflow: OverflowMethod = "ellipsis") -> Text:
    """Text cut or padded to a width."""
    cell = Text.assemble(text)
    cell.truncate(max(1, width), overflow=overflow, pad=True)
    return cell
