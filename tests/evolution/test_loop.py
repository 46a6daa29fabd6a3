import json
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from deap import algorithms, base, tools

from pixrex.evolution.breeding import share_fitness
from pixrex.evolution.generation import generations, run_to_end
from pixrex.evolution.lineage import Birth, Edit, splice
from pixrex.evolution.loop import Evolution
from pixrex.evolution.mating import MatingPool
from pixrex.evolution.problem import Individual, Landscape
from pixrex.evolution.randomness import RandomStream
from pixrex.settings.common import RunSettings

BITS = 24


class OneMax:
    """As many ones as possible."""

    context = None
    planned_generations = 12
    progress = 0.0

    def objective(self, genomes, context):
        return [sum(genome) for genome in genomes]

    def initialize(self, random):
        return tuple(random.randint(0, 1) for _ in range(BITS))

    def cross(self, mother, father, random):
        spliced = splice(random.bound(tools.cxTwoPoint), mother, father)
        return [(tuple(genes), segments) for genes, segments in spliced]

    def mutate(self, genome, random):
        (mutant,) = random.bound(tools.mutFlipBit)(list(genome), 0.05)
        places = np.flatnonzero(np.not_equal(genome, mutant)).tolist()
        return tuple(mutant), (Edit("flipped", tuple(places)),)

    def behaviours(self, genomes):
        return np.array(genomes, float)

    def observe(self, population, generation):
        self.progress = max(self.progress, *(member.fitness for member in population))
        return Landscape.SAME

    def apply(self, change, settings):
        return []

    def details(self):
        return {}

    encode = staticmethod(list)
    decode = staticmethod(tuple)

    def state(self):
        return {"progress": self.progress}

    def restore(self, state, settings):
        self.progress = state["progress"]


def evolution(**settings):
    return Evolution(OneMax(), RunSettings.checked({"population": 30} | settings))


def test_without_elite_it_is_deaps_simple_algorithm():
    class Fitness(base.Fitness):
        weights = (1.0,)

    class Bits(list):
        def __init__(self, bits):
            super().__init__(bits)
            self.fitness = Fitness()

    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda bits: (sum(bits),))
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.05)
    toolbox.register("select", tools.selTournament, tournsize=3)
    random.seed(7)
    start = [Bits(OneMax().initialize(random)) for _ in range(30)]
    expected, _ = algorithms.eaSimple(start, toolbox, 0.5, 0.8, 12, verbose=False)

    search = evolution(seed=7, elite=0, crossover_attempts=1)
    assert [generation.number for generation in generations(search)] == list(range(13))
    assert [list(member.genome) for member in search.population] == expected


def test_a_search_that_nobody_watches_ends_the_same_and_takes_no_snapshot():
    watched, unwatched = evolution(seed=3), evolution(seed=3)
    list(generations(watched))
    unwatched.problem.details = lambda: pytest.fail("a snapshot was taken")
    run_to_end(unwatched)
    assert unwatched.state() == watched.state()


def test_searches_share_no_randomness_with_the_caller_or_each_other():
    random.seed(1)
    before = random.getstate()
    alone = list(generations(evolution()))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda _: list(generations(evolution())), range(4)))
    assert together == [alone] * 4
    assert random.getstate() == before


def test_another_threads_draws_in_mid_generation_change_nothing():
    class Disturbed(OneMax):
        def mutate(self, genome, stream):
            pool.submit(random.random).result()
            return super().mutate(genome, stream)

    with ThreadPoolExecutor(1) as pool:
        disturbed = list(generations(Evolution(Disturbed(), RunSettings(population=30))))
    assert disturbed == list(generations(evolution()))


def test_a_checkpoint_at_any_generation_continues_alike():
    settings = {"islands": 3, "similarity_penalty": 0.5, "schedule": ["4:population=18"]}
    unbroken = list(generations(evolution(**settings)))
    search = evolution(**settings)
    for expected in unbroken:
        assert search.step() == expected
        state = json.loads(json.dumps(search.state()))
        search = evolution(**settings)
        search.restore(state)
    assert [sum(map(len, unbroken[number].islands)) for number in (3, 4)] == [30, 18]


