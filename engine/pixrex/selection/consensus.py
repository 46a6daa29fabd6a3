"""From the bags' choices to one set of weights, sharpened as far as out-of-bag rows bear out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Floats
from pixrex.selection.bags import PARTS, Bags
from pixrex.selection.genes import Genes, Genome
from pixrex.selection.scoring.rows import LabelledRows
from pixrex.selection.scoring.tuning import TUNING_ROWS, HeldOut, Tuning, tune
from pixrex.settings.select import SelectSettings

Ballot = list[int]  # the genes that one bag chose, the most important first


class Sharpness(NamedTuple):
    """A gene's weight is a power of its votes. The least voted genes go, up to a share of all."""

    power: float
    trimmed: float  # of the weight; or of the votes, where the weights are flatter than they


PLAIN = Sharpness(1, 0.04)
_SHARPNESSES = [
    Sharpness(0, 0),  # every feature alike
    Sharpness(0, 0.06),  # a plain subset
    Sharpness(0.5, 0.02),
    PLAIN,
    Sharpness(2, 0.08),
    Sharpness(3, 0.12),
]
_TOLERATED_LOSS = 0.005
_WORTH_A_DOUBLING = 0.03  # of the features: the share of the loss that it must take off


class Verdict(NamedTuple):
    """The weights that did best out of bag, with the evidence."""

    genome: Genome
    tuning: Tuning
    held_out: list[HeldOut]


def tally(ballots: Sequence[Ballot], genes: Genes) -> tuple[Floats, Floats]:
    """For each gene, its votes, and the sum of the inverses of its places."""
    votes, placings = np.zeros((2, len(genes)))
    for ballot in ballots:
        votes[ballot] += 1
        placings[ballot] += 1 / np.arange(1, len(ballot) + 1)
    return votes, placings


def consensus(
    ballots: Sequence[Ballot], sharpness: Sharpness, genes: Genes, settings: SelectSettings
) -> Genome:
    """Weights within the limits on size. Of genes with equal votes, the higher placed stays."""
    votes, placings = tally(ballots, genes)
    ranked = np.lexsort((-placings, -votes))
    # Kept columns have a weight of 1, as if every bag had chosen them.
    most = len(ballots) if genes.kept_size else votes.max(initial=1)
    shares = votes[ranked] / most
    masses = shares ** max(1, sharpness.power)
    wanted = np.cumsum(masses[::-1])[::-1] >= sharpness.trimmed * masses.sum()
    wanted &= shares**sharpness.power >= settings.threshold
    chosen = genes.within_limits(ranked, int(wanted.sum()))
    codes = np.zeros(len(genes))
    codes[chosen] = (np.maximum(votes[chosen], 1) / most) ** sharpness.power * (genes.levels - 1)
    return genes.genome(np.ceil(codes))


def judge_out_of_bag(
    ballots: Sequence[Ballot],
    bags: Bags,
    rows: LabelledRows,
    genes: Genes,
    settings: SelectSettings,
) -> Verdict | None:
    """Try each sharpness. A row is classified under the consensus of the bags that lack it.

    There is no verdict until some bag has lacked a row.
    """
    scored = rows.scoring(TUNING_ROWS).scored
    juries = []
    for part in range(PARTS):
        asked = scored[bags.part_of_row[scored] == part]
        jury = [ballot for bag, ballot in enumerate(ballots) if not bags.parts(bag)[part]]
        if len(asked) and jury:
            juries.append((asked, jury))
    if not juries:
        return None

    def try_out(sharpness: Sharpness) -> Verdict:
        held_out = [
            HeldOut(asked, genes.weights(consensus(jury, sharpness, genes, settings)))
            for asked, jury in juries
        ]
        genome = consensus(ballots, sharpness, genes, settings)
        return Verdict(genome, tune(rows, held_out, settings), held_out)

    unselected, *verdicts = map(try_out, _SHARPNESSES)
    verdicts = [one for one in verdicts if _is_no_worse(one.tuning, unselected.tuning)]
    # Keeping everything is the last resort. Under a limit on size, it is a selection like the rest.
    if not verdicts or not genes.codes(unselected.genome).all():
        verdicts.append(unselected)
    penalty = settings.size_penalty
    if penalty is None:
        loss = 1 - max(one.tuning.score for one in verdicts)
        penalty = _WORTH_A_DOUBLING * loss
    return max(
        verdicts, key=lambda one: one.tuning.score - penalty * np.log2(genes.size(one.genome))
    )


def _is_no_worse(tuning: Tuning, unselected: Tuning) -> bool:
    """Whether the loss on the same rows is tolerable, even a standard error beyond its estimate."""
    gains = tuning.by_row - unselected.by_row
    return bool(gains.mean() - gains.std() / np.sqrt(len(gains)) >= -_TOLERATED_LOSS)
