"""Text on standard output, for a terminal or a pipe."""

import click
from rich.console import Console, RenderableType

_UNLIMITED = 100_000  # columns


def show(*parts: RenderableType) -> None:
    """Print parts one under another. In a pipe, no line is wrapped or padded."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _UNLIMITED
    with console.capture() as captured:
        for part in parts:
            console.print(part)
    text = "\n".join(line.rstrip(" ") for line in captured.get().split("\n"))
    encodable = text.encode(console.encoding, "backslashreplace").decode(console.encoding)
    click.echo(encodable, nl=False, color=console.is_terminal)
