import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from sklearn.datasets import load_digits

from pixrex.models.card.table import KEY, CardTable
from pixrex.rules.preparation import Preparation
from pixrex.rules.rule import Box, Rule
from tests.card.cards import random_card
from tests.rules.oracles import re_answer

DIGITS = load_digits().images[:60]
SCANS = {"rows": "rows", "cols": "columns", "diag": "diagonals", "anti": "antidiagonals"}
FASHION = ["T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "猫", "a\nb", "Bag", "x", "Boot"]


def totals_by_hand(printed, image):
    """Each heading's points, from nothing but the text of a card, a prepared image and `re`."""
    totals, answers = {}, {}
    for block in printed.split("\n\n"):
        heading, start, *rows = (line.split() for line in block.split("\n"))
        is_first = "regex" in heading
        points = [[0 if each == "." else int(each) for each in start[1:]]]
        for number, *cells in rows:
            if is_first:
                regex, scan, box, ink, *cells = cells
                rule = Rule(regex, SCANS[scan], Box(*map(int, re.split("[-,]", box))), int(ink))
                answers[number] = re_answer(rule, image)
            if answers[number]:
                points.append([0 if each == "." else int(each) for each in cells])
        totals |= zip(heading[5 if is_first else 1 :], np.sum(points, axis=0), strict=True)
    return totals


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 10**6),
    classes=st.sampled_from([2, 10, 50]),
    steps=st.sampled_from([{}, {"usual_width": 400, "usual_height": 600}, {"contrast_radius": 2}]),
)
def test_the_prepared_image_the_printed_card_and_re_give_pixrexs_answer(seed, classes, steps):
    preparation = replace(Preparation.scaling(DIGITS), **steps)
    model = random_card(preparation, DIGITS, range(classes), 12, seed)
    printed, images = model.describe().split(f"\n{KEY}")[0], DIGITS[seed % 7 :: 7]
    found = [totals_by_hand(printed, image) for image in model.card().prepare(images)]
    assert [list(each.values()) for each in found] == model.decision_function(images).tolist()
    assert [int(max(each, key=each.get)) for each in found] == model.predict(images).tolist()


@pytest.mark.parametrize("labels", [range(10), FASHION])
def test_twenty_rules_for_ten_classes_fit_one_screen(labels):
    rules = [Rule("1{7}", "antidiagonals", Box(10, 27, 11, 24), 127)] * 19
    rules.append(Rule("^0{2,5}1{10,12}0{3,7}1{2,4}$", "rows", Box(3, 9, 0, 27), 127))
    table = CardTable(rules, np.full(10, -7), np.full((20, 10), -7), labels)
    lines = table.lines()
    assert len(lines) <= 24
    assert max(map(cell_len, lines)) <= 80
    assert lines[21].split() == ["20", rules[-1].regex, "rows", "3-9,0-27", "127", *["-7"] * 10]
    assert all(str(label).replace("\n", r"\n") in "\n".join(lines) for label in labels)


def test_a_portrait_has_the_rules_that_tell_a_class_apart_drawn_where_they_lie():
    images = np.zeros((30, 8, 8), np.uint8)
    images[0::2, 6, 1:7] = images[1::2, 1:7, 2] = 255
    images[0, 0, 0] = images[1, 7, 7] = 255  # these two are not typical
    model = random_card(Preparation((8, 8)), images, ["flat", "tall"])
    rules = [
        Rule("1{4}", "rows", Box(5, 7, 0, 7), 127),
        Rule("1{5}", "columns", Box(0, 7, 1, 3), 127),
        Rule("0", "rows", Box(0, 7, 0, 7), 127),  # tells nothing
    ]
    features = model.features.fit(Preparation((8, 8)), rules, images, np.arange(30) % 2)
    scorecard = replace(model.classifier, points=np.array([[3, -1], [-2, 0], [7, 0]]))
    model = replace(model, features=features, classifier=scorecard)
    flat, tall = model.card().portraits()
    assert np.array_equal([flat.image, tall.image], images[2:4])
    assert [[trait.number for trait in side] for side in flat[2:] + tall[2:]] == [
        [1],
        [2],
        [2],
        [1],
    ]
    text = model.describe()
    assert "|  aaaaaaaa####  |  |  xx##xx######  |" in text
    assert "a rule 1 (+3), yes in 100%: a stroke at least 4 wide along the bottom" in text
    assert "a rule 2 (+0, others -2), yes in 100%" in text
