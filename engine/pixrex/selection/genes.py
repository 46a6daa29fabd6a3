"""How a genome stands for column weights, under the limits that the user sets."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pixrex.arrays import Array, Bools, Floats, Integers
from pixrex.errors import DataError, SettingsError
from pixrex.parallel import blocks
from pixrex.selection.packing import pack_weights, unpack_weights
from pixrex.settings.select import SelectSettings

Genome = bytes  # a 16-bit level for each gene

_GENOMES_AT_ONCE = 256


@dataclass(frozen=True)
class Constraints:
    """Column numbers, from 0, that are not free to come and go one by one."""

    keep: Sequence[int] = ()
    together: Sequence[Sequence[int]] = ()
    stride: int = 1  # consecutive columns that make one feature, such as a pattern's regions


class Genes:
    """A gene is a column, or columns that go together. Kept and constant columns have none."""

    def __init__(self, varying: Bools, constraints: Constraints, settings: SelectSettings) -> None:
        leaders = _leading_columns(len(varying), constraints)
        widths = np.bincount(leaders) // constraints.stride
        kept = np.isin(np.arange(len(widths)), leaders[list(constraints.keep)])
        self.kept_size = int(widths[kept].sum())
        limit = settings.max_features or int(widths.sum())
        free = (np.bincount(leaders, varying) > 0) & ~kept
        _check_room(limit, self.kept_size, widths[free])
        free &= widths <= limit - self.kept_size

        self.levels = settings.levels
        self.widths: Integers = widths[free]  # how many features each gene counts as
        self.largest_size = min(limit, self.kept_size + int(self.widths.sum()))
        # After the genes come two numbers more: for kept columns, and for those never used.
        numbers = np.where(free, np.cumsum(free) - 1, len(self) + ~kept)
        self.of_column: Integers = numbers[leaders]
        self.first_columns = np.unique(self.of_column, return_index=True)[1][: len(self)]

    def __len__(self) -> int:
        return len(self.widths)

    def codes(self, genome: Genome) -> Integers:
        """Each gene's level, in an array that may be changed."""
        return np.frombuffer(genome, np.uint16).astype(np.int64)

    def genome(self, codes: Array | Sequence[int]) -> Genome:
        """The inverse of `codes`."""
        return np.asarray(codes, np.uint16).tobytes()

    def subset(self, chosen: Iterable[int]) -> Genome:
        """The genome with some genes at full weight."""
        codes = np.zeros(len(self), np.uint16)
        codes[list(chosen)] = self.levels - 1
        return codes.tobytes()

    def gene_weights(self, genomes: Sequence[Genome]) -> Floats:
        """(genomes, genes + 1): the weight of each gene, then that of the kept columns."""
        return np.column_stack([self._stack(genomes) / (self.levels - 1), np.ones(len(genomes))])

    def weights(self, genome: Genome) -> Floats:
        """The weight of each column."""
        return self.spread(self.codes(genome) / (self.levels - 1))

    def spread(self, by_gene: Floats) -> Floats:
        """Give each column its gene's value: 1 if it is kept, 0 if it is never used."""
        return np.concatenate([by_gene, (1.0, 0.0)])[self.of_column]

    def gather(self, by_column: Floats) -> Floats:
        """Give each gene the sum of its columns' values."""
        return np.bincount(self.of_column, by_column, len(self))[: len(self)].astype(np.float64)

    def size(self, genome: Genome | Array) -> int:
        """How many features a genome, or its levels, select."""
        codes = self.codes(genome) if isinstance(genome, Genome) else genome
        return self.kept_size + int(self.widths @ (codes > 0))

    def sizes(self, genomes: Sequence[Genome]) -> Integers:
        """How many features each genome selects."""
        parts = [self._stack(part).astype(bool) @ self.widths for part in batches(genomes)]
        return np.asarray(self.kept_size + np.concatenate(parts))

    def shares(self, genomes: Sequence[Genome]) -> Floats:
        """For each gene, the share of some genomes that select it."""
        counts = [np.count_nonzero(self._stack(part), axis=0) for part in batches(genomes)]
        return np.asarray(np.sum(counts, axis=0) / len(genomes))

    def within_limit(self, ranked: Integers, beside: Genome | None = None) -> Integers:
        """The first of some genes, as many as the size limit allows beside those of a genome."""
        taken = self.kept_size if beside is None else self.size(beside)
        return ranked[taken + np.cumsum(self.widths[ranked]) <= self.largest_size]

    def usual_level(self, codes: Integers) -> int:
        """The level at which a gene joins others."""
        return round(codes[codes > 0].mean()) if codes.any() else self.levels - 1

    def encode(self, genome: Genome) -> str:
        """A genome as its packed column weights."""
        return pack_weights(self.weights(genome), self.levels)

    def decode(self, encoded: str) -> Genome:
        """The inverse of `encode`."""
        weights = unpack_weights(encoded)[self.first_columns]
        return self.genome(np.rint(weights * (self.levels - 1)))

    def _stack(self, genomes: Sequence[Genome]) -> Array:
        return np.frombuffer(b"".join(genomes), np.uint16).reshape(len(genomes), len(self))


def batches(genomes: Sequence[Genome]) -> Iterator[Sequence[Genome]]:
    """A few at a time: a step of floating search has as many genomes as genes."""
    return (genomes[part] for part in blocks(len(genomes), _GENOMES_AT_ONCE))


def _leading_columns(columns: int, constraints: Constraints) -> Integers:
    """For each column, the first of those that go with it. Sets that overlap are one set."""
    leaders = np.arange(columns) // constraints.stride * constraints.stride
    for members in filter(len, constraints.together):
        joined = leaders[list(members)]
        leaders[np.isin(leaders, joined)] = joined.min()
    return leaders


def _check_room(limit: int, kept: int, free_widths: Integers) -> None:
    if kept > limit:
        raise SettingsError(
            f"{kept} features must be kept, but max_features is {limit}. Raise it, or keep fewer."
        )
    if not kept and not len(free_widths):
        raise DataError("Every column is constant in the training rows: there is none to select.")
    if not kept and free_widths.min() > limit:
        raise SettingsError(
            f"max_features is {limit}, but the smallest set of columns that go together has "
            f"{free_widths.min()}. Raise max_features."
        )
