"""Text that fills a width."""

from rich.console import OverflowMethod
from rich.text import Text

from pixrex_app.views.escapes import escaped


def one_line(text: Text | str) -> Text:
    """A copy of some text with its control characters escaped, and each style kept in place."""
    if isinstance(text, str):
        return Text(escaped(text))
    line = Text.assemble(text)
    if (plain := line.plain).isprintable():
        return line
    line.plain = escaped(plain)
    line.spans = [
        span._replace(start=len(escaped(plain[: span.start])), end=len(escaped(plain[: span.end])))
        for span in line.spans
    ]
    return line


def fitted(text: Text | str, width: int, overflow: OverflowMethod = "ellipsis") -> Text:
    """Text cut or padded to a width."""
    cell = one_line(text)
    cell.truncate(max(1, width), overflow=overflow, pad=True)
    return cell
