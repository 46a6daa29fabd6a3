"""The generation loop."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, count
from typing import Any, Generic

from deap import tools

from pixrex.arrays import Json
from pixrex.evolution.breeding import breed, migrate, most_survivors, share_fitness
from pixrex.evolution.generation import Generation, Member, Statistics
from pixrex.evolution.lineage import Birth, Entrant
from pixrex.evolution.own_ideas import OwnIdeas, PlainGenomes
from pixrex.evolution.problem import FitnessFunction, Genome, Individual, Landscape, Niches, Problem
from pixrex.evolution.randomness import RandomStream
from pixrex.evolution.stopping import StopRules
from pixrex.parallel import serial_blas
from pixrex.settings.common import RunSettings
from pixrex.settings.schedule import Change

SHOWN_MEMBERS = 512  # of a generation, over all its islands

# (objective, a batch of genomes for each island, context) -> the fitnesses of each batch
Evaluator = Callable[
    [FitnessFunction[Any], Sequence[Sequence[Any]], Any], Sequence[Sequence[float]]
]


def evaluate_here(
    objective: FitnessFunction[Genome], batches: Sequence[Sequence[Genome]], context: Any
) -> list[Sequence[float]]:
    """Score each island in this process. The objective spreads a batch over the cores."""
    return [objective(batch, context) for batch in batches]


class Evolution(Generic[Genome]):
    """A genetic search over one problem, advanced a generation at a time."""

    def __init__(
        self,
        problem: Problem[Genome],
        settings: RunSettings,
        evaluate: Evaluator = evaluate_here,
        plain: PlainGenomes[Genome] | None = None,
    ) -> None:
        """Given the `plain` form of its genomes, it takes the user's own functions."""
        self.problem = problem
        self.settings = settings  # as now in force
        self.islands: list[list[Individual[Genome]]] = []
        self.upcoming = 0
        self.evaluations = 0
        self._evaluate = evaluate
        self._own = OwnIdeas(problem, plain, settings) if plain else None
        self._stop_rules = StopRules(settings)
        self._random = RandomStream(settings.seed)
        self._landscape = Landscape.NEW

    @property
    def stop_reason(self) -> str | None:
        return self._stop_rules.reason(self.upcoming, self.problem.planned_generations)

    def advance(self) -> None:
        """Breed and score one generation."""
        with serial_blas():
            injected = self._apply_changes()
            offspring = self._initialize() if self._landscape is Landscape.NEW else self._breed()
            offspring[0] = [*injected, *offspring[0][len(injected) :]]
            self._score(offspring)
            self.islands = offspring
            self._register_births(self.upcoming)
            self._landscape = self.problem.observe(self.population, self.upcoming)
        self._stop_rules.note(self.problem.progress, self.upcoming)
        self.upcoming += 1

    def step(self) -> Generation:
        self.advance()
        return self._snapshot()

    @property
    def population(self) -> list[Individual[Genome]]:
        """The members of all islands."""
        return [member for island in self.islands for member in island]

    def reschedule(self, schedule: tuple[Change, ...]) -> None:
        self._stop_rules.reschedule(schedule)

    def state(self) -> Json:
        return {
            "upcoming": self.upcoming,
            "evaluations": self.evaluations,
            "landscape": self._landscape.name,
            "islands": [[self._encode(member) for member in island] for island in self.islands],
            "random": self._random.state(),
            "stopping": self._stop_rules.state(),
            "problem": self.problem.state(),
        }

    def restore(self, state: Json) -> None:
        self.upcoming = state["upcoming"]
        self.evaluations = state["evaluations"]
        self.settings = self._stop_rules.plan.at(self.upcoming - 1)
        self.islands = [list(map(self._decode, island)) for island in state["islands"]]
        self._register_births(self.upcoming - 1)  # format 1 has none
        self._landscape = Landscape[state["landscape"]]
        self._random.restore(state["random"])
        self._stop_rules.restore(state["stopping"])
        with serial_blas():
            self.problem.restore(state["problem"], self.settings)

    def _apply_changes(self) -> list[Individual[Genome]]:
        """Apply the changes that are due, and return the genomes that they inject."""
        injected: list[Genome] = []
        for change in self._stop_rules.plan.schedule:
            if change.generation == self.upcoming:
                self.settings = self.settings.after(change)
                injected += self.problem.apply(change, self.settings)
                # The loop's own settings, unlike the problem's, have no bearing on fitness.
                loops_own = change.name in RunSettings.model_fields
                if self._landscape is Landscape.SAME and not loops_own:
                    self._landscape = Landscape.CHANGED
        return [Individual(genome, origin="injected") for genome in injected]

    def _island_sizes(self) -> list[int]:
        size, extra = divmod(self.settings.population, self.settings.islands)
        return [size + (island < extra) for island in range(self.settings.islands)]

    def _initialize(self) -> list[list[Individual[Genome]]]:
        """Random genomes, but for the problem's founders, which are dealt out to the islands."""
        founders = self.problem.founders() if isinstance(self.problem, Niches) else []
        living = {member.genome: member for member in self.population}
        sizes, islands = self._island_sizes(), []
        for number, size in enumerate(sizes):
            kept = founders[number :: len(sizes)][: most_survivors(size)]
            island = [living.get(one, Individual(one)).descendant("elite") for one in kept]
            drawn = (self.problem.initialize(self._random) for _ in range(size - len(kept)))
            islands.append([*map(Individual, drawn), *island])
        return islands

    def _breed(self) -> list[list[Individual[Genome]]]:
        settings, variation = self.settings, self._own or self.problem
        islands = [list(island) for island in self.islands]
        if len(islands) > 1 and self.upcoming % settings.migration_interval == 0:
            migrate(islands, settings.migrants)
        shared = [
            share_fitness(island, self.problem, settings.similarity_penalty) for island in islands
        ]
        return [
            breed(island, shared_fitness, size, self.problem, variation, settings, self._random)
            for island, shared_fitness, size in zip(
                islands, shared, self._island_sizes(), strict=True
            )
        ]

    def _score(self, islands: list[list[Individual[Genome]]]) -> None:
        """Give every member its fitness, scoring each genome that is new just once."""
        known: dict[Genome, float] = {}
        if self._landscape is Landscape.SAME:
            known = {member.genome: member.fitness for member in self.population}
        batches = []
        for island in islands:
            fresh = {member.genome: math.nan for member in island if member.genome not in known}
            known |= fresh
            if fresh:
                batches.append(list(fresh))
        scores = self._evaluate(self.problem.objective, batches, self.problem.context)
        for batch, fitnesses in zip(batches, scores, strict=True):
            final = self._own.rescore(batch, fitnesses) if self._own else fitnesses
            known.update(zip(batch, map(float, final), strict=True))
            self.evaluations += len(batch)
        for member in chain.from_iterable(islands):
            member.fitness = known[member.genome]

    def _register_births(self, generation: int) -> None:
        for place, member in enumerate(self.population):
            member.birth = member.birth or Birth(generation, place)
            member.founder = member.founder or member.birth

    def _snapshot(self) -> Generation:
        shown = SHOWN_MEMBERS // len(self.islands)
        entrants: defaultdict[Entrant, int] = defaultdict(count().__next__)  # numbered as met

        def encode(member: Individual[Genome]) -> Member:
            places = [list(map(entrants.__getitem__, each)) for each in member.tournaments]
            return self._encode(member, places)

        islands = tuple(tuple(map(encode, tools.selBest(each, shown))) for each in self.islands)
        return Generation(
            number=self.upcoming - 1,
            planned=self._stop_rules.last_generation(
                self.upcoming, self.problem.planned_generations
            ),
            evaluations=self.evaluations,
            statistics=_summarize(self.population),
            island_statistics=tuple(map(_summarize, self.islands)),
            islands=islands,
            details=self.problem.details(),
            entrants=tuple(entrants),
        )

    def _encode(
        self, member: Individual[Genome], tournaments: Sequence[Sequence[int]] = ()
    ) -> Member:
        fitness = member.fitness if math.isfinite(member.fitness) else None
        genome, *parents = map(self.problem.encode, (member.genome, *member.parents))
        lineage = member.segments, member.edits, member.birth, member.founder
        crossed = None if member.crossed is None else self.problem.encode(member.crossed)
        return Member(genome, fitness, member.origin, parents, *lineage, crossed, tournaments)

    def _decode(self, stored: Sequence[Any]) -> Individual[Genome]:
        """With as much of its lineage as later generations need."""
        member = Member.read(stored)
        fitness = -math.inf if member.fitness is None else member.fitness
        genome = self.problem.decode(member.genome)
        return Individual(genome, fitness, birth=member.birth, founder=member.founder)


def _summarize(members: Sequence[Individual[Genome]]) -> Statistics:
    usable = [member.fitness for member in members if math.isfinite(member.fitness)]
    diversity = len({member.genome for member in members}) / len(members)
    if not usable:
        return Statistics(None, None, diversity)
    return Statistics(max(usable), statistics.median(usable), diversity)
