"""Kernel ridge regression onto the classes, in time that is linear in the rows.

The kernel is taken only to some landmark rows. A first, small fit finds the rows that are hardest.
They make up half the landmarks, since that is where the boundaries between classes need detail,
and of the distorted copies only the hardest are kept. A large set leaves most of its easy rows out.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.data.splits import stratified_sample
from pixrex.models.parts import Decision
from pixrex.models.rbf import Rbf, precision_for
from pixrex.models.solving import Solution, solve_exactly, solve_on_landmarks
from pixrex.models.tuning import tune
from pixrex.parallel import blocks, thread_map

AXES = 256  # principal components that the features are reduced to
FEWEST_LANDMARKS, MOST_LANDMARKS = 1500, 6000
FEWEST_AUGMENTED_KEPT = 4000
_FEWEST_ORIGINALS_KEPT = 16_000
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
        cls,
        featurize: Featurize,
        targets: Integers,
        augmentations: int,
        seed: int,
        jobs: int | None,
    ) -> Self:
        """Train on rows and distorted copies of them. Features are reduced a block at a time."""

        def gather(
            rows: Integers, augmentations: range, reduce: Callable[[Floats], Floats]
        ) -> list[Floats]:
            tasks = [
                (rows[some], augmentation)
                for augmentation in augmentations
                for some in blocks(len(rows), _BLOCK)
            ]
            return thread_map(lambda task: reduce(featurize(*task)), tasks, jobs)

        def project(features: Floats) -> Floats:
            return (features - centre) @ axes

        every, sampled = np.arange(len(targets)), stratified_sample(targets, _AXES_ROWS, seed)
        sample = gather(sampled, range(1), lambda features: features)
        centre, axes = _principal_axes(np.concatenate(sample))
        is_whole = len(sampled) == len(every)
        originals = list(map(project, sample)) if is_whole else gather(every, range(1), project)
        points = np.concatenate([*originals, *gather(every, range(1, 1 + augmentations), project)])
        del sample, originals
        gamma, augment = tune(points, targets, seed)
        points = points if augment else points[: len(targets)]
        landmarks, solution = _solve(gamma, points, targets, seed, jobs)
        return cls(gamma, centre, axes, landmarks, solution.weights, solution.intercepts)

    def decide(self, features: Floats) -> Decision:
        centred = (features - self.centre).astype(precision_for(self.landmarks), copy=False)
        scores = self._solution.scores(centred @ self.axes)
        return Decision(scores.argmax(axis=1), scores)

    @cached_property
    def _solution(self) -> Solution:
        return Solution(
            Rbf(self.landmarks, self.gamma, precision_for(self.landmarks)),
            self.weights,
            self.intercepts,
        )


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


def _solve(
    gamma: float, points: Floats, targets: Integers, seed: int, jobs: int | None
) -> tuple[Floats, Solution]:
    """The landmarks, and the fit on them. Points past the targets are distorted copies."""
    originals, classes = len(targets), np.resize(targets, len(points))
    wanted = min(max(FEWEST_LANDMARKS, int(32 * math.sqrt(originals))), MOST_LANDMARKS)
    if len(points) <= wanted:
        return points, solve_exactly(gamma, points, classes)
    shuffled = np.random.default_rng(seed).permutation(originals)
    trained = max(_FEWEST_ORIGINALS_KEPT, originals // 4)
    one_of_each = np.unique(targets, return_index=True)[1]
    first, some = points[shuffled[: wanted // 4]], np.union1d(shuffled[:trained], one_of_each)
    rough = solve_on_landmarks(first, gamma, points[some], targets[some], jobs)
    by_hardness = np.argsort(_margins(rough, points, classes, jobs), kind="stable")
    augmented = by_hardness[by_hardness >= originals][: max(FEWEST_AUGMENTED_KEPT, originals // 2)]

    def hard_and_random(count: int) -> Integers:
        """So many originals: half of them the hardest, and the rest drawn at random."""
        hardest = by_hardness[by_hardness < originals][: count // 2]
        return np.concatenate([hardest, shuffled[~np.isin(shuffled, hardest)]])[:count]

    landmarks = points[np.concatenate([hard_and_random(wanted), augmented])[:wanted]]
    kept = np.concatenate([np.union1d(hard_and_random(trained), one_of_each), augmented])
    return landmarks, solve_on_landmarks(landmarks, gamma, points[kept], classes[kept], jobs)


def _margins(solution: Solution, points: Floats, classes: Integers, jobs: int | None) -> Floats:
    """By how much each point's own class outscores the next."""

    def of_block(some: slice) -> Floats:
        scores = solution.scores(points[some])
        is_own = classes[some, None] == np.arange(scores.shape[1])
        lead: Floats = scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)
        return lead

    return np.concatenate(thread_map(of_block, blocks(len(points), _BLOCK), jobs))
