"""Bags: halves of the training rows, made of whole parts so that each part misses half of them."""

import numpy as np

from pixrex.arrays import Bools, Integers
from pixrex.selection.scoring.neighbour_cache import Bag
from pixrex.selection.scoring.rows import LabelledRows

PARTS = 8
_FEW_ROWS = 50  # no class is thinned below this


class Bags:
    """An endless row of bags, in pairs of opposite halves.

    Before them comes one of all the rows, so that a search that is cut short has seen them all.
    """

    def __init__(self, rows: LabelledRows, seed: int) -> None:
        self._rows, self._seed = rows, seed
        self.part_of_row = _deal(rows, seed)

    def parts(self, bag: int) -> Bools:
        """Which parts a bag is drawn from."""
        order = np.random.default_rng([self._seed, (bag + 1) // 2]).permutation(PARTS)
        return np.asarray((order % 2 == bag % 2) | (bag == 0))

    def __getitem__(self, bag: int) -> Bag:
        """A bag's rows. A class that would have fewer than two there is taken whole."""
        targets, inside = self._rows.targets, self.parts(bag)[self.part_of_row]
        inside |= (np.bincount(targets, inside) < 2)[targets]
        rows, seed = np.flatnonzero(inside), self._seed + bag
        if self._rows.balanced:
            # Else a row's few nearest of a class that dwarfs the others would not stand for it.
            *others, largest = np.sort(np.bincount(targets[rows])).tolist()
            most = max(2 * others[-1], _FEW_ROWS)
            return Bag(self._rows.sample(rows, sum(others) + min(largest, most), seed), seed)
        return Bag(rows, seed)


def _deal(rows: LabelledRows, seed: int) -> Integers:
    """Deal the folds to the parts, class by class; or the rows, if folds are too few for that."""
    folds = rows.folds if len(np.unique(rows.folds)) >= PARTS else np.arange(len(rows))
    _, firsts, fold_of_row = np.unique(folds, return_index=True, return_inverse=True)
    shuffled = np.random.default_rng(seed).permutation(len(firsts))
    return np.asarray(np.argsort(np.lexsort((shuffled, rows.targets[firsts])))[fold_of_row] % PARTS)
