"""What a card means, in plain Python and `re`."""

import re

import numpy as np

from pixrex.rules.rule import STEPS, Box, Rule
from tests.matching.regexes import as_text, oracle_lines


def re_answer(rule, image):
    top, bottom, left, right = rule.box
    ink = np.asarray(image)[top : bottom + 1, left : right + 1] > rule.threshold
    lines = (as_text([ink[place] for place in line]) for line in oracle_lines(ink, rule.scan))
    return any(re.search(rule.regex, line) for line in lines)


def random_runs(rng):
    """A regex that is a row of runs."""
    counts = ["", "", "?", "*", "+", "{2}", "{3}", "{0}", "{0,2}", "{1,3}", "{2,}", "+?"]
    runs = "".join(rng.choice("0011.") + rng.choice(counts) for _ in range(rng.randint(1, 4)))
    return rng.choice(["", "", "^"]) + runs + rng.choice(["", "", "$"])


def random_rule(rng, shape, regex):
    rows, columns = (sorted(rng.choices(range(side), k=2)) for side in shape)
    return Rule(regex, rng.choice(list(STEPS)), Box(*rows, *columns), rng.choice([40, 127, 200]))
