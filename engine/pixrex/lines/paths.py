"""The best way through a line's candidates, by dynamic programming. Scores are logarithms."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.lines.lattice import Lattice

_DUSTIEST = -20  # a candidate with a lower score is no speck


class Step(NamedTuple):
    """A candidate, taken as some text. Dust is empty text."""

    candidate: int
    text: str
    score: float


class Hypothesis(NamedTuple):
    """Steps from a line's first cut to another."""

    score: float
    text: str
    steps: tuple[Step, ...]


def dust_steps(lattice: Lattice) -> list[Step]:
    """The candidates that may be passed over."""
    scores = lattice.dust_scores
    some = np.flatnonzero(scores > _DUSTIEST)
    return [Step(at, "", float(scores[at])) for at in some.tolist()]


def best_paths(lattice: Lattice, steps: Sequence[Step]) -> list[Hypothesis]:
    """The best path and, if there is one, the best that has another text."""
    starts, stops = lattice.starts.tolist(), lattice.stops.tolist()
    reached: list[dict[str, Hypothesis]] = [{} for _ in lattice.cuts.crossed]
    reached[0][""] = Hypothesis(0, "", ())
    leading: dict[int, list[Hypothesis]] = {}
    for step in sorted(steps):
        start, there = starts[step.candidate], reached[stops[step.candidate]]
        if start not in leading:
            leading[start] = sorted(reached[start].values(), reverse=True)[:2]
        for path in leading[start]:
            score, text = path.score + step.score, path.text + step.text
            if text not in there or score > there[text].score:
                there[text] = Hypothesis(score, text, (*path.steps, step))
    return sorted(reached[-1].values(), reverse=True)[:2]


def align(lattice: Lattice, scores: Floats) -> Integers | None:
    """The candidate for each character of a known text, given scores[candidate, character].

    None if the cuts are too few.
    """
    count, length = len(lattice.cuts.crossed) - 1, scores.shape[1]
    scores = scores + lattice.scores[:, None]
    dust = np.where(lattice.dust_scores > _DUSTIEST, lattice.dust_scores, -np.inf)[:, None]
    # best[cut, characters so far], and the candidate that led there: its complement, as dust.
    best = np.full((count + 1, length + 1), -np.inf)
    came_by = np.zeros(best.shape, np.int64)
    best[0, 0] = 0
    for start, (first, last) in enumerate(
        pairwise(np.searchsorted(lattice.starts, range(count + 1)))
    ):
        some, stops = np.arange(first, last), lattice.stops[first:last]
        as_dust, as_text = best[start] + dust[some], np.full((len(some), length + 1), -np.inf)
        as_text[:, 1:] = best[start, :-1] + scores[some]
        totals = np.maximum(as_text, as_dust)
        marks = np.where(as_text >= as_dust, some[:, None], ~some[:, None])
        came_by[stops] = np.where(totals > best[stops], marks, came_by[stops])
        best[stops] = np.maximum(best[stops], totals)
    if best[count, length] == -np.inf:
        return None
    chosen: list[int] = []
    cut = count
    while cut:
        mark = int(came_by[cut, length - len(chosen)])
        chosen += [mark] if mark >= 0 else []
        cut = int(lattice.starts[max(mark, ~mark)])
    return np.array(chosen[::-1])
