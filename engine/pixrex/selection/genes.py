"""How a genome stands for column weights, under the limits that the user sets."""

import copy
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
    """Features, numbered from 0, that are not free to come and go one by one."""

    keep: Sequence[int] = ()
    together: Sequence[Sequence[int]] = ()
    # Each column's feature, in ascending order, where some have several: a category, a pattern.
    owners: Integers | None = None


class Genes:
    """A gene is a column, or columns that go together. Kept and constant columns have none."""

    def __init__(self, varying: Bools, constraints: Constraints, settings: SelectSettings) -> None:
        owners = np.arange(len(varying)) if constraints.owners is None else constraints.owners
        leaders = _leading_features(int(owners[-1]) + 1, constraints.together)
        widths = np.bincount(leaders)
        kept = np.isin(np.arange(len(widths)), leaders[list(constraints.keep)])
        self.kept_size = int(widths[kept].sum())
        limit = settings.max_features or int(widths.sum())
        free = (np.bincount(leaders[owners], varying) > 0) & ~kept
        _check_room(limit, self.kept_size, widths[free])
        free &= widths <= limit - self.kept_size

        self.levels = settings.levels
        self.widths: Integers = widths[free]  # how many features each gene counts as
        self.largest_size = min(limit, self.kept_size + int(self.widths.sum()))
        self.smallest_size = max(settings.min_features, self.kept_size)
        # After the genes come two numbers more: for kept columns, and for those never used.
        numbers = np.where(free, np.cumsum(free) - 1, len(self) + ~kept)
        self.of_column: Integers = numbers[leaders[owners]]
        self.first_columns = np.unique(self.of_column, return_index=True)[1][: len(self)]
        self._fillers = self._reach_the_minimum()

    def __len__(self) -> int:
        return len(self.widths)

    def graded(self) -> "Genes":
        """The same genes, with weights as fine as a genome can hold."""
        graded = copy.copy(self)
        graded.levels = 2**16
        return graded

    def allows(self, sizes: Array | int) -> Bools:
        """Whether numbers of features are within the limits."""
        return np.asarray((self.smallest_size <= sizes) & (sizes <= self.largest_size))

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

    def within_limits(self, ranked: Integers, wanted: int) -> Integers:
        """The first `wanted` of all the genes, or as many more or fewer as the limits ask for."""
        chosen, size = [], self.kept_size
        for place, (gene, width) in enumerate(zip(ranked, self.widths[ranked], strict=True)):
            if size >= (self.largest_size if place < wanted else self.smallest_size):
                break
            if size + width <= self.largest_size:
                chosen.append(gene)
                size += width
        return np.array(chosen, np.int64) if size >= self.smallest_size else self._fillers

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

    def _reach_the_minimum(self) -> Integers:
        """Some genes whose size is within the limits, which wide genes can make hard to find."""
        ways: dict[int, list[int]] = {self.kept_size: []}
        ones = np.flatnonzero(self.widths == 1)
        for gene in np.flatnonzero(self.widths > 1).tolist():
            grown = {size + int(self.widths[gene]): [*way, gene] for size, way in ways.items()}
            ways = {size: way for size, way in grown.items() if size <= self.largest_size} | ways
            if max(ways) + len(ones) >= self.smallest_size:
                break
        if (lacking := self.smallest_size - max(ways)) > len(ones):
            raise SettingsError(
                f"min_features is {self.smallest_size}, but at most {max(ways) + len(ones)} "
                "features can be selected. Constant ones do not count. Lower min_features."
            )
        return np.array([*ways[max(ways)], *ones[: max(lacking, 0)]], np.int64)

    def _stack(self, genomes: Sequence[Genome]) -> Array:
        return np.frombuffer(b"".join(genomes), np.uint16).reshape(len(genomes), len(self))


def batches(genomes: Sequence[Genome]) -> Iterator[Sequence[Genome]]:
    """A few at a time: a step of floating search has as many genomes as genes."""
    return (genomes[part] for part in blocks(len(genomes), _GENOMES_AT_ONCE))


def by_feature(by_column: Array, owners: Integers) -> Array:
    """For each feature, the value of its first column."""
    return by_column[np.unique(owners, return_index=True)[1]]


def _leading_features(count: int, together: Sequence[Sequence[int]]) -> Integers:
    """For each feature, the first of those that go with it. Sets that overlap are one set."""
    leaders = np.arange(count)
    for members in filter(len, together):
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
