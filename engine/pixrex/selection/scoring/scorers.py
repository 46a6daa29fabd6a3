"""Exact scores of one set of column weights, by leave-one-out classification."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Bools, Floats, Integers
from pixrex.neighbours.nearest import PlacedRows, Restriction, nearest, nearest_among
from pixrex.neighbours.ranking import NOBODY, TILE, distances_of, rows_of
from pixrex.parallel import thread_map
from pixrex.selection.scoring.margins import SOFTENING, soft_margins
from pixrex.selection.scoring.rows import LabelledRows
from pixrex.settings.select import SelectSettings

# The rows of each side, its own class and the others, that vote on a row's exact margin. They are
# few because exhaustive search pays for each.
_VOTERS = 3


class Score(NamedTuple):
    """What the search maximizes, before any penalty, and what users are shown."""

    score: float
    accuracy: float


class Scorer(ABC):
    """A way to score weights. Scorers are pure and can be pickled."""

    jobs: int | None

    @property
    def unit(self) -> float:
        """About what a good selection scores above a useless one. The size penalty is in this."""
        return 1.0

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
        self,
        rows: LabelledRows,
        settings: SelectSettings,
        neighbours: int,
        voters: int = _VOTERS,
        softening: float = SOFTENING,
    ) -> None:
        self.rows = rows
        self.jobs = settings.jobs
        self.neighbours = neighbours
        self.by_margin = settings.criterion == "margin"
        self.voters, self.softening = voters, softening
        self._vote = rows.vote(neighbours)
        self._spans = _spans(rows.classes)

    def measure(self, weights: Floats) -> Score:
        if self.by_margin:
            return self.read(*self.contrast(weights))
        accuracy = self.rows.average(self.correct(weights))
        return Score(accuracy, accuracy)

    def score(self, weights: Floats) -> float:
        if self.by_margin:
            return self.rows.average(self.margins(*self.contrast(weights, self.voters)))
        return super().score(weights)

    def correct(self, weights: Floats) -> Bools:
        """Whether each scored row is classified right."""
        points = self.rows.points(weights)
        return self._votes_right(self._nearest(points, self.rows.scored, self._vote.depth))

    def contrast(self, weights: Floats, depth: int = 0) -> tuple[Integers, Integers]:
        """The keys of each scored row's nearest rows in its own class, and in the others."""
        depth = depth or max(self.voters, self._vote.depth)
        points, scored = self.rows.points(weights), self.rows.scored
        targets = self.rows.targets.astype(np.int32)
        classmates = points.under(Restriction(targets, apart=False))

        def within(span: slice) -> Integers:
            asked = scored[slice(*np.searchsorted(scored, (span.start, span.stop)))]
            return self._nearest(classmates.take(span), asked - span.start, depth)

        def side(alike: bool) -> Integers:
            if alike:
                return np.concatenate([within(span) for span in self._spans])
            return self._nearest(points.under(Restriction(targets, apart=True)), scored, depth)

        # A search among all the rows has one thread, so the two sides can have one each.
        jobs = self.jobs if _asks_most(scored, points) else 1
        own_keys, other_keys = thread_map(side, (True, False), jobs)
        return own_keys, other_keys

    def read(self, own: Integers, other: Integers) -> Score:
        """The margin and the accuracy, from a contrast."""
        depth = self._vote.depth
        right = self._votes_right(np.sort(np.hstack([own[:, :depth], other[:, :depth]]), axis=1))
        return Score(self.rows.average(self.margins(own, other)), self.rows.average(right))

    def margins(self, own: Integers, other: Integers) -> Floats:
        """Each scored row's margin, from a contrast."""
        keys = np.hstack([own[:, : self.voters], other[:, : self.voters]])
        distances = distances_of(keys)[..., None]
        return soft_margins(
            distances, self.worth(keys), self.voters, self._vote.classes, self.softening
        )[:, 0]

    def worth(self, keys: Integers) -> Floats:
        """What the vote of each of some rows counts for."""
        return np.where(keys < NOBODY, self._vote.worth[rows_of(keys)], 0)

    def _nearest(self, points: PlacedRows, asked: Integers, count: int) -> Integers:
        if _asks_most(asked, points):
            return nearest_among(points, count)[asked]
        return nearest(points.take(asked), points, count, self.jobs)

    def _votes_right(self, keys: Integers) -> Bools:
        right: Bools = self._vote.winners(keys) == self.rows.targets[self.rows.scored]
        return right


def _asks_most(asked: Integers, points: PlacedRows) -> bool:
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