def test_the_elite_keeps_the_best_from_falling():
    best = [each.statistics.best for each in generations(evolution(elite=1, mutation_rate=1))]
    assert best == sorted(best)
    assert best[-1] > best[0]


@pytest.mark.parametrize(("migrants", "mixed"), [(0, False), (2, True)])
def test_islands_mix_only_by_migration(migrants, mixed):
    search = evolution(islands=2, migrants=migrants, crossover_rate=0, mutation_rate=0)
    *_, last = generations(search)
    first, second = ({tuple(member.genome) for member in island} for island in last.islands)
    assert bool(first & second) == mixed


def test_a_child_can_be_rebuilt_from_its_lineage():
    first, second = generations(evolution(generations=1))
    earlier = [member.genome for member in first.islands[0]]
    for member in second.islands[0]:
        assert len(member.parents) == (2 if "crossover" in member.origin else 1)
        assert all(parent in earlier for parent in member.parents)
        genes = [bit for side, a, b in member.segments for bit in member.parents[side][a:b]]
        genes = np.array(genes or member.parents[0])
        for edit in member.edits:
            genes[list(edit.places)] ^= 1
        assert genes.tolist() == member.genome
    assert {"crossover", "mutation"} <= {member.origin for member in second.islands[0]}


def test_each_parent_won_its_tournament_among_the_last_generation():
    search = evolution(islands=2, similarity_penalty=0.5, migration_interval=2)
    for earlier, later in pairwise(generations(search)):
        born = {member.birth: member for member in earlier.members}
        for member in later.members:
            assert len(member.tournaments) == (member.origin != "elite") * len(member.parents)
            for parent, places in zip(member.parents, member.tournaments, strict=False):
                entrants = [later.entrants[place] for place in places]
                assert (len(entrants), born[entrants[0].birth].genome) == (3, parent)
                assert all(born[each.birth].fitness == each.fitness for each in entrants)
                scores = [each.fitness - each.handicap for each in entrants]
                assert scores[0] == pytest.approx(max(scores))
            first = later.entrants[member.tournaments[0][0]] if member.tournaments else member
            assert member.founder == born[first.birth].founder
            assert (member.birth in born) == (member.origin in ("copy", "elite"))


def test_crossover_seldom_returns_a_parent():
    def share_unchanged(**settings):
        bred = generations(evolution(generations=6, **settings))
        members = [member for generation in bred for member in generation.members]
        crossed = [each for each in members if each.origin == "crossover" and not each.edits]
        return np.mean([each.genome in each.parents for each in crossed])

    assert share_unchanged(crossover_attempts=1) > 0.1 and share_unchanged() < 0.02


def test_deap_itself_is_left_as_it_was():
    list(generations(evolution()))
    for operator in tools.cxTwoPoint, tools.mutFlipBit, tools.selTournament:
        assert operator.__globals__["random"] is random


def test_stop_rules():
    frozen = evolution(stagnation=3, crossover_rate=0, mutation_rate=0)
    assert (len(list(generations(frozen))), frozen.stop_reason) == (4, "stagnation")
    ended = evolution(schedule=["5:finish=enough"])
    assert (len(list(generations(ended))), ended.stop_reason) == (5, "enough")
    assert len(list(generations(evolution(generations=10**6), time_limit=0.01))) < 10**6


@pytest.mark.parametrize(
    "shared_fitness", [[0.0, 0.0, 0.0], [-3.0, -1.0, -np.inf], [1.0, 3.0, 0.0]]
)
def test_roulette_takes_any_fitness(shared_fitness):
    island = [Individual(at, value, birth=Birth(0, at)) for at, value in enumerate(shared_fitness)]
    pool = MatingPool(island, shared_fitness, RunSettings(parents="roulette"), RandomStream(0))
    drawn = np.bincount([parent.genome for parent in pool.draw(300)], minlength=3)
    assert drawn.sum() == 300
    assert drawn.min() > 70 if not any(shared_fitness) else drawn[1] > 2 * drawn[0] >= drawn[2] == 0


def test_the_similarity_penalty_spares_the_fittest_and_the_unlike():
    island = [Individual((1, 1, 0), 3), Individual((1, 1, 0), 3), Individual((0, 0, 1), 1)]
    assert share_fitness(island, OneMax(), 0.5) == pytest.approx([3, 2, 1])
