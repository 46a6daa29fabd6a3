"""All that the commands print passes through here, where control characters become text."""

import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from pixrex_app.views.escapes import escaped_lines

if TYPE_CHECKING:
    from rich.console import RenderableType

_UNLIMITED = 100_000  # columns


def say(text: str, *, err: bool = False) -> None:
    """Print a line or several, on standard output or standard error."""
    click.echo(escaped_lines(text), err=err)


def print_json(content: object) -> None:
    click.echo(json.dumps(content, indent=2))


def print_data(parts: Iterable[bytes]) -> None:
    """Print UTF-8 that a program may read, such as CSV. A file or a pipe gets it unchanged."""
    if sys.stdout.isatty():
        parts = (escaped_lines(part.decode(errors="surrogateescape")).encode() for part in parts)
    sys.stdout.buffer.writelines(parts)
    sys.stdout.buffer.flush()


def show(*parts: "RenderableType") -> None:
    """Print parts one under another. In a pipe, no line is wrapped or padded."""
    from rich.console import Console
    from rich.segment import Segment, Segments

    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _UNLIMITED
    segments = (segment for part in parts for segment in console.render(part))
    with console.capture() as captured:
        console.print(
            Segments(Segment(escaped_lines(text), style) for text, style, _ in segments), crop=False
        )
    text = "\n".join(line.rstrip(" ") for line in captured.get().split("\n"))
    encodable = text.encode(console.encoding, "backslashreplace").decode(console.encoding)
    click.echo(encodable, nl=False, color=console.is_terminal)
