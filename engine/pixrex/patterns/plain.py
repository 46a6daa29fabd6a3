"""Patterns as a user's own functions see them."""

from collections.abc import Iterator, Sequence
from typing import Any

from pixrex.arrays import Array, Integers
from pixrex.matching.regions import Regions
from pixrex.matching.scans import Pattern
from pixrex.patterns.genomes import RegexGenome
from pixrex.patterns.search import RegexProblem


class PlainPatterns:
    """A genome is shown as its pattern, with the regex in one piece."""

    def __init__(self, problem: RegexProblem) -> None:
        self._problem = problem

    def show(self, genome: RegexGenome) -> Pattern:
        return genome.pattern

    def take(self, shown: Any) -> RegexGenome:
        if not (isinstance(shown, Pattern) and all(isinstance(part, str) for part in shown)):
            raise TypeError(
                "It must return a pattern, as pattern._replace(regex=...) does, with text for its "
                "regex, scan and plane."
            )
        return self._problem.read_genome(str(shown))

    def measure(self, genomes: Sequence[RegexGenome]) -> Iterator[tuple[Array, Integers]]:
        sample = self._problem.sample
        whole_image = Regions(sample.feature_map.shape)
        for genome in genomes:
            counts = sample.packed.counts([genome.pattern], whole_image)
            yield counts[0, 0], sample.targets
