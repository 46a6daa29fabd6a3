import itertools
import random
import re

import numpy as np
import pytest
from scipy import ndimage
from sklearn.datasets import load_digits

from pixrex.errors import RegexError
from pixrex.rules.answers import answer
from pixrex.rules.preparation import Ink, Preparation, local_contrast
from pixrex.rules.runs import read_runs
from tests.matching.regexes import random_regex
from tests.rules.oracles import random_rule, random_runs, re_answer


def test_answers_equal_re_search_on_the_lines_of_the_box():
    rng = random.Random(0)
    images = np.random.default_rng(0).integers(0, 256, (1100, 6, 9), np.uint8)
    rules = [random_rule(rng, (6, 9), draw(rng)) for draw in [random_runs, random_regex] * 200]
    some = [0, 1, 127, 128, 700, 1023, 1024, 1099]
    expected = [[re_answer(rule, images[index]) for index in some] for rule in rules]
    assert answer(rules, images)[:, some].tolist() == expected
    assert answer(rules, images[some]).tolist() == expected
    assert 0.3 < np.mean(expected) < 0.8


def test_tidied_runs_find_a_match_in_the_same_lines():
    rng = random.Random(0)
    lines = ["".join(bits) for n in range(1, 7) for bits in itertools.product("01", repeat=n)]
    for regex in (random_runs(rng) for _ in range(400)):
        tidy = re.compile(str(read_runs(regex)))
        assert all(bool(tidy.search(line)) == bool(re.search(regex, line)) for line in lines), regex
    assert str(read_runs("1{4,}0?")) == "1{4}"
    assert str(read_runs("^.*0+0(1+)$")) == "001+$"


@pytest.mark.parametrize("regex", ["00|1", "(01)+", "0^1", "[^01]"])
def test_a_regex_that_is_no_row_of_runs_is_refused(regex):
    with pytest.raises(RegexError, match="row of runs"):
        read_runs(regex)


def test_any_range_and_polarity_of_values_gives_the_same_bytes():
    images = load_digits().images[:50]
    inked = (images > 8).astype(np.uint8)
    for version in (inked, inked * 255, 1 - inked, inked / 4 - 3, 65535 * inked.astype(int)):
        assert np.array_equal(Preparation.scaling(version)(version), 255 * inked)
    assert np.array_equal(Preparation.scaling(images)(images), 15 * images)
    spoilt = images.copy()
    spoilt[0, 0, 0] = 1e6
    assert np.array_equal(Preparation.scaling(spoilt)(images), np.floor(images * 255 / 16 + 0.5))


def test_local_contrast_is_near_its_float_formula_whichever_way_the_ink_lies():
    images = (8 * load_digits().images[:20] + np.arange(8) * 9).astype(np.uint8)
    differences = images - ndimage.uniform_filter(images.astype(float), (1, 5, 5), mode="nearest")
    scaled = 128 + 64 * differences / np.abs(differences).mean(axis=(1, 2), keepdims=True)
    for version in (images, 255 - images):
        errors = np.abs(local_contrast(version, 2) - scaled.clip(0, 255)).mean(axis=(1, 2))
        assert np.median(errors) < 4


def test_deskewing_centres_a_slanted_stroke_and_sets_it_upright():
    image = np.zeros((2, 28, 28), np.uint8)
    for row in range(4, 20):
        image[0, row, 3 + row // 2 : 7 + row // 2] = 255
    upright = Preparation((28, 28), usual_width=256, usual_height=6 * 256)(image)
    rows, columns = np.indices((28, 28)).reshape(2, -1)
    (down, lean), _ = np.cov(rows, columns, fweights=upright[0].ravel())
    assert Ink.measure(image).slant[0] / 256 == pytest.approx(0.5, abs=0.04)
    assert (down**0.5, lean / down) == pytest.approx((6, 0), abs=0.1)
    assert ndimage.center_of_mass(upright[0]) == pytest.approx((13.5, 13.5), abs=0.2)
    assert not upright[1].any()
