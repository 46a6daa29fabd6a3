"""Rules put to images, 1,024 at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.matching.automaton import compile_regexes
from pixrex.matching.kernels import search_boxes
from pixrex.matching.lanes import BLOCK
from pixrex.matching.planes import Planes, pack
from pixrex.rules.rule import STEPS, Rule


@dataclass(frozen=True)
class BinaryImages:
    """Prepared images, binarized at some thresholds, which rules can be put to."""

    planes: Planes
    shape: tuple[int, int]
    thresholds: tuple[int, ...]

    @classmethod
    def of(cls, images: Array, thresholds: Sequence[int], jobs: int | None = 1) -> Self:
        _, height, width = images.shape
        return cls(pack(images, thresholds, jobs, apart=True), (height, width), tuple(thresholds))

    def answer(self, rules: Sequence[Rule]) -> Floats:
        """[rule, image]: 1 for yes, 0 for no. Uses one thread."""
        height, width = self.shape
        automata: dict[str, int] = {}
        boxes = np.empty((len(rules), 6), np.int64)
        for row, (regex, scan, box, threshold) in enumerate(rules):
            if not box.lies_in(self.shape):  # the kernel does not check
                raise ValueError(f"The box {box} does not lie in an image of {height}x{width}.")
            corner = (self.thresholds.index(threshold) * height + box.top) * width + box.left
            automaton = automata.setdefault(regex, len(automata))
            boxes[row] = automaton, corner, box.height, box.width, *STEPS[scan]
        answers = np.zeros((len(rules), len(self.planes.ink) * BLOCK), np.float32)
        search_boxes(compile_regexes(list(automata)), self.planes.ink, width, boxes, answers)
        return answers[:, : self.planes.count]


def answer(rules: Sequence[Rule], images: Array, jobs: int | None = 1) -> Floats:
    """[rule, image]: each rule's answer on a stack of prepared images, as 1 or 0."""
    thresholds = sorted({rule.threshold for rule in rules})
    return BinaryImages.of(images, thresholds, jobs).answer(rules)
