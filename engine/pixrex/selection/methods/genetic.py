"""Masks and weights as a problem for the generation loop."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pixrex.arrays import Floats, Json
from pixrex.evolution.lineage import Edits
from pixrex.evolution.problem import Individual, Landscape
from pixrex.evolution.randomness import RandomStream
from pixrex.selection.archive import Archive
from pixrex.selection.genes import Genome
from pixrex.selection.methods.operators import Children, GuidedOperators, SimpleOperators
from pixrex.selection.scoring.neighbour_cache import Bag, CachedScorer, NeighbourCache
from pixrex.selection.scoring.objective import Objective
from pixrex.settings.common import RunSettings
from pixrex.settings.schedule import Change
from pixrex.settings.select import SelectSettings

_DRIFT = 0.5  # past this, the cache is rebuilt whether or not that is due


def planned_generations(genes: int) -> int:
    """How long the GA, or random search beside it, runs if the settings do not say."""
    return 50 if genes <= 256 else 100


class SelectionProblem:
    """The genetic search for column weights."""

    def __init__(self, objective: Objective, settings: SelectSettings) -> None:
        self.objective = objective
        self.archive = Archive(objective)
        self.planned_generations = planned_generations(len(objective.genes))
        self.leader: Genome | None = None  # the fittest of the latest generation
        self.selections = np.zeros(len(objective.genes))  # each gene's share, summed over the run
        self._genes = objective.genes
        self._settings = settings
        self._shares: Floats = np.zeros(len(objective.genes))
        self._cache: NeighbourCache | None = None
        self._operators = SimpleOperators(self._genes, settings)
        if settings.operators == "guided":
            self._operators = GuidedOperators(self._genes, settings)
        # A generation's snapshot names most genomes several times, as members and as parents.
        self._encode = lru_cache(maxsize=1024)(self._genes.encode)

    @property
    def context(self) -> NeighbourCache | None:
        return self._cache

    @property
    def progress(self) -> float | None:
        return self.archive.best.fitness

    def initialize(self, random: RandomStream) -> Genome:
        if self._cache is None and self.objective.cached_scorer:
            everything = self._genes.subset(range(len(self._genes)))
            self._cache, measure = self.objective.cached_scorer.build_cache(
                everything, self._searched()
            )
            if self._genes.allows(self._genes.size(everything)):
                self.archive.add(everything, measure)
            self._guide(everything)
        return self._operators.initialize(random)

    def cross(self, mother: Genome, father: Genome, random: RandomStream) -> Children:
        return self._operators.cross(mother, father, random)

    def mutate(self, genome: Genome, random: RandomStream) -> tuple[Genome, Edits]:
        mutant = self._operators.mutate(genome, random)
        return mutant, self._operators.edits(genome, mutant)

    def behaviours(self, genomes: Sequence[Genome]) -> Floats:
        return self._genes.gene_weights(genomes)[:, :-1]

    def observe(self, population: Sequence[Individual[Genome]], generation: int) -> Landscape:
        self._shares = self._genes.shares([member.genome for member in population])
        self.selections += self._shares
        previous, self.leader = self.leader, max(population, key=lambda one: one.fitness).genome
        if not (cached_scorer := self.objective.cached_scorer):
            self.archive.note({member.genome: member.fitness for member in population})
            return Landscape.SAME
        refreshed = self._refresh(cached_scorer, self.leader, generation)
        if refreshed or self.leader != previous:
            self._guide(self.leader)
        return Landscape.CHANGED if refreshed else Landscape.SAME

    def apply(self, change: Change, settings: RunSettings) -> Sequence[Genome]:
        self._adopt(settings)
        return ()

    def details(self) -> Json:
        return self.archive.details(self._shares)

    def encode(self, genome: Genome) -> str:
        return self._encode(genome)

    def decode(self, encoded: str) -> Genome:
        return self._genes.decode(encoded)

    def state(self) -> Json:
        reference = self._cache.reference if self._cache else None
        return {
            "archive": self.archive.state(),
            "selections": self.selections.tolist(),
            "leader": None if self.leader is None else self.encode(self.leader),
            "reference": None if reference is None else self.encode(reference),
        }

    def restore(self, state: Json, settings: RunSettings) -> None:
        self._adopt(settings)
        self.archive.restore(state["archive"])
        self.selections = np.array(state["selections"], float)
        self.leader = None if state["leader"] is None else self.decode(state["leader"])
        if state["reference"] and self.objective.cached_scorer:
            reference = self.decode(state["reference"])
            self._cache, _ = self.objective.cached_scorer.build_cache(reference, self._searched())
            self._guide(self.leader or reference)

    def _adopt(self, settings: RunSettings) -> None:
        assert isinstance(settings, SelectSettings)
        self._settings = settings
        self._operators.gene_rate = settings.gene_rate

    def _searched(self) -> Bag | None:
        """The rows that the cache is to cover, if not all."""
        return None

    def _is_due(self, generation: int) -> bool:
        interval = 10 if self.objective.is_costly else 5
        # Progress shows only at a refresh, which must therefore come before stagnation does.
        return generation % min(interval, self._settings.stagnation or interval) == 0

    def _refresh(self, cached_scorer: CachedScorer, leader: Genome, generation: int) -> bool:
        """Rebuild the cache under the leader, if that is due, and so measure it exactly."""
        assert self._cache
        due = self._is_due(generation) or cached_scorer.drift(self._cache, leader) > _DRIFT
        # Under a limit on size, the first cache's genome is no result.
        if (self.archive and not due) or leader == self._cache.reference:
            return False
        self._cache, measure = cached_scorer.build_cache(leader, self._searched())
        self.archive.add(leader, measure)
        return True

    def _guide(self, genome: Genome) -> None:
        cached_scorer = self.objective.cached_scorer
        assert cached_scorer and self._cache
        if isinstance(self._operators, GuidedOperators) and len(self._genes):
            self._operators.guide(cached_scorer.importance(genome, self._cache))
