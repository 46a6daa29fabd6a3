"""Finding each character of a line whose text is known, with no model to start from.

At first a line is cut into as many characters as its text has, wherever cuts are cheapest. Then
each character's mean image is taken, the lines are cut again to fit those, and so on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from pixrex.arrays import Array, Bools, Floats, Integers
from pixrex.lines.finding import TextLine
from pixrex.lines.framing import LINE_LETTERING
from pixrex.lines.lattice import Lattice
from pixrex.lines.paths import align
from pixrex.lines.spacing import gaps_between
from pixrex.parallel import thread_map
from pixrex.preprocessing.edges import edge_histograms
from pixrex.training.doubt import train_detector

_ROUNDS = 4
_FOR_DISTANCE, _FOR_WIDTH = 15.0, 0.5  # what it costs to be unlike a mean image, or a mean width
_MISCUTS = 4  # kept for each character
_CHECKED = 4000  # characters, and as many miscuts, that the check of the texts learns from
_FEWEST_SEEN = 3  # examples of a character, for the check to have a view of it
_CLEARLY_BEHIND = 1.1  # in scores from -1 to 1


class LabelledLine(NamedTuple):
    """A line's candidates, and its text."""

    lattice: Lattice
    histograms: Floats  # [candidate, edge histogram]
    text: str

    @classmethod
    def of(cls, line: TextLine, text: str) -> Self:
        lattice = Lattice.of(line.upright())
        return cls(lattice, histograms_of(lattice.rows(LINE_LETTERING)), text)

    @property
    def characters(self) -> list[str]:
        return list(self.text.replace(" ", ""))


class Alignment(NamedTuple):
    """The characters of one line."""

    labels: Array
    rows: Array
    miscuts: Array
    gaps: Floats  # after each character but the last
    spaced: Bools


@dataclass(frozen=True)
class Aligner:
    """The mean edge histogram of each character."""

    means: dict[str, Floats]

    @classmethod
    def fit(cls, lines: Sequence[LabelledLine]) -> Self:
        aligner = cls({})
        for _ in range(_ROUNDS):
            examples: dict[str, list[Floats]] = {}
            for line in lines:
                if (chosen := aligner._choose(line)) is not None:
                    for character, found in zip(line.characters, chosen, strict=True):
                        examples.setdefault(character, []).append(line.histograms[found])
            aligner = cls({name: np.mean(each, axis=0) for name, each in examples.items()})
        return aligner

    def align(self, line: LabelledLine, seed: int) -> Alignment | None:
        """None if the line cannot be cut into so many characters."""
        if (chosen := self._choose(line)) is None:
            return None
        lattice, words = line.lattice, line.text.split()
        wrong = _miscuts(lattice, chosen, np.random.default_rng([seed, *chosen]))
        rows = lattice.take(np.append(chosen, wrong)).rows(LINE_LETTERING)
        spaced = np.isin(np.arange(1, len(chosen)), np.cumsum([len(word) for word in words]))
        gaps = gaps_between(lattice.boxes[chosen])
        return Alignment(
            np.array(line.characters), rows[: len(chosen)], rows[len(chosen) :], gaps, spaced
        )

    def _choose(self, line: LabelledLine) -> Integers | None:
        lattice, characters = line.lattice, line.characters
        widths = lattice.boxes[:, 3] - lattice.boxes[:, 2]
        by_width = -_FOR_WIDTH * np.abs(widths - lattice.line.length / len(characters))
        scores = [
            2 * _FOR_DISTANCE * (line.histograms @ self.means[character])
            if character in self.means
            else by_width
            for character in characters
        ]
        return align(lattice, np.column_stack(scores))


def histograms_of(rows: Array) -> Floats:
    return edge_histograms(rows.reshape(len(rows), *LINE_LETTERING.shape), signed=True)


def fit_their_texts(found: Sequence[Alignment], seed: int, jobs: int | None) -> Bools:
    """For each line, whether the other half of the lines agrees with all its characters."""
    fits = np.ones(len(found), np.bool_)

    def check(half: int) -> None:
        labels, rows, miscuts = (
            np.concatenate([each[field] for each in found[1 - half :: 2]])[:_CHECKED]
            for field in range(3)
        )
        names, targets, counts = np.unique(labels, return_inverse=True, return_counts=True)
        real, junk = histograms_of(rows), histograms_of(miscuts)
        detector = train_detector(LINE_LETTERING, True, real, targets, junk, seed, 1)
        for index in range(half, len(found), 2):
            line = found[index]
            is_known = np.isin(line.labels, names[counts >= _FEWEST_SEEN])
            scores = detector.scores(histograms_of(line.rows))[is_known]
            own = scores[np.arange(len(scores)), np.searchsorted(names, line.labels[is_known])]
            fits[index] = (scores.max(axis=1) - own < _CLEARLY_BEHIND).all()

    thread_map(check, range(2 * (len(found) > 1)), jobs)
    return fits


def _miscuts(lattice: Lattice, chosen: Integers, rng: np.random.Generator) -> Integers:
    """Candidates that lack much of a character or have much of a second; the likeliest first."""
    starts, stops = lattice.cuts.before[lattice.starts], lattice.cuts.before[lattice.stops]
    shared = np.minimum(stops[:, None], stops[chosen]) - np.maximum(starts[:, None], starts[chosen])
    shares = np.maximum(shared, 0).sum(axis=2) / lattice.masses[chosen]
    second, first = np.sort(np.pad(shares, [(0, 0), (1, 0)]), axis=1)[:, -2:].T
    wrong = np.flatnonzero((first < 0.75) | (second > 0.3))
    likelihood = lattice.scores[wrong] / 2 + rng.gumbel(size=len(wrong))
    is_free = lattice.crossed[wrong] == 0
    return wrong[np.lexsort((-likelihood, ~is_free))[: _MISCUTS * len(chosen)]]
