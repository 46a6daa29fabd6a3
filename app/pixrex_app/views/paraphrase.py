"""Patterns read aloud."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from pixrex.errors import RegexError
from pixrex.matching.scans import GREY, Pattern
from pixrex.matching.syntax import NEITHER, Group, Node, Repeat, parse

_ATOMS = {
    "0": "blank",
    "1": "ink",
    ".": "any",
    NEITHER: "the impossible",
    "^": "the start",
    "$": "the end",
}
_SCANS = {
    "rows": "along each row",
    "columns": "down each column",
    "diagonals": "down each diagonal",
    "antidiagonals": "down each antidiagonal",
    "flat": "over the image as one line",
}


def paraphrase(regex: str) -> str:
    """A regex read aloud: `10+1` is "ink, 1 or more blank, ink". Empty if it is malformed."""
    try:
        return _alternatives(parse(regex))
    except RegexError:
        return ""


def scan_words(pattern: Pattern) -> str:
    """Such as "down each column"."""
    scan = _SCANS.get(pattern.scan) or f"along row {pattern.scan.removeprefix('row')}"
    return scan if pattern.plane == GREY else f"{scan} of the local contrast"


def _alternatives(group: Group, then: str = ", ") -> str:
    return " or ".join(then.join(_phrases(branch)) or "nothing" for branch in group.branches)


def _phrases(branch: Iterable[Node]) -> Iterator[str]:
    """Equal pixels in a row are counted."""
    for node, run in groupby(branch):
        count, phrase = len(list(run)), _phrase(node)
        yield from (
            [f"{count} {phrase}"] if count > 1 and node in ("0", "1", ".") else [phrase] * count
        )


def _phrase(node: Node) -> str:
    if isinstance(node, Group):
        return f"({_alternatives(node, ' then ')})"
    if isinstance(node, Repeat):
        return f"{_how_many(node)} {_phrase(node.body)}{' (fewest)' * node.lazy}"
    return _ATOMS[node]


def _how_many(repeat: Repeat) -> str:
    if repeat.most is None:
        return f"{repeat.least} or more"
    if (repeat.least, repeat.most) == (0, 1):
        return "maybe"
    return str(repeat.most) if repeat.least == repeat.most else f"{repeat.least} to {repeat.most}"
