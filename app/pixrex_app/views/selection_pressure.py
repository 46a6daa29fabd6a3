"""What selection did: how many children each member of a generation had."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from pixrex.arrays import Floats
from pixrex.evolution.generation import Member

_BRED = ("copy", "mutation", "crossover")  # the origins of those whose parents were selected


def children_by_rank(parents: Sequence[Member], offspring: Sequence[Member]) -> Floats:
    """[parent], fittest first. A child of two counts half for each, and equal genomes share."""
    children: dict[str, float] = {}
    for child in offspring:
        for genome in map(str, child.parents if child.origin in _BRED else ()):
            children[genome] = children.get(genome, 0) + 1 / len(child.parents)
    ranked = sorted(parents, key=lambda one: np.inf if one.fitness is None else -one.fitness)
    genomes = [str(member.genome) for member in ranked]
    copies = Counter(genomes)
    return np.array([children.get(genome, 0) / copies[genome] for genome in genomes])
