"""Kernel ridge regression onto the classes, in time that is linear in the rows.

The kernel is taken only to some landmark rows. A first, small fit finds the rows that are hardest.
They make up half the landmarks, since that is where the boundaries between classes need detail,
and of the distorted copies only the hardest are kept.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.data.splits import stratified_sample
from pixrex.models.nystroem import nystroem_ridge
from pixrex.models.parts import Decision
from pixrex.models.pilot import plan_fit
from pixrex.models.rbf import Rbf
from pixrex.parallel import blocks, thread_map

AXES = 256  # principal components that the features are reduced to
FEWEST_LANDMARKS, MOST_LANDMARKS = 1500, 8000
FEWEST_COPIES_KEPT = 4000
_AXES_ROWS = 4096
_BLOCK = 1024

# (rows, copy) -> their features. Copy 0 is the rows as they are, and any other a distortion.
Featurize = Callable[[Integers, int], Floats]


@dataclass(frozen=True)
class KernelRidge:
    """A class's score is about +1 for yes, and -1 for no."""

    kind: ClassVar[str] = "kernel-ridge"

    gamma: float
    centre: Floats  # [feature]
    axes: Floats  # [feature, axis]
    landmarks: Floats  # [landmark, axis]
    weights: Floats  # [landmark, class]
    intercepts: Floats  # [class]

    @classmethod
    def fit(
        cls, featurize: Featurize, targets: Integers, copies: int, seed: int, jobs: int | None
    ) -> Self:
        """Train on rows and distorted copies of them. Features are reduced a block at a time."""

        def gather(rows: Integers, copies: int, reduce: Callable[[Floats], Floats]) -> Floats:
            cuts = blocks(len(rows), _BLOCK)
            tasks = [(rows[some], copy) for copy in range(1 + copies) for some in cuts]
            return np.concatenate(thread_map(lambda task: reduce(featurize(*task)), tasks, jobs))

        sample = gather(stratified_sample(targets, _AXES_ROWS, seed), 0, lambda features: features)
        centre, axes = _principal_axes(sample)
        points = gather(
            np.arange(len(targets)), copies, lambda features: (features - centre) @ axes
        )
        gamma, use_copies = plan_fit(points, targets, seed, jobs)
        points = points if use_copies else points[: len(targets)]
        chosen, kept = _choose_rows(points, targets, gamma, seed, jobs)
        landmarks, targets = points[chosen], targets[kept % len(targets)]
        fitted = nystroem_ridge(landmarks, gamma, points[kept], targets, jobs)
        return cls(gamma, centre, axes, landmarks, *fitted)

    def decide(self, features: Floats) -> Decision:
        scores = self._kernel((features - self.centre) @ self.axes) @ self.weights + self.intercepts
        return Decision(scores.argmax(axis=1), scores)

    @cached_property
    def _kernel(self) -> Rbf:
        return Rbf(self.landmarks, self.gamma)


def _principal_axes(sample: Floats) -> tuple[Floats, Floats]:
    """The centre of some features, and their axes, scaled to a total variance of 1."""
    centre = sample.mean(axis=0, dtype=np.float64).astype(sample.dtype)
    centred = (sample - centre).astype(np.float32, copy=False)
    spread = math.sqrt(np.square(centred).sum(dtype=np.float64) / len(centred))
    if centred.shape[1] <= 2 * AXES:
        axes = np.eye(centred.shape[1], dtype=np.float32)
    else:
        from sklearn.utils.extmath import randomized_svd

        axes = randomized_svd(centred, min(AXES, len(centred)), n_iter=1, random_state=0)[2].T
    return centre, np.ascontiguousarray(axes / np.float32(spread or 1))


def _choose_rows(
    points: Floats, targets: Integers, gamma: float, seed: int, jobs: int | None
) -> tuple[Integers, Integers]:
    """The landmarks, and the points to train on. Those past the targets are distorted copies."""
    originals, every = len(targets), np.arange(len(points))
    wanted = min(max(FEWEST_LANDMARKS, int(32 * math.sqrt(originals))), MOST_LANDMARKS)
    if len(points) <= wanted:
        return every, every
    shuffled = np.random.default_rng(seed).permutation(originals)
    first = points[shuffled[: wanted // 4]]
    kernel = Rbf(first, gamma)
    weights, intercepts = nystroem_ridge(first, gamma, points[:originals], targets, jobs)

    def margins(some: slice) -> Floats:
        """By how much each point's own class outscores the next."""
        scores = kernel(points[some]) @ weights + intercepts
        is_own = targets[every[some] % originals, None] == np.arange(len(intercepts))
        lead: Floats = scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)
        return lead

    leads = np.concatenate(thread_map(margins, blocks(len(points), _BLOCK), jobs))
    by_hardness = np.argsort(leads, kind="stable")
    copies = by_hardness[by_hardness >= originals][: max(FEWEST_COPIES_KEPT, originals // 2)]
    hardest = by_hardness[by_hardness < originals][: wanted // 2]
    landmarks = np.concatenate([hardest, shuffled[~np.isin(shuffled, hardest)], copies])
    return landmarks[:wanted], np.concatenate([every[:originals], copies])
