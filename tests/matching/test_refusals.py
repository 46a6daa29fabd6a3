import random
import re
import warnings

import numpy as np
import pytest

from pixrex import PixrexError, count_matches
from pixrex.errors import RegexError

IMAGES = np.array([[0, 1, 1, 0, 0, 1]])


@pytest.mark.parametrize(
    ("regex", "construct", "position"),
    [
        (r"(0)\1", "back-reference", 3),
        ("1(?=0)", "look-ahead", 1),
        ("1(?<!0)", "look-behind", 1),
        ("(?P<a>0)", "named group", 0),
        ("(?>0)", "atomic", 0),
        ("01*+", "possessive", 2),
        ("0{1,2}+", "possessive", 1),
        ("0**", "follows another", 2),
        ("*0", "nothing to repeat", 0),
        ("^*", "nothing to repeat", 1),
        ("0(1", "never closed", 1),
        ("01)", "closes no group", 2),
        ("0[a]", "character class", 1),
        ("0{3,1}", "reversed", 1),
        ("0{", "counted repeat", 1),
        ("0x", "'x' is no pixel", 1),
        ("1(0{999}){999}", "repeat is too large", 9),
        ("(){99999999999999999999}", "repeat is too large", 2),
        ("0{1025}", "1,024 pixels", 0),
        ("(0?){900}", "20,000 ways", 0),
        ("(" * 51 + ")" * 51, "nest", 50),
        ("0" * 2001, "2,000 characters", 2000),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_error_names_the_construct_and_its_position(regex, construct, position):
    with pytest.raises(RegexError, match=f"position {position}: .*{construct}"):
        count_matches(["01", regex], IMAGES)


@pytest.mark.parametrize(
    ("regex", "count"),
    [("(0?|1?){40}1", 0), ("(0+)+1", 0), ("(" * 50 + "0*" + ")*" * 50, 2), ("0|" * 900 + "1", 784)],
    ids=range(4),
)
def test_regexes_that_hang_backtracking_do_not(regex, count):
    assert count_matches(regex, np.zeros((1, 784), bool)).item() == count


def test_whatever_is_accepted_means_what_it_does_in_re():
    rng = random.Random(0)
    accepted = 0
    for _ in range(5000):
        regex = "".join(rng.choices("0011.()|?*+{},[]^$-:2", k=rng.randint(1, 6)))
        try:
            count = count_matches(regex, IMAGES).item()
        except RegexError:
            continue
        with warnings.catch_warnings(action="ignore"):
            assert count == len(re.findall(regex, "011001")), regex
        accepted += 1
    assert accepted > 300


@pytest.mark.parametrize(
    "images", [[[0, 2]], [[0.5, 1]], [[np.nan, 1]], [["0", "1"]], [0, 1], np.zeros((2, 0))]
)
def test_images_must_be_a_binary_stack(images):
    with pytest.raises(PixrexError, match="images"):
        count_matches(["0"], images)


def test_an_unknown_scan_lists_the_known_ones():
    with pytest.raises(PixrexError, match="rows, columns"):
        count_matches(["0"], IMAGES, scan="spiral")


@pytest.mark.parametrize("regex", [101, re.compile("1+")])
def test_a_regex_that_is_no_string_is_refused(regex):
    with pytest.raises(PixrexError, match="must be a string"):
        count_matches([regex], IMAGES)
