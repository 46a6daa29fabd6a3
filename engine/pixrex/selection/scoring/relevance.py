"""What each column says of the class on its own, by analysis of variance."""

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.selection.genes import Genes
from pixrex.selection.scoring.rows import LabelledRows, count_observations

_FEW_ROWS = 20  # in the median class
_FALSE_DISCOVERY_RATE = 0.05


class Relevance:
    """The share of each column's variance that lies between the classes."""

    def __init__(self, rows: LabelledRows, genes: Genes) -> None:
        self._rows = rows
        self._genes = genes
        self._by_column = _shares_between_classes(rows)
        self.by_gene: Floats = genes.gather(self._by_column)

    @property
    def ranked(self) -> Integers:
        """The genes, from the most relevant for its width."""
        return np.argsort(-self.by_gene / self._genes.widths, kind="stable")

    def safe_genes(self) -> Integers:
        """The genes that few rows cannot show to be dispensable, ranked; of many rows, none.

        On few rows, some small subset classifies as well as all the relevant columns by luck alone.
        The F-test of one column at a time has far fewer chances to be lucky.
        """
        counts = np.bincount(self._rows.targets)
        freedom = count_observations(self._rows.targets, self._rows.folds) - len(counts)
        free = self._genes.of_column < len(self._genes)
        if np.median(counts) >= _FEW_ROWS or not freedom or not free.any():
            return self.ranked[:0]
        from scipy import stats  # Slow to import.

        chances = stats.beta.sf(self._by_column[free], (len(counts) - 1) / 2, freedom / 2)
        significant = stats.false_discovery_control(chances) <= _FALSE_DISCOVERY_RATE
        return self.ranked[np.isin(self.ranked, self._genes.of_column[free][significant])]


def _shares_between_classes(rows: LabelledRows) -> Floats:
    # Within [-1, 1], no square overflows.
    reach = np.abs([rows.values.min(axis=0), rows.values.max(axis=0)], dtype=np.float64).max(axis=0)
    parts = (rows.values[members] / np.where(reach > 0, reach, 1) for members in rows.classes)
    means, variances = np.stack([(part.mean(axis=0), part.var(axis=0)) for part in parts], axis=1)
    shares = np.bincount(rows.targets) / len(rows)
    within = shares @ variances
    between = shares @ np.square(means - shares @ means)
    return np.asarray(between / np.maximum(between + within, np.finfo(float).tiny))
