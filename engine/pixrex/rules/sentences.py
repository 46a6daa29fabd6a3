"""A rule in plain words, such as "a stroke at least 7 wide along the bottom".

A sentence says all that the regex and the scan do, and roughly where the box is. A stroke is ink
in one line of the box, and a gap is background. Its size is that of the whole stroke or gap, as far
as it lies in the box. Where a rule counts pixels and lets their stroke go on, so does the sentence.
"""

from typing import NamedTuple

from pixrex.rules.rule import Box, Rule
from pixrex.rules.runs import ANY, BACKGROUND, INK, Run, Runs, read_runs


class _Direction(NamedTuple):
    line: str
    size: str
    going: str


_DIRECTIONS = {
    "rows": _Direction("row", "wide", "going right"),
    "columns": _Direction("column", "tall", "going down"),
    "diagonals": _Direction("diagonal", "long", "going down-right"),
    "antidiagonals": _Direction("diagonal", "long", "going down-left"),
}
_WHOLE = {INK: "a stroke", BACKGROUND: "a gap"}
_SOME = {INK: "ink", BACKGROUND: "a gap", ANY: "anything"}
_PIXEL = {INK: "ink pixel", BACKGROUND: "blank pixel", ANY: "pixel"}

_ZONE = 3 / 5  # of a side: a box is at the top if it lies within this much of the height
_PLACES = (  # [top, middle, bottom or none of them][left, middle, right or none of them]
    ("at the top left", "at the top centre", "at the top right", "along the top"),
    ("at the middle left", "in the centre", "at the middle right", "across the middle"),
    ("at the bottom left", "at the bottom centre", "at the bottom right", "along the bottom"),
    ("on the left", "down the middle", "on the right", "in a large box"),
)


def sentence(rule: Rule, shape: tuple[int, int]) -> str:
    """What an image of this shape has if the rule's answer is yes."""
    regex, direction = read_runs(rule.regex), _DIRECTIONS[rule.scan]
    place, from_start, to_end = _place(rule.box, shape), regex.from_start, regex.to_end
    things = [_thing(regex, index, direction.size) for index in range(len(regex.runs))]
    if not things:
        return "nothing" if from_start and to_end else "anything"
    if len(things) == 1:
        (run,), is_slanted = regex.runs, direction.line == "diagonal"
        slant = f" {direction.going}" * is_slanted
        if run.pixel != ANY and run[1:] == (1, None) and from_start and to_end:
            filled = "a fully inked" if run.pixel == INK else "an empty"
            return f"{filled} {direction.line}{slant} {place}"
        if run.pixel != ANY and not (from_start or to_end):
            return f"{things[0]}{slant * (run.least > 1)} {place}"
    *first, last = things
    listing = ", ".join([*first, f"then {last}" if first else last])
    start, end = " from the box's edge" * from_start, " to the box's edge" * to_end
    return f"{place}, {direction.going}{start}: {listing}{end}"


def _thing(regex: Runs, index: int, size: str) -> str:
    """One run. At an end of the regex that is not anchored, it may be part of a longer one."""
    pixel, least, most = run = regex.runs[index]
    before, after = regex.runs[:index][-1:], regex.runs[index + 1 :][:1]
    if not (before or regex.from_start) or not (after or regex.to_end):
        most = None
    if most is None and least == (pixel != ANY):
        return _SOME[pixel]
    is_whole = most is None or all(map(_ends_its_neighbour, before + after))
    if _ends_its_neighbour(run) and is_whole:
        return f"{_WHOLE[pixel]} {_amount(least, most)} {size}"
    return f"{_amount(least, most)} {_PIXEL[pixel]}{'s' * ((most or least) != 1)}"


def _ends_its_neighbour(run: Run) -> bool:
    return run.pixel != ANY and run.least > 0


def _amount(least: int, most: int | None) -> str:
    if most is None:
        return f"at least {least}" if least else "any number of"
    if least == most:
        return f"exactly {least}"
    return f"{least} to {most}" if least else f"up to {most}"


def _place(box: Box, shape: tuple[int, int]) -> str:
    return _PLACES[_zone(box.top, box.bottom, shape[0])][_zone(box.left, box.right, shape[1])]


def _zone(first: int, last: int, side: int) -> int:
    """Of the three zones along a side that hold the span, the one that it is most central in."""
    start, end = first / side, (last + 1) / side
    centres = _ZONE / 2, 1 / 2, 1 - _ZONE / 2
    reaches = [max(centre - start, end - centre) for centre in centres]
    return reaches.index(min(reaches)) if min(reaches) <= _ZONE / 2 + 1e-9 else len(centres)
