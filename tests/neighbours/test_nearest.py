import tracemalloc

import numpy as np
import pytest

from pixrex.neighbours.nearest import Restriction, Space, nearest, nearest_among
from pixrex.neighbours.ranking import NOBODY, rows_of
from pixrex.neighbours.voting import Vote
from tests.selection.oracles import classify, squared_distances

RANDOM = np.random.default_rng(0)
TABLES = {
    "full of ties": RANDOM.integers(0, 3, (600, 5)).astype(np.uint8),
    "decimal ties": RANDOM.integers(0, 9, (300, 3)) / 10,
    "one column": RANDOM.integers(0, 50, (300, 1)),
    "unlike scales": RANDOM.normal(size=(300, 4)) * [1e7, 1, 1e-3, 1e-6],
    "far from zero": RANDOM.normal(size=(300, 4)) + 1e9,
    "clusters beyond float32": RANDOM.normal(size=(300, 4)) + 1e6 * RANDOM.integers(0, 2, (300, 1)),
    "few principal axes": RANDOM.normal(size=(1500, 6)) @ RANDOM.normal(size=(6, 48))
    + RANDOM.normal(size=(1500, 48)) / 4,
}


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("name", TABLES)
def test_neighbours_are_those_of_brute_force(name, count):
    values = TABLES[name]
    factors = np.sqrt(1 + np.arange(values.shape[1]) % 3)
    groups = np.arange(len(values)) // 3
    distances = squared_distances(values, values, factors)
    distances[groups[:, None] == groups] = np.inf
    expected = np.argsort(distances, axis=1, kind="stable")[:, :count]
    points = Space(values, factors).place(values).under(Restriction(groups, apart=True))
    assert np.array_equal(rows_of(nearest_among(points, count)), expected)
    assert np.array_equal(rows_of(nearest(points, points, count, jobs=2)), expected)


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_the_size_of_the_values_changes_nothing(size):
    values = TABLES["unlike scales"]
    found = []
    for table in values, values * size:
        points = Space(table, np.ones(4)).place(table)
        found.append(rows_of(nearest_among(points, 2)))
    assert np.array_equal(*found)


def test_a_query_far_outside_the_references_finds_a_neighbour():
    references = np.array([[0.0], [1.0], [2.0]])
    space = Space(references, np.ones(1))
    keys = nearest(space.place(np.array([[1e6], [-1e30]])), space.place(references), 1, jobs=1)
    assert rows_of(keys).tolist() == [[2], [0]]
    assert (keys < NOBODY).all()


@pytest.mark.parametrize("count", [2, 5])
def test_a_tied_vote_goes_to_the_first_class(count):
    values, labels = TABLES["decimal ties"], np.arange(300) % 4
    points = Space(values, np.ones(3)).place(values)
    expected = classify(squared_distances(values, values, 1), labels, count)
    assert np.array_equal(
        Vote.among(labels, count, False).winners(nearest_among(points, count)), expected
    )


def test_neighbours_that_do_not_exist_do_not_vote():
    values = np.array([[0.0], [1.0], [5.0]])
    space = Space(values, np.ones(1))
    keys = nearest_among(space.place(values).under(Restriction(np.array([0, 0, 1]), apart=True)), 3)
    vote = Vote.among(np.array([0, 0, 1]), keys.shape[1], weighted=False)
    assert vote.winners(keys).tolist() == [1, 1, 0]
    alone = nearest_among(space.place(values).under(Restriction(np.zeros(3, int), apart=True)), 1)
    assert vote.winners(alone).tolist() == [-1, -1, -1]


def test_memory_does_not_grow_with_the_square_of_the_rows():
    values = RANDOM.normal(size=(8000, 4))
    points = Space(values, np.ones(4)).place(values)
    nearest_among(points.take(slice(9)), 1)
    tracemalloc.start()
    nearest_among(points, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2 / 20
