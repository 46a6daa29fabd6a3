"""From one island's population to its offspring: choose parents, cross, mutate."""

import math
import operator
from collections.abc import Sequence

import numpy as np
from deap import tools

from pixrex.evolution.lineage import Segment, Segments
from pixrex.evolution.mating import MatingPool
from pixrex.evolution.problem import Genome, Individual, Niches, Problem, Variation
from pixrex.evolution.randomness import RandomStream
from pixrex.settings.common import RunSettings


def breed(
    island: Sequence[Individual[Genome]],
    shared_fitness: Sequence[float],
    size: int,
    problem: Problem[Genome],
    variation: Variation[Genome],
    settings: RunSettings,
    random: RandomStream,
) -> list[Individual[Genome]]:
    """The island's next generation, unscored.

    With one attempt at each crossover, the random draws follow DEAP's `eaSimple` exactly.
    """
    handicaps = _niche_handicaps(island, problem)
    ranked = sorted(range(len(island)), key=lambda at: (handicaps[at], -island[at].fitness))
    room = most_survivors(size) if isinstance(problem, Niches) else size - 1
    elite = [island[place] for place in ranked[: min(settings.elite, room)]]
    pool = MatingPool(island, list(map(operator.sub, shared_fitness, handicaps)), settings, random)
    offspring = pool.draw(size - len(elite))
    crossover_rate = 0 if "crossover_rate" in settings.needs() else settings.crossover_rate
    for second in range(1, len(offspring), 2):
        if random.random() < crossover_rate:
            pair = slice(second - 1, second + 1)
            offspring[pair] = _cross(offspring[pair], pool, variation, settings, random)
    for child in offspring:
        if random.random() < settings.mutation_rate:
            child.crossed = child.genome if child.origin == "crossover" else None
            child.genome, child.edits = variation.mutate(child.genome, random)
            child.origin = "mutation" if child.origin == "copy" else child.origin
            child.birth = None
    return offspring + [member.descendant("elite") for member in elite]


def most_survivors(size: int) -> int:
    """Niches call for a large elite, but a small island must still have room for offspring."""
    return max(1, size // 3)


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
        return [member.descendant("migrant") for member in tools.selBest(island, size)]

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


def _cross(
    pair: Sequence[Individual[Genome]],
    pool: MatingPool[Genome],
    variation: Variation[Genome],
    settings: RunSettings,
    random: RandomStream,
) -> list[Individual[Genome]]:
    """A child for each parent. One that only repeats a parent is bred again, with another mate."""
    mother, father = pair
    daughter, (genome, segments) = variation.cross(mother.genome, father.genome, random)
    son = genome, tuple(Segment(1 - side, start, stop) for side, start, stop in segments)
    children = [_child(mother, father, *daughter), _child(father, mother, *son)]
    for side, parent in enumerate(pair):
        for _attempt in range(settings.crossover_attempts - 1):
            if children[side].genome not in children[side].parents:
                break
            (mate,) = pool.draw(1)
            again, _ = variation.cross(parent.genome, mate.genome, random)
            children[side] = _child(parent, mate, *again)
    return children


def _child(
    parent: Individual[Genome], mate: Individual[Genome], genome: Genome, segments: Segments
) -> Individual[Genome]:
    return Individual(
        genome,
        origin="crossover",
        parents=(parent.genome, mate.genome),
        segments=segments,
        founder=parent.founder,
        tournaments=parent.tournaments + mate.tournaments,
    )
