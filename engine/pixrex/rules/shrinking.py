"""Boxes made as small as they can be without changing an answer."""

import numpy as np

from pixrex.rules.answers import BinaryImages
from pixrex.rules.rule import Box, Rule

_INWARD = (1, -1, 1, -1)  # for each edge of a box


def shrink(rule: Rule, images: BinaryImages) -> Rule:
    """Move edges inward, until moving any by one more pixel would change some image's answer."""
    (answers,) = images.answer([rule])
    edge = stuck = 0
    while stuck < len(_INWARD):
        edges = list(rule.box)
        edges[edge] += _INWARD[edge]
        smaller = rule._replace(box=Box(*edges))
        if smaller.box.lies_in(images.shape) and np.array_equal(
            images.answer([smaller])[0], answers
        ):
            rule, stuck = smaller, 0
        else:
            edge, stuck = (edge + 1) % len(_INWARD), stuck + 1
    return rule
