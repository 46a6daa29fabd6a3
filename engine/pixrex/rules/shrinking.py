"""Rules made as plain as they can be without changing an answer."""

from collections.abc import Iterator

import numpy as np

from pixrex.rules.answers import BinaryImages
from pixrex.rules.rule import Box, Rule
from pixrex.rules.runs import Runs, read_runs

_INWARD = (1, -1, 1, -1)  # for each edge of a box


def shrink(rule: Rule, images: BinaryImages) -> Rule:
    """Simplify the regex and draw in the box, until any further step would change an answer."""
    (answers,) = images.answer([rule])
    while steps := [*_plainer(rule), *_smaller(rule, images.shape)]:
        same = np.flatnonzero((images.answer(steps) == answers).all(axis=1))
        if not len(same):
            break
        rule = steps[same[0]]
    return rule


def _plainer(rule: Rule) -> Iterator[Rule]:
    """The rule without one of its runs, anchors or upper limits."""
    regex = read_runs(rule.regex)
    from_start, runs, to_end = regex
    forms = [Runs(False, runs, to_end), Runs(from_start, runs, False)]
    for index, run in enumerate(runs):
        before, after = runs[:index], runs[index + 1 :]
        forms.append(Runs(from_start, before + after, to_end))
        forms.append(Runs(from_start, (*before, run._replace(most=None), *after), to_end))
    for form in dict.fromkeys(map(Runs.tidied, forms)):
        if form != regex and form.shortest and len(str(form)) <= len(rule.regex):
            yield rule._replace(regex=str(form))


def _smaller(rule: Rule, shape: tuple[int, int]) -> Iterator[Rule]:
    """The rule with one edge of its box a pixel further in."""
    for edge, step in enumerate(_INWARD):
        edges = list(rule.box)
        edges[edge] += step
        if (box := Box(*edges)).lies_in(shape):
            yield rule._replace(box=box)
