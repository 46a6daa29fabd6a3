"""A rule's regex: a row of runs, such as `^0{2,}1{1,3}0`, with no groups and no alternatives.

That is all that a person can check at a glance, and it packs into a few bytes.
"""

from functools import lru_cache
from typing import NamedTuple

from pixrex.errors import RegexError
from pixrex.matching.simplifying import simplify
from pixrex.matching.syntax import Repeat, parse, render_node

BACKGROUND, INK, ANY = "0", "1", "."


class Run(NamedTuple):
    """Neighbouring pixels of one kind."""

    pixel: str  # BACKGROUND, INK or ANY
    least: int
    most: int | None  # None: any number

    def __str__(self) -> str:
        if self.least == self.most and self.least <= 2:
            return self.pixel * self.least
        return render_node(Repeat(*self))


class Runs(NamedTuple):
    """Runs that follow each other, and whether they must touch the ends of the line."""

    from_start: bool
    runs: tuple[Run, ...]
    to_end: bool

    def __str__(self) -> str:
        return "^" * self.from_start + "".join(map(str, self.runs)) + "$" * self.to_end

    @property
    def shortest(self) -> int:
        """The fewest pixels that a match takes."""
        return sum(run.least for run in self.runs)

    def tidied(self) -> "Runs":
        """A shorter form that finds a match in the same lines: `1{4,}0?` becomes `1{4}`."""
        runs: list[Run] = []
        for run in self.runs:
            if runs and runs[-1].pixel == run.pixel:
                runs[-1] = _joined(runs[-1], run)
            elif run.most != 0:
                runs.append(run)
        from_start, runs = _trim(self.from_start, runs)
        to_end, runs = _trim(self.to_end, runs[::-1])
        tidy = Runs(from_start, tuple(runs[::-1]), to_end)
        return self if tidy == self else tidy.tidied()


@lru_cache(maxsize=2**15)
def read_runs(regex: str) -> Runs:
    """The runs of a regex, tidied. Raises RegexError if it is not a row of runs."""
    refusal = "a rule's regex is a row of runs, such as ^0+1{2,4}0, without groups or |"
    nodes, *alternatives = parse(simplify(regex)).branches
    if alternatives:
        raise RegexError(refusal, regex, 0)
    from_start, to_end = nodes[:1] == ("^",), nodes[-1:] == ("$",)
    runs = []
    for node in nodes[from_start : len(nodes) - to_end]:
        body, least, most = node[:3] if isinstance(node, Repeat) else (node, 1, 1)
        if body not in (BACKGROUND, INK, ANY):
            raise RegexError(refusal, regex, 0)
        runs.append(Run(str(body), least, most))
    return Runs(from_start, tuple(runs), to_end).tidied()


def _joined(first: Run, second: Run) -> Run:
    most = None if first.most is None or second.most is None else first.most + second.most
    return Run(first.pixel, first.least + second.least, most)


def _trim(anchored: bool, runs: list[Run]) -> tuple[bool, list[Run]]:
    """At an end that is free to lie anywhere, a match needs only the least of its outer run."""
    if anchored and runs and runs[0].pixel == ANY and runs[0].most is None:
        anchored = False
    if anchored or not runs:
        return anchored, runs
    pixel, least, _ = runs[0]
    return False, [Run(pixel, least, least), *runs[1:]]
