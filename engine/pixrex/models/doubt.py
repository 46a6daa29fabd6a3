"""Whether an image is a character at all.

A classifier only compares its classes, so it can be very sure of junk. This second opinion has been
shown junk too. It reads the image's edges, and so serves any kind of model, however small.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.lines.framing import Lettering
from pixrex.lines.reader import Opinions
from pixrex.models.rbf import Rbf, precision_for
from pixrex.parallel import blocks, serial_blas, thread_map
from pixrex.preprocessing.edges import edge_histograms

DOUBTFUL = 0.5  # an answer that is less probable than this is more likely wrong than right
PLAIN_JUNK = -1.1  # a lead below this
# How a line's cuts are chosen. Doubt counts for less there, as some cut has to be taken.
_FOR_LEAD, _EVEN_LEAD, _FOR_PROBABILITY = 2.0, -0.2, 2
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class JunkDetector:
    """Kernel ridge regression onto the classes and one more, which is junk."""

    kind: ClassVar[str] = "junk-detector"

    lettering: Lettering
    signed: bool  # whether an edge from dark to light differs from its opposite
    gamma: float
    landmarks: Floats  # [landmark, edge histogram]
    weights: Floats  # [landmark, class], with junk last
    intercepts: Floats
    slope: float = 1  # these two turn a lead over junk into log odds
    offset: float = 0

    def scores(self, histograms: Floats) -> Floats:
        """[row, class]: about +1 for yes and -1 for no."""
        return self._kernel(histograms) @ self.weights + self.intercepts

    def leads(self, histograms: Floats) -> Floats:
        """How far the best class is ahead of junk."""
        scores = self.scores(histograms).astype(np.float64)
        return np.asarray(scores[:, :-1].max(axis=1) - scores[:, -1])

    def leads_of(self, rows: Array, jobs: int | None) -> Floats:
        """The same for a model's rows."""
        images = rows.reshape(len(rows), *self.lettering.shape)

        def of_block(some: slice) -> Floats:
            return self.leads(edge_histograms(images[some], self.signed))

        with serial_blas():
            return np.concatenate(thread_map(of_block, blocks(len(rows), _ROWS_AT_ONCE), jobs))

    def doubted(self, probabilities: Floats, leads: Floats) -> Floats:
        """The chance of junk is shared evenly among the classes, which keep their order and sum."""
        known = logistic(self.slope * leads + self.offset)[:, None]
        return known * probabilities + (1 - known) / (len(self.intercepts) - 1)

    def opinions(self, probabilities: Floats, leads: Floats) -> Opinions:
        """Of the candidates for a line's characters, given the classifier's probabilities."""
        likeness = logistic(_FOR_LEAD * (leads - _EVEN_LEAD))
        scores = np.log(likeness) + _FOR_PROBABILITY * np.log(probabilities.max(axis=1))
        return Opinions(self.doubted(probabilities, leads), scores)

    @cached_property
    def _kernel(self) -> Rbf:
        return Rbf(self.landmarks, self.gamma, precision_for(self.landmarks))


def logistic(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))
