"""Selections as a user's own functions see them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.errors import SettingsError
from pixrex.selection.genes import Genes, Genome


class PlainWeights:
    """A genome is shown as a weight from 0 to 1 for each gene."""

    def __init__(self, genes: Genes) -> None:
        self._genes = genes

    def show(self, genome: Genome) -> Floats:
        return self._genes.codes(genome) / (self._genes.levels - 1)

    def take(self, shown: Any) -> Genome:
        genes = self._genes
        try:
            weights = np.asarray_chkfinite(shown, float).reshape(len(genes))
        except (TypeError, ValueError):
            raise TypeError(f"It must return {len(genes)} weights, as it was given.") from None
        codes = np.rint(weights.clip(0, 1) * (genes.levels - 1))
        fewest, most = genes.smallest_size, genes.largest_size
        if not fewest <= (size := genes.size(codes)) <= most:
            raise SettingsError(f"It selects {size} features, not {fewest} to {most}.")
        return genes.genome(codes)

    def measure(self, genomes: Sequence[Genome]) -> Iterator[tuple[Array, Integers]]:
        raise SettingsError(
            "A selection is measured by a classifier, so it takes no own_fitness. For a score of "
            "your own, use GeneticSelector(estimator, scoring=...)."
        )
