"""Exact scores of one set of column weights, by leave-one-out classification."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Bools, Floats, Integers
from pixrex.neighbours.nearest import Points, Rule, nearest, nearest_among, vote
from pixrex.neighbours.ranking import NOBODY, TILE, distances_of
from pixrex.parallel import thread_map
from pixrex.selection.scoring.margins import PLAIN, Margin
from pixrex.selection.scoring.rows import LabelledRows
from pixrex.settings.select import SelectSettings


class Score(NamedTuple):
    """What the search maximizes, before any penalty, and what users are shown."""

    score: float
    accuracy: float


class Scorer(ABC):
    """A way to score weights. Scorers are pure and can be pickled."""

    jobs: int | None

    @abstractmethod
    def measure(self, weights: Floats) -> Score:
        """The score and the accuracy."""

    def score(self, weights: Floats) -> float:
        """The score alone, which may be quicker."""
        return self.measure(weights).score

    def scores(self, batch: Sequence[Floats]) -> list[float]:
        """Many scores, spread over the cores."""
        return thread_map(self.score, batch, self.jobs)


class NeighbourScorer(Scorer):
    """k-NN, with each row classified by the rows outside its fold."""

    def __init__(
        self, rows: LabelledRows, settings: SelectSettings, margin: Margin = PLAIN
    ) -> None:
        self.rows = rows
        self.margin = margin
        self.jobs = settings.jobs
        self.neighbours = settings.neighbours
        self.by_margin = settings.criterion == "margin"
        # Between two classes, k-NN picks the one whose neighbour of the middle rank is nearer.
        middle = (settings.neighbours + 1) // 2
        self.ranks = middle + margin.slack, middle  # in a row's own class, and in the others
        self.depths = max(self.ranks[0], self.neighbours), self.neighbours
        self._spans = _spans(rows.classes)
        self._targets_by_number = rows.targets[rows.places]

    def measure(self, weights: Floats) -> Score:
        if self.by_margin:
            return self.read(*self.contrast(weights, *self.depths))
        accuracy = float(self.correct(weights).mean())
        return Score(accuracy, accuracy)

    def correct(self, weights: Floats) -> Bools:
        """Whether each scored row is classified right."""
        points = self.rows.points(weights)
        return self._votes_right(self._nearest(points, self.rows.scored, self.neighbours))

    def contrast(self, weights: Floats, own: int, other: int) -> tuple[Integers, Integers]:
        """The keys of each scored row's nearest rows in its own class, and in the others."""
        points, scored = self.rows.points(weights), self.rows.scored
        targets = self.rows.targets.astype(np.int32)
        classmates = points.under(Rule(targets, apart=False))

        def within(span: slice) -> Integers:
            asked = scored[slice(*np.searchsorted(scored, (span.start, span.stop)))]
            return self._nearest(classmates.take(span), asked - span.start, own)

        def side(alike: bool) -> Integers:
            if alike:
                return np.concatenate([within(span) for span in self._spans])
            return self._nearest(points.under(Rule(targets, apart=True)), scored, other)

        # A search among all the rows has one thread, so the two sides can have one each.
        jobs = self.jobs if _asks_most(scored, points) else 1
        own_keys, other_keys = thread_map(side, (True, False), jobs)
        return own_keys, other_keys

    def read(self, own: Integers, other: Integers) -> Score:
        """The margin and the accuracy, from a contrast of at least `depths` rows."""
        keys = np.hstack([own[:, : self.neighbours], other[:, : self.neighbours]])
        right = self._votes_right(np.sort(keys, axis=1)[:, : self.neighbours])
        return Score(float(self.margins(own, other).mean()), float(right.mean()))

    def margins(self, own: Integers, other: Integers) -> Floats:
        """Each scored row's margin, from a contrast."""
        return self.margin(_at_rank(own, self.ranks[0]), _at_rank(other, self.ranks[1]))

    def _nearest(self, points: Points, asked: Integers, count: int) -> Integers:
        if _asks_most(asked, points):
            return nearest_among(points, count)[asked]
        return nearest(points.take(asked), points, count, self.jobs)

    def _votes_right(self, keys: Integers) -> Bools:
        right: Bools = vote(keys, self._targets_by_number) == self.rows.targets[self.rows.scored]
        return right


def _at_rank(keys: Integers, rank: int) -> Floats:
    """The distance of the neighbour of some rank, or of the last if there are fewer."""
    reached = keys[..., 0]
    for place in range(1, rank):
        reached = np.where(keys[..., place] < NOBODY, keys[..., place], reached)
    return distances_of(reached)


def _asks_most(asked: Integers, points: Points) -> bool:
    return 2 * len(asked) > len(points.exact)


def _spans(classes: list[slice]) -> list[slice]:
    """Runs of whole classes. Small ones share a tile, because each search has its overhead."""
    spans = classes[:1]
    for members in classes[1:]:
        if members.stop - spans[-1].start <= TILE:
            spans[-1] = slice(spans[-1].start, members.stop)
        else:
            spans.append(members)
    return spans
