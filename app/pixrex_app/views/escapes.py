"""Users' text stays text: no label, name or note can give orders to a terminal."""

from pixrex.wording import escaped

__all__ = ["escaped", "escaped_lines"]


def escaped_lines(text: str) -> str:
    """A message with its control characters as text, but for its line breaks."""
    return "\n".join(map(escaped, text.split("\n")))
