"""Reading a line: the path through its candidates that a model finds most probable."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.io.lines import LineImage
from pixrex.lines.finding import TextLine, find_line
from pixrex.lines.framing import Lettering
from pixrex.lines.lattice import Lattice
from pixrex.lines.marks import find_marks, mark_scores
from pixrex.lines.paths import Hypothesis, Step, best_paths, dust_steps
from pixrex.lines.spacing import Spacing, guess_spaces
from pixrex.parallel import blocks, serial_blas, thread_map

Item = TypeVar("Item")

_LINES_AT_ONCE = 32
_SURE = 0.5  # a slanted line that is read with less than this is read again
_SLANTED = 0.12
_SETTLED = -0.1  # a score
_FOR_SHORTNESS = 20.0  # what it costs a score to lack the height of the band


class Opinions(NamedTuple):
    """What a model makes of some candidates."""

    probabilities: Floats  # [candidate, class], which doubt has lowered
    scores: Floats  # [candidate]: the logarithm of how much it is like its best class


class Character(NamedTuple):
    """One character of a line."""

    text: str
    probability: float
    starts_word: bool = False  # whether a space stands before it


class Reading(NamedTuple):
    """The text of a line, and the probability that all of it is right."""

    text: str
    probability: float  # 0 for a blank image, whose text is empty


class LineExplanation(NamedTuple):
    """A reading, and how it came about."""

    reading: Reading = Reading("", 0.0)
    characters: tuple[Character, ...] = ()
    chosen: Lattice | None = None  # the line, with a candidate for each character
    rival: str | None = None  # the next most probable way to cut it, as text


@dataclass(frozen=True)
class LineReader:
    """Reads lines with a model, which it knows only as a judge of rows."""

    judge: Callable[[Array, bool], Opinions]  # given True, it need not classify plain junk
    classes: Sequence[str]
    lettering: Lettering
    spacing: Spacing | None  # if the model learnt from whole lines, which it saw upright

    def read_images(self, images: Sequence[LineImage], jobs: int | None) -> list[LineExplanation]:
        """Raises DataError for an image that is not one line."""
        return self.read_each(images, lambda each: find_line(each.name, each.grey()), jobs)

    def read_each(
        self, items: Sequence[Item], find: Callable[[Item], TextLine | None], jobs: int | None
    ) -> list[LineExplanation]:
        """Read the line that is found in each item, a few at a time."""

        def of_block(some: slice) -> list[LineExplanation]:
            lines = [find(item) for item in items[some]]
            found = iter(self._read_any_slant([line for line in lines if line]))
            return [next(found) if line else LineExplanation() for line in lines]

        with serial_blas():
            return list(chain(*thread_map(of_block, blocks(len(items), _LINES_AT_ONCE), jobs)))

    def _read_any_slant(self, lines: Sequence[TextLine]) -> list[LineExplanation]:
        """A slant may be the type's, or only that of 777. So a doubtful line is read again.

        A model of single characters is first shown them as they stand, and one of lines upright.
        """
        first, *others = (0.0, 1.0) if self.spacing is None else (1.0, 0.5, 0.0)
        found = self._read([line.upright(first) for line in lines])
        for share in others:
            again = [
                at
                for at, line in enumerate(lines)
                if abs(line.slant) > _SLANTED and found[at].reading.probability < _SURE
            ]
            second = self._read([lines[at].upright(share) for at in again])
            for at, other in zip(again, second, strict=True):
                found[at] = max(found[at], other, key=lambda each: each.reading.probability)
        return found

    def _read(self, lines: Sequence[TextLine]) -> list[LineExplanation]:
        if not lines:
            return []
        found = [Lattice.of(line) for line in lines]
        # Most characters stand free, and one that is plainly right need not be cut through.
        free = [each.take(each.crossed == 0) for each in found]
        of_free = self._judge(free, screens=False)
        left = list(map(_unsettled, found, free, of_free))
        of_cut = self._judge([each.take(each.crossed > 0) for each in left], screens=True)
        return list(map(self._choose, left, map(_merged, left, of_free, of_cut)))

    def _judge(self, found: Sequence[Lattice], *, screens: bool) -> list[Opinions]:
        rows = np.concatenate([each.rows(self.lettering) for each in found])
        if not len(rows):
            return [Opinions(np.empty((0, len(self.classes))), np.empty(0))] * len(found)
        ends = np.cumsum([len(each) for each in found])[:-1]
        return list(map(Opinions, *(np.split(part, ends) for part in self.judge(rows, screens))))

    def _choose(self, lattice: Lattice, opinions: Opinions) -> LineExplanation:
        texts = [self.classes[target] for target in opinions.probabilities.argmax(axis=1)]
        scores = opinions.scores + lattice.scores
        if self.lettering.box is not None:  # which hides from the model how small a piece is
            heights = lattice.boxes[:, 1] - lattice.boxes[:, 0]
            lacking = np.array(list(map(_least_height, texts))) - heights
            scores -= _FOR_SHORTNESS * np.maximum(lacking, 0)
        steps = list(map(Step, range(len(texts)), texts, scores.tolist()))
        marks = self._mark_steps(lattice)
        if not (paths := best_paths(lattice, [*steps, *marks, *dust_steps(lattice)])):
            return LineExplanation()
        best, *rival = paths
        chances = dict(zip(steps, opinions.probabilities.max(axis=1).tolist(), strict=True))
        characters = self._characters(lattice, best, chances)
        lead = 1 / (1 + np.exp(rival[0].score - best.score)) if rival else 1
        text = "".join(" " * each.starts_word + each.text for each in characters)
        probability = float(lead * np.prod([each.probability for each in characters] or 0))
        chosen = lattice.take(np.array([step.candidate for step in best.steps if step.text], int))
        return LineExplanation(
            Reading(text, probability), characters, chosen, rival[0].text if rival else None
        )

    def _mark_steps(self, lattice: Lattice) -> list[Step]:
        """Points and dashes, for a model of single characters that has no class for them."""
        if self.spacing is not None:
            return []
        scores = mark_scores(lattice)
        return [
            Step(at, mark, float(scores[at]))
            for mark, fits in find_marks(lattice).items()
            if mark not in self.classes
            for at in np.flatnonzero(fits).tolist()
        ]

    def _characters(
        self, lattice: Lattice, path: Hypothesis, chances: dict[Step, float]
    ) -> tuple[Character, ...]:
        steps = [step for step in path.steps if step.text]
        if not steps:
            return ()
        chosen, texts = [step.candidate for step in steps], [step.text for step in steps]
        boxes = lattice.boxes[chosen]
        spaces = self.spacing.spaces(texts, boxes) if self.spacing else guess_spaces(boxes)
        probabilities = (chances.get(step, 1.0) for step in steps)
        return tuple(map(Character, texts, probabilities, [False, *spaces.tolist()]))


def _least_height(text: str) -> float:
    """As a share of the band. Punctuation may have any height."""
    return 0 if not text.isalnum() else 0.3 if text.islower() else 0.6


def _unsettled(every: Lattice, free: Lattice, opinions: Opinions) -> Lattice:
    """Without those that cut through the ink of a character that is beyond doubt."""
    sure = free.take((opinions.scores > _SETTLED) & (free.gaps == 0))
    is_inside = np.zeros(len(every.cuts.crossed), np.bool_)
    for start, stop in zip(sure.starts, sure.stops, strict=True):
        is_inside[start + 1 : stop] = True
    is_closed = is_inside & (every.cuts.crossed > 0)
    return every.take(~is_closed[every.starts] & ~is_closed[every.stops])


def _merged(lattice: Lattice, of_free: Opinions, of_cut: Opinions) -> Opinions:
    order = np.argsort(np.argsort(lattice.crossed > 0, kind="stable"))
    return Opinions(*(np.concatenate(both)[order] for both in zip(of_free, of_cut, strict=True)))
