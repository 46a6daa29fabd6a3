import itertools
import random
import re

import numpy as np
import pytest
from hypothesis import given, settings

from pixrex import count_matches
from pixrex.matching.counting import count_by_region
from pixrex.matching.planes import pack
from pixrex.matching.regions import Regions
from pixrex.matching.scans import SCANS, Pattern
from pixrex.matching.simplifying import simplify
from pixrex.matching.spans import Matches
from tests.matching.regexes import as_text, oracle_lines, random_regex, re_spans, regexes

EVERY_STRING = np.array(list(itertools.product([False, True], repeat=5)))
TEXTS = [as_text(string) for string in EVERY_STRING]
seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


@seeded
@given(regexes)
def test_spans_equal_finditer(regex):
    matches = Matches(Pattern(regex, "flat"), EVERY_STRING[:, None, :])
    for image, text in enumerate(TEXTS):
        assert [span[1:] for span in matches.spans(image)] == re_spans(regex, text)


def test_counts_equal_findall():
    rng = random.Random(1)
    batch = [random_regex(rng) for _ in range(2000)]
    batch += ["(|0)*", "(0*)*1", "(0*?)*", "((|1)+?0?)*", "(0|1??){2,}", "(()*)+", "(^|0)+$", ""]
    expected = [[len(re.findall(regex, text)) for text in TEXTS] for regex in batch]
    assert count_matches(batch, EVERY_STRING).T.tolist() == expected


@pytest.mark.parametrize("count", [0, 1, 65, 513, 1100])
def test_every_image_keeps_its_place_for_any_number_of_jobs(count):
    images = np.random.default_rng(count).integers(0, 2, (count, 4, 9))
    batch = ["10+1", "(01)*", "1{2,3}?"]
    expected = [[len(re.findall(regex, as_text(image))) for regex in batch] for image in images]
    for jobs in (1, 3):
        assert count_matches(batch, images, n_jobs=jobs).tolist() == expected


def test_counts_do_not_overflow():
    blank = np.zeros((2, 70_001), np.uint8)
    assert count_matches(["0", "0??", "0{100}"], blank)[0].tolist() == [70_001, 140_003, 700]


@pytest.mark.parametrize("scan", SCANS)
@pytest.mark.parametrize("regex", ["10+1", "^0+|1$", "0*"])
def test_a_match_counts_where_it_starts(scan, regex):
    images = np.random.default_rng(1).integers(0, 10, (6, 5, 18))
    thresholds = [2.5, 6]
    origins = np.zeros((len(thresholds), *images.shape))
    for level, index in np.ndindex(origins.shape[:2]):
        image = images[index] > thresholds[level]
        for line in oracle_lines(image, scan):
            for start, _ in re_spans(regex, as_text([image[place] for place in line])):
                origins[level, index][line[min(start, len(line) - 1)]] += 1
    pattern = Pattern(regex, scan)
    assert np.array_equal(Matches(pattern, images > 6).origins(), origins[1])
    for layout in ("image", "rows", "grid"):
        regions = Regions((5, 18), layout)
        by_pixel = regions.weights()[:, regions.cell_of_pixels()]
        expected = by_pixel @ origins.mean(axis=0).reshape(6, -1).T
        counted = count_by_region([pattern], pack(images, thresholds), regions)[0]
        np.testing.assert_allclose(counted, expected, rtol=1e-5)


@pytest.mark.parametrize("count", [1, 204, 205, 612, 613])
def test_small_sets_with_their_binarizations_abreast_count_to_the_bit_as_large_ones(count):
    images = np.random.default_rng(2).integers(0, 10, (1100, 5, 7))
    patterns, regions = [Pattern("10+1", "rows"), Pattern("0*", "flat")], Regions((5, 7), "grid")
    large, small = pack(images, range(5)), pack(images[:count], range(5))
    assert (large.abreast, small.abreast) == (1, 5 if count <= 612 else 1)
    expected = count_by_region(patterns, large, regions)[:, :, :count]
    assert np.array_equal(count_by_region(patterns, small, regions), expected)


def test_neighbouring_matches_have_different_numbers():
    matches = Matches(Pattern("11|$", "rows"), np.array([[[1, 1, 1, 1, 0], [0, 1, 1, 1, 0]]], bool))
    assert matches.numbers().tolist() == [[[1, 1, 2, 2, 0], [0, 3, 3, 0, 0]]]
    assert matches.empties()[0].tolist() == [[False] * 4 + [True]] * 2
    assert matches.counts.tolist() == [5]


def test_simplified_regexes_match_identically():
    rng = random.Random(1)
    for regex in (random_regex(rng) for _ in range(2000)):
        simple = simplify(regex)
        for text in TEXTS:
            assert re_spans(simple, text) == re_spans(regex, text), (regex, simple, text)


@pytest.mark.parametrize(
    ("regex", "simple"),
    [
        ("()?110011(()?)?", "110011"),
        ("(1)*000000000", "1*0{9}"),
        ("00+0?", "0{2,}"),
        ("(0|1)((1+)?)", ".1*"),
        ("(10|10)+", "(10)+"),
        ("0+0+?", "0+0+?"),
    ],
)
def test_simplified_forms(regex, simple):
    assert simplify(regex) == simple


def test_a_regex_may_name_its_own_scan():
    images = np.random.default_rng(0).random((20, 5, 7)) < 0.5
    written = ["10+1@columns", "10+1", Pattern("10+1", "flat")]
    lines = [(image.T, image, [image.ravel()]) for image in images]
    expected = [
        [sum(len(re.findall("10+1", as_text(line))) for line in scan) for scan in scans]
        for scans in lines
    ]
    assert count_matches(written, images, scan="rows").tolist() == expected


@pytest.mark.parametrize("shape", [(1, 64), (64, 1), (2, 200), (5, 64), (28, 28)])
def test_every_cell_of_a_grid_counts_in_some_region(shape):
    assert Regions(shape, "grid", 5).weights().any(axis=0).all()
