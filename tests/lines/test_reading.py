import itertools

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from pixrex import PixrexError, load_model
from pixrex.lines.edits import character_error_rate, edit_distance
from pixrex.lines.finding import find_line
from pixrex.lines.lattice import Lattice
from pixrex.lines.paths import Step, align, best_paths
from tests.cli.calling import call, output, refusal, table
from tests.lines.samples import drawn, leaning, photographed, write_lines

TEXT = "20737"


def broken(image):
    ImageDraw.Draw(image).line([(0, 26), (image.width, 26)], 255)
    return image


def underlined(image):
    ImageDraw.Draw(image).line([(0, 41), (image.width, 41)], 0, 2)
    return image


CHANGES = {
    "plain": lambda image: image,
    "light on dark": ImageOps.invert,
    "photographed": lambda image: photographed(image, np.random.default_rng(0)),
    "large": lambda image: image.resize((6 * image.width, 6 * image.height)),
    "tilted": lambda image: image.rotate(6, Image.Resampling.BILINEAR, True, fillcolor=255),
    "slanted": lambda image: leaning(image, 0.3),
    "broken": broken,
    "underlined": underlined,
    "in a box": lambda image: ImageOps.expand(ImageOps.expand(image, 2, 0), 6, 255),
    "in a rim": lambda image: ImageOps.expand(image, 20, 30),
    "as floats": lambda image: np.asarray(image) / 255,
    "in colour": lambda image: np.asarray(ImageOps.colorize(image, "navy", "wheat")),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_line_is_read_however_it_looks(model, change):
    assert model.read(CHANGES[change](drawn(TEXT))).text == TEXT


def test_touching_characters_are_parted(model):
    from scipy.ndimage import label

    image = drawn("20302", squeeze=3)
    assert label(np.asarray(image) < 200, np.ones((3, 3)))[1] < 5
    assert model.read(image).text == "20302"


@pytest.mark.parametrize("text", ["3.07", "-20.3", "20 37 02", "7"])
def test_marks_and_spaces_need_no_class(model, text):
    assert model.read(drawn(text)).text == text


def test_an_unknown_character_makes_the_line_doubtful(model):
    known, unknown, blank = model.read([drawn("2037"), drawn("20X7"), drawn("  ")])
    assert known.probability > 0.8 > unknown.probability
    assert blank == ("", 0)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.vstack([drawn(TEXT), drawn(TEXT)]), "more than one line"),
        (np.tile(drawn(TEXT), 25), "the limit is 100"),
        (np.ones(30), r"shape \(30,\)"),
        (np.full((9, 9), np.nan), "NaN"),
        ("missing.png", "does not exist"),
    ],
    ids=range(5),
)
def test_what_is_not_one_line_is_refused(model, image, cause):
    with pytest.raises(PixrexError, match=cause):
        model.read(image)


def test_a_model_of_columns_reads_no_lines(tiny_runs):
    with pytest.raises(PixrexError, match="cannot read lines"):
        load_model(tiny_runs["select"]).read(drawn(TEXT))


def test_the_command_agrees_with_python_and_scores_known_texts(run, model, tmp_path):
    texts = ["007.30", "2.20", "3.X"]
    listed = write_lines(tmp_path, texts, np.random.default_rng(0), header="")
    rows, readings = table("read", run, tmp_path), model.read(listed)
    assert [(row["id"], row["label"]) for row in rows] == [
        (f"{number}.png", text) for number, text in enumerate(texts)
    ]
    assert [row["text"] for row in rows] == [each.text for each in readings]
    assert [float(row["probability"]) for row in rows] == pytest.approx(
        [each.probability for each in readings], rel=1e-4
    )
    assert "(2 of 3)" in call("read", run, tmp_path).stderr

    files = [tmp_path / "0.png", tmp_path / "2.png"]
    rows = table("read", run, *files, "--reject", 0.5)
    assert [(row["id"], row["text"]) for row in rows] == [
        (str(files[0]), "007.30"),
        (str(files[1]), ""),
    ]
    assert "1 of 2 inputs is doubtful" in call("read", run, *files).stderr
    assert "from 0 to 1" in refusal("read", run, *files, "--reject", 80)


@pytest.mark.parametrize("colour", [None, "1"])
def test_the_explanation_has_each_character(run, tmp_path, colour):
    drawn("237").save(tmp_path / "a.png")
    shown = output("read", run, tmp_path / "a.png", "--explain", colour=colour)
    assert "a.png: 237, with probability" in shown
    assert shown.count("%") == 3


def test_predict_points_to_read_only_for_a_line(run, tmp_path):
    for text in "2037", "X":
        drawn(text).save(tmp_path / f"{text}.png")
    assert f"pixrex read {run} {tmp_path / '2037.png'}" in call("predict", run, tmp_path).stderr
    notes = call("predict", run, tmp_path / "X.png").stderr
    assert "doubtful" in notes
    assert "pixrex read" not in notes


def every_path(lattice, start=0):
    if start == len(lattice.cuts.crossed) - 1:
        yield ()
    for candidate in np.flatnonzero(lattice.starts == start):
        yield from ((candidate, *rest) for rest in every_path(lattice, lattice.stops[candidate]))


def test_paths_are_those_of_brute_force():
    lattice = Lattice.of(find_line("", np.asarray(drawn("77"))))
    lattice = lattice.take(lattice.masses > 0.03)  # none of which could be dust
    rng, paths = np.random.default_rng(0), list(every_path(lattice))
    assert len(paths) > 10

    scores, texts = rng.normal(size=len(lattice)), rng.choice(list("ab"), len(lattice))
    ranked = sorted(paths, key=lambda path: -scores[list(path)].sum())
    expected = list(dict.fromkeys("".join(texts[list(path)]) for path in ranked))[:2]
    steps = list(map(Step, itertools.count(), texts.tolist(), scores.tolist()))
    assert [path.text for path in best_paths(lattice, steps)] == expected

    scores = rng.normal(0, 5, (len(lattice), 3))
    totals = scores + lattice.scores[:, None]
    best = max((path for path in paths if len(path) == 3), key=lambda p: totals[p, range(3)].sum())
    assert tuple(align(lattice, scores)) == best
    assert align(lattice, np.zeros((len(lattice), 99))) is None


def test_edit_distances_are_the_textbooks():
    pairs = [("kitten", "sitting"), ("Saturday", "Sunday"), ("", "ab"), ("flaw", "lawn")]
    assert [edit_distance(*pair) for pair in pairs] == [3, 3, 2, 2]
    assert character_error_rate(["007.50", "12"], ["7.50", "12"]) == 2 / 8
