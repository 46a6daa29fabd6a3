"""Sentences are read back by their words alone, and must then answer as `re` does."""

import itertools
import random
import re

import numpy as np
import pytest

from pixrex.rules.rule import Box, Rule
from pixrex.rules.sentences import sentence
from tests.rules.oracles import random_rule, random_runs

LINES = ["".join(bits) for n in range(1, 8) for bits in itertools.product("01", repeat=n)]
SCANS = {
    "rows": "going right|wide| row",
    "columns": "going down(?!-)|tall| column",
    "diagonals": "down-right",
    "antidiagonals": "down-left",
}
PLACE = r"(?:at|along|across|down|on|in) (?:the [a-z]+(?: left| right| centre)?|a large box)"
AMOUNT = r"(at least \d+|exactly \d+|up to \d+|\d+ to \d+|any number of)"
SHORT = {"ink": "a stroke at least 1 long", "a gap": "a gap at least 1 long"}


def lengths(amount):
    first, *second = [*map(int, re.findall(r"\d+", amount))] or [0]
    if amount.startswith(("at least", "any")):
        return range(first, 99)
    return range(0 if amount.startswith("up to") else first, (second or [first])[0] + 1)


def ends(thing, line, start):
    """Where a thing can end, if it starts at a place in a line."""
    thing = "any number of pixels" if thing == "anything" else SHORT.get(thing, thing)
    if sized := re.fullmatch(f"a (stroke|gap) {AMOUNT} (?:wide|tall|long)", thing):
        kinds, amount = {"stroke": "1", "gap": "0"}[sized[1]], sized[2]
    else:
        amount, kind = re.fullmatch(f"{AMOUNT} (ink |blank |)pixels?", thing).groups()
        kinds = {"ink ": "1", "blank ": "0", "": "01"}[kind]
    must_be_whole = sized and not amount.startswith("at least")
    for end in range(start, len(line) + 1):
        goes_on = kinds in (line[:start][-1:], line[end:][:1])
        is_pure = not line[start:end].strip(kinds)
        if is_pure and end - start in lengths(amount) and not (must_be_whole and goes_on):
            yield end


def holds(words, line):
    if words in ("anything", "nothing"):
        return words == "anything"
    if filled := re.fullmatch(f"(a fully inked|an empty) .* {PLACE}", words):
        return set(line) == {"0" if filled[1] == "an empty" else "1"}
    if listed := re.fullmatch(f"{PLACE}, going [a-z-]+( from the box's edge)?: (.*)", words):
        from_edge, things = listed[1], listed[2].removesuffix(" to the box's edge")
        to_edge = things != listed[2]
    else:
        things = re.fullmatch(f"(.*?)(?: going down-[a-z]+)? {PLACE}", words)[1]
        from_edge = to_edge = False
    places = {0} if from_edge else set(range(len(line) + 1))
    for thing in things.replace("then ", "").split(", "):
        places = {end for start in places for end in ends(thing, line, start)}
    return len(line) in places if to_edge else bool(places)


def test_a_sentence_holds_of_just_the_lines_in_which_re_finds_a_match():
    rng = random.Random(0)
    regexes = ["0", "1", "^0+$", "^1+$", "10{2,3}1", "^$", ".", "^1{2}", "1{2,3}0*1", "01{2}.0"]
    for regex in [*regexes, *(random_runs(rng) for _ in range(250))]:
        words = sentence(random_rule(rng, (9, 14), regex), (9, 14))
        for line in rng.sample(LINES, 40):
            assert holds(words, line) == bool(re.search(regex, line)), (regex, words, line)


def test_a_sentence_names_its_scan_and_a_part_of_the_image_that_holds_its_box():
    rng, shape = random.Random(0), (20, 30)
    zones = {"top": (0, 12), "bottom": (8, 20), "left": (0, 18), "right": (12, 30)}
    for rule in (random_rule(rng, shape, rng.choice(["1{3}", "^0+$", "10"])) for _ in range(400)):
        words = sentence(rule, shape)
        assert [scan for scan, signs in SCANS.items() if re.search(signs, words)] == [rule.scan]
        place, allowed = re.search(f"(?<![a-z-]){PLACE}(?=,|$)", words)[0], np.ones(shape, bool)
        rows, columns = np.indices(shape)
        for word, (first, end) in zones.items():
            if word in place:
                allowed &= np.isin(
                    rows if word in ("top", "bottom") else columns, range(first, end)
                )
        if re.search("(at|across) the middle|in the centre", place):
            allowed &= np.isin(rows, range(4, 16))
        if re.search("centre|down the middle", place):
            allowed &= np.isin(columns, range(6, 24))
        top, bottom, left, right = rule.box
        assert allowed[top : bottom + 1, left : right + 1].all(), (rule, words)
        assert "large" not in place or (rule.box.height > 8 and rule.box.width > 12)


@pytest.mark.parametrize(
    ("regex", "scan", "box", "words"),
    [
        ("1{7}", "rows", (21, 27, 4, 24), "a stroke at least 7 wide along the bottom"),
        ("1{4,}0?", "columns", (5, 12, 17, 22), "a stroke at least 4 tall at the top right"),
        ("^0+$", "rows", (9, 20, 3, 13), "an empty row at the middle left"),
        (
            "10{2,4}1",
            "columns",
            (2, 25, 12, 15),
            "down the middle, going down: ink, a gap 2 to 4 tall, then ink",
        ),
    ],
)
def test_sentences_read_plainly(regex, scan, box, words):
    assert sentence(Rule(regex, scan, Box(*box), 127), (28, 28)) == words
