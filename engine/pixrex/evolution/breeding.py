"""From one island's population to its offspring: choose parents, cross, mutate."""

import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from deap import tools

from pixrex.evolution.problem import Genome, Individual, Niches, Problem
from pixrex.evolution.randomness import RandomStream
from pixrex.settings.common import RunSettings


class _Entrant(NamedTuple):
    """A place in the population, as DEAP's selection operators want to see it."""

    place: int
    fitness: Any


class _Width(NamedTuple):
    """A share of the roulette wheel, in the shape of DEAP's Fitness."""

    values: tuple[float]


def breed(
    island: Sequence[Individual[Genome]],
    shared_fitness: Sequence[float],
    size: int,
    problem: Problem[Genome],
    settings: RunSettings,
    random: RandomStream,
) -> list[Individual[Genome]]:
    """The island's next generation, unscored. Random draws follow DEAP's `eaSimple` exactly."""
    handicaps = _niche_handicaps(island, problem)
    ranked = sorted(range(len(island)), key=lambda at: (handicaps[at], -island[at].fitness))
    room = most_survivors(size) if isinstance(problem, Niches) else size - 1
    elite = [island[place] for place in ranked[: min(settings.elite, room)]]
    shared_fitness = list(map(operator.sub, shared_fitness, handicaps))
    chosen = choose_parents(shared_fitness, size - len(elite), settings, random)
    offspring = [_descendant(island[index], "copy") for index in chosen]
    for second in range(1, len(offspring), 2):
        if random.random() < settings.crossover_rate:
            parents = offspring[second - 1].genome, offspring[second].genome
            offspring[second - 1 : second + 1] = [
                Individual(child, origin="crossover", parents=parents, segments=segments)
                for child, segments in problem.cross(*parents, random)
            ]
    for child in offspring:
        if random.random() < settings.mutation_rate:
            child.genome, child.edits = problem.mutate(child.genome, random)
            child.origin = "mutation" if child.origin == "copy" else child.origin
    return offspring + [_descendant(member, "elite") for member in elite]


def most_survivors(size: int) -> int:
    """Niches call for a large elite, but a small island must still have room for offspring."""
    return max(1, size // 3)


def choose_parents(
    shared_fitness: Sequence[float], count: int, settings: RunSettings, random: RandomStream
) -> list[int]:
    """Draw indexes, favouring those of high shared fitness."""
    if settings.parents == "tournament":
        entrants = [_Entrant(place, value) for place, value in enumerate(shared_fitness)]
        chosen = random.bound(tools.selTournament)(entrants, count, settings.tournament)
    else:
        chosen = random.bound(tools.selRoulette)(_roulette_slots(shared_fitness), count)
    return [winner.place for winner in chosen]


def share_fitness(
    island: Sequence[Individual[Genome]], problem: Problem[Genome], similarity_penalty: float
) -> list[float]:
    """Fitness, less a handicap for behaving like a fitter genome."""
    fitness = np.array([member.fitness for member in island], float)
    usable = np.flatnonzero(np.isfinite(fitness))
    if similarity_penalty and len(usable) > 1:
        ranked = usable[np.argsort(-fitness[usable], kind="stable")]
        vectors = problem.behaviours([island[index].genome for index in ranked])
        vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        likeness = [(vectors[:rank] @ vectors[rank]).max(initial=0) for rank in range(len(ranked))]
        fitness[ranked] -= similarity_penalty * np.ptp(fitness[ranked]) * np.square(likeness)
    return list(fitness.tolist())


def migrate(islands: list[list[Individual[Genome]]], count: int) -> None:
    """Around the ring, copies of each island's best replace the next island's worst."""
    count = min(count, *(len(island) - 1 for island in islands))

    def emigrants(island: list[Individual[Genome]], size: int) -> list[Individual[Genome]]:
        return [_descendant(member, "migrant") for member in tools.selBest(island, size)]

    tools.migRing(islands, count, emigrants, replacement=tools.selWorst)


def _niche_handicaps(island: Sequence[Individual[Genome]], problem: Problem[Genome]) -> list[float]:
    """Nothing for the best of each niche, and for the others the whole range of fitness."""
    handicaps = [0.0] * len(island)
    if isinstance(problem, Niches):
        usable = [member.fitness for member in island if math.isfinite(member.fitness)]
        whole_range, taken = max(usable, default=0) - min(usable, default=0), set()
        for place in sorted(range(len(island)), key=lambda at: -island[at].fitness):
            niche = problem.niche(island[place].genome)
            handicaps[place] = whole_range * (niche in taken)
            taken.add(niche)
    return handicaps


def _descendant(parent: Individual[Genome], origin: str) -> Individual[Genome]:
    return Individual(parent.genome, parent.fitness, origin, (parent.genome,))


def _roulette_slots(shared_fitness: Sequence[float]) -> list[_Entrant]:
    """DEAP's wheel needs widths that are not negative and not all zero."""
    floor = min([0.0, *filter(math.isfinite, shared_fitness)])
    widths = [max(value - floor, 0.0) for value in shared_fitness]
    if not any(widths):
        widths = [1.0] * len(widths)
    return [_Entrant(place, _Width((width,))) for place, width in enumerate(widths)]
