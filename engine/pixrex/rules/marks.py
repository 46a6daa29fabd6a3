"""Where a rule looks and what it finds, for drawing."""

import numpy as np

from pixrex.arrays import Array, Bools, Integers
from pixrex.matching.scans import Pattern
from pixrex.matching.spans import Matches
from pixrex.rules.rule import Box, Rule


def box_pixels(box: Box) -> tuple[slice, slice]:
    """The box, as an index into an image."""
    return slice(box.top, box.bottom + 1), slice(box.left, box.right + 1)


def outline(box: Box, shape: tuple[int, ...]) -> Bools:
    """[row, column]: the outermost pixels of the box."""
    edge = np.zeros(shape, np.bool_)
    edge[box_pixels(box)] = True
    edge[box.top + 1 : box.bottom, box.left + 1 : box.right] = False
    return edge


def match_numbers(rule: Rule, images: Array) -> Integers:
    """[image, row, column] of prepared images: 0 outside matches, else the match's number."""
    rows, columns = box_pixels(rule.box)
    numbers = np.zeros(images.shape, np.int32)
    ink = images[:, rows, columns] > rule.threshold
    numbers[:, rows, columns] = Matches(Pattern(rule.regex, rule.scan), ink).numbers()
    return numbers


def mark(rule: Rule, image: Array) -> Bools:
    """[row, column]: the middle one of the rule's matches, or if it has none, its box's outline."""
    (numbers,) = match_numbers(rule, image[None])
    if not numbers.any():
        return outline(rule.box, image.shape)
    middle: Bools = numbers == (numbers.max() + 1) // 2
    return middle
