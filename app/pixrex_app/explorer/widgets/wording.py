"""Patterns, genomes and figures in words."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from rich.text import Text

from pixrex.arrays import Integers
from pixrex.errors import RegexError
from pixrex.matching.scans import GREY
from pixrex.matching.syntax import NEITHER, Group, Node, Repeat, parse
from pixrex.models.card.table import SHORT_SCANS
from pixrex.rules.rule import Rule
from pixrex.rules.sentences import sentence
from pixrex_app.views.kinds.base import GenomeView
from pixrex_app.views.matches import Sought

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


def in_words(pattern: Sought, shape: tuple[int, int]) -> str:
    return sentence(pattern, shape) if isinstance(pattern, Rule) else paraphrase(pattern.regex)


def how_often(pattern: Sought, counts: Integers, brief: bool = False) -> str:
    """Over some images, with these counts of matches. A rule asks only whether there is one."""
    if isinstance(pattern, Rule):
        return f"{(counts > 0).mean():.0%}" + " yes" * (not brief)
    return f"{counts.mean():.1f}" + " each" * (not brief)


def pattern_title(pattern: Sought) -> Text:
    """A regex, and where it is matched."""
    if isinstance(pattern, Rule):
        place = f" {short_scan(pattern.scan)} {pattern.box}"
        return Text.assemble((pattern.regex, "bold cyan"), place)
    scan = _SCANS.get(pattern.scan) or f"along row {pattern.scan.removeprefix('row')}"
    plane = "" if pattern.plane == GREY else " of the local contrast"
    return Text.assemble((pattern.regex, "bold cyan"), f" {scan}{plane}")


def short_scan(reading: str) -> str:
    """A scan in a few letters, with a star if it reads the local contrast."""
    scan, _, plane = reading.partition("/")
    return SHORT_SCANS.get(scan, scan) + "*" * bool(plane)


def genome_text(genome: GenomeView) -> Text:
    scan = f" {short_scan(genome.scan)}" if genome.scan else ""
    return Text.assemble((genome.text, "cyan"), (scan, "dim"))


def fitness_text(fitness: float | None) -> str:
    if fitness is None:
        return "invalid"
    return f"{fitness:.4f}" if abs(fitness) < 1 else f"{fitness:.3f}"


def matches_text(count: int) -> str:
    return f"{count:,} match{'' if count == 1 else 'es'}"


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
