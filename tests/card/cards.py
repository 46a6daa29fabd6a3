"""Scorecards made at random, with no search."""

import random

import numpy as np

from pixrex.data.normalizer import ImageNormalizer
from pixrex.data.schema import InputSchema
from pixrex.models.model import Model
from pixrex.models.scorecard import RuleFeatures, Scorecard
from pixrex.rules.answers import answer
from pixrex.rules.runs import read_runs
from tests.rules.oracles import random_rule, random_runs


def telling_rules(prepared, count, rng):
    """Random rules that answer yes for some of the images, and no for others."""
    shape = prepared.shape[1:]
    rules = [random_rule(rng, shape, str(read_runs(random_runs(rng)))) for _ in range(12 * count)]
    shares = answer(rules, prepared).mean(axis=1)
    return [rule for rule, share in zip(rules, shares, strict=True) if 0.1 < share < 0.9][:count]


def random_card(preparation, images, labels, count=20, seed=0, **normalizing):
    """A model of these images, whose rules and points are random."""
    prepared, points = preparation(images), np.random.default_rng(seed)
    rules = telling_rules(prepared, count, random.Random(seed))
    table = points.integers(-7, 8, (1 + len(rules), len(labels)))
    targets = np.arange(len(images)) % len(labels)
    is_whole = bool((images == images.round()).all())
    normalizer = ImageNormalizer(
        low=images.min(), high=images.max(), whole=is_whole, scope="other sizes", **normalizing
    )
    columns = tuple(map(str, range(images[0].size)))
    return Model(
        InputSchema(columns=columns, shape=preparation.shape, normalizer=normalizer),
        np.array(labels),
        RuleFeatures.fit(preparation, rules, prepared, targets),
        Scorecard(table[0], table[1:], 0.5),
        np.full(len(rules), 0.5),
    )
