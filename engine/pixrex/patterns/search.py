"""The regex search, as a problem for the generation loop."""

from collections.abc import Sequence
from typing import Any, cast

from pixrex.arrays import Floats, Json
from pixrex.errors import DataError
from pixrex.evolution.lineage import Edits
from pixrex.evolution.problem import Individual, Landscape
from pixrex.evolution.randomness import RandomStream
from pixrex.matching.scans import Pattern, row_scan
from pixrex.parallel import serial_blas
from pixrex.patterns.banks import Bank, BankEntry
from pixrex.patterns.diverse_bank import DiverseBank
from pixrex.patterns.fitness import FitnessContext, PatternFitness, is_balanced
from pixrex.patterns.genomes import Children, PieceGenomes, RegexGenome, TokenGenomes
from pixrex.patterns.hall_of_fame import HallOfFame
from pixrex.patterns.sample import FitnessSample
from pixrex.settings.common import RunSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.schedule import ADOPT, INJECT, Change


class RegexProblem:
    """Evolves patterns for a sample of images, and gathers a bank of them."""

    def __init__(self, sample: FitnessSample, settings: EvolveSettings) -> None:
        self.sample = sample
        self.settings = settings
        self.objective = PatternFitness(sample, settings.fitness, settings.jobs)
        self.bank = _new_bank(sample, settings)
        self._stage = 0
        self._class_means: dict[Pattern, list[float]] = {}

    @property
    def context(self) -> FitnessContext:
        return FitnessContext.beside(self.bank.residual_model, self.settings)

    @property
    def planned_generations(self) -> int:
        return self.bank.planned_generations

    @property
    def progress(self) -> float | None:
        return self.bank.progress

    def initialize(self, random: RandomStream) -> RegexGenome:
        return self._genomes.initialize(self._scans, random)

    def cross(self, mother: RegexGenome, father: RegexGenome, random: RandomStream) -> Children:
        return self._genomes.cross(mother, father, random)

    def mutate(self, genome: RegexGenome, random: RandomStream) -> tuple[RegexGenome, Edits]:
        return self._genomes.mutate(genome, self._scans, random)

    def behaviours(self, genomes: Sequence[RegexGenome]) -> Floats:
        return self.sample.behaviours([genome.pattern for genome in genomes])

    def observe(self, population: Sequence[Individual[RegexGenome]], generation: int) -> Landscape:
        landscape = self.bank.observe(_entries(population), generation)
        self._stage += landscape is Landscape.NEW
        return landscape

    def apply(self, change: Change, settings: RunSettings) -> list[RegexGenome]:
        self.settings = cast(EvolveSettings, settings)
        if change.name not in (INJECT, ADOPT):
            return []
        genome = self.read_genome(change.value)
        if change.name == INJECT:
            return [genome]
        self.bank.adopt(BankEntry(genome, self.objective([genome], self.context)[0], pinned=True))
        return []

    def read_genome(self, written: str) -> RegexGenome:
        return self._genomes.from_pattern(self.read_pattern(written))

    def read_pattern(self, written: str) -> Pattern:
        """Read `regex` or `regex@scan/plane`, and raise if it cannot be matched here."""
        pattern = Pattern.read(written, self._scans[0])
        self.sample.behaviours([pattern])
        return pattern

    def result(self, population: Sequence[Individual[RegexGenome]]) -> list[BankEntry]:
        """The bank, best first. Any empty places go to the population's best, or to newcomers."""
        candidates, size = _entries(population), self.bank.size
        with serial_blas():
            if len(entries := self.bank.completed(candidates)) < size:
                newcomers = list(map(self._genomes.from_pattern, self.random_patterns(4 * size)))
                candidates += map(BankEntry, newcomers, self.objective(newcomers, self.context))
                entries = self.bank.completed(candidates)
        if not entries:
            raise DataError("No pattern that was tried tells these images apart. Try more of them.")
        return sorted(entries, key=lambda entry: -entry.fitness)

    def random_patterns(self, count: int) -> list[Pattern]:
        """Distinct valid patterns, drawn as the first generation is."""
        rows = range(self.sample.feature_map.shape[0])
        scans = self._scans if self.settings.row_generations is None else [*map(row_scan, rows)]
        attempts = 100 if self.settings.genome == "tokens" else 3  # most rows of tokens are invalid
        random = RandomStream(self.settings.seed + 2**32)
        drawn = [self._genomes.initialize(scans, random).pattern for _ in range(attempts * count)]
        return [pattern for pattern in dict.fromkeys(drawn) if is_balanced(pattern.regex)][:count]

    def details(self) -> Json:
        return {"bank": self.describe(self.bank.entries)}

    def describe(self, entries: Sequence[BankEntry]) -> list[Json]:
        """Bank entries, each with its matches in the average image of each class."""
        known, patterns = self._class_means, [entry.pattern for entry in entries]
        new = [pattern for pattern in patterns if pattern not in known]
        known.update(zip(new, self.sample.class_means(new).round(3).tolist(), strict=True))
        self._class_means = {pattern: known[pattern] for pattern in patterns}
        return [
            entry.pattern._asdict()
            | {"fitness": entry.fitness, "pinned": entry.pinned, "by_class": known[entry.pattern]}
            for entry in entries
        ]

    def encode(self, genome: RegexGenome) -> Any:
        return genome

    def decode(self, encoded: Any) -> RegexGenome:
        return RegexGenome.from_json(encoded)

    def state(self) -> Json:
        return {"stage": self._stage, "bank": self.bank.state()}

    def restore(self, state: Json, settings: RunSettings) -> None:
        self.settings = cast(EvolveSettings, settings)
        self._stage = state["stage"]
        self.bank.restore(state["bank"])

    @property
    def _genomes(self) -> TokenGenomes | PieceGenomes:
        feature_map = self.sample.feature_map
        if self.settings.genome == "tokens":
            return TokenGenomes(self.settings.tokens, self.settings.gene_rate, feature_map.planes)
        return PieceGenomes(min(12, max(feature_map.shape) // 2), feature_map.planes)

    @property
    def _scans(self) -> Sequence[str]:
        if self.settings.row_generations is None:
            return self.settings.scans
        return [row_scan(self._stage)]


def _entries(population: Sequence[Individual[RegexGenome]]) -> list[BankEntry]:
    """Each genome once."""
    scores = {member.genome: member.fitness for member in population}
    return list(map(BankEntry, scores, scores.values()))


def _new_bank(sample: FitnessSample, settings: EvolveSettings) -> Bank:
    if settings.bank == "diverse":
        return DiverseBank(sample, settings.patterns, settings.jobs)
    height, width = sample.feature_map.shape
    size = settings.patterns or (32 if height * width <= 100 else 64)
    if settings.row_generations is not None:
        return HallOfFame(sample, size, stages=height, stage_generations=settings.row_generations)
    return HallOfFame(sample, size, stages=1, stage_generations=10)
