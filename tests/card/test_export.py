import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_digits

from pixrex.errors import RunError
from pixrex.rules.preparation import Preparation
from tests.card.cards import random_card
from tests.card.running import STRICT_C, needs_cc, run_c, run_python

pytestmark = needs_cc

DIGITS = load_digits().images[:40]
AWKWARD_LABELS = sorted(
    ['"', "'''", "\\", "*/ x", "??/", "%s", "{{ 1 }}", "a\nb", "\x1b[2J1", "007", "é7", "猫", ""]
)


def hard_images(shape, count=12):
    """Noise, and the images that take sums and moments to their ends."""
    rng = np.random.default_rng(0)
    images = rng.integers(0, 256, (count, *shape)) * (rng.random((count, *shape)) < 0.4)
    images[:6] = 0
    images[1], images[2, 0, 0], images[3, -1], images[4, :, 0] = 255, 255, 255, 2
    images[5, 0, -1] = images[5, -1, 0] = 255
    return images


CASES = {
    "as they are": (hard_images((5, 9), 30), {}),
    "one line": (hard_images((1, 70), 30), {}),
    "deskewed": (DIGITS, {"usual_width": 400, "usual_height": 600, "usual_ink": 4000}),
    "deskewed in rows": (hard_images((15, 12)), {"usual_width": 700, "usual_ink": 9000}),
    "the largest in 32 bits": (
        hard_images((96, 96), 7),
        {"usual_width": 999, "usual_height": 4000},
    ),
    "64 bits": (hard_images((128, 128), 7), {"usual_width": 9000, "usual_height": 9000}),
    "contrast": (hard_images((12, 7), 20), {"contrast_radius": 2}),
    "dark ink, with halves to round": (900 - np.minimum(DIGITS * 100, 1000), {"usual_width": 400}),
}


@pytest.mark.parametrize(("images", "steps"), CASES.values(), ids=CASES)
def test_both_files_prepare_and_answer_as_pixrex_does(images, steps, tmp_path):
    preparation = replace(Preparation.scaling(images), **steps)
    model = random_card(preparation, images, ["a", "b", "c", "d", "e"])
    expected = model.predict(images).tolist()
    assert len(set(expected)) > 1
    for name, run in ("card.py", run_python), ("card.c", lambda *given: run_c(*given, "-ftrapv")):
        model.export(tmp_path / name)
        prepared, labels = run(tmp_path / name, images)
        assert np.array_equal(prepared, preparation(images)), name
        assert labels == expected, name


def test_a_blank_gets_no_class_where_pixrex_gives_it_none(tmp_path):
    model = random_card(Preparation.scaling(DIGITS), DIGITS, ["a", "b"], blank_is_a_class=False)
    images = np.stack([np.zeros((8, 8)), np.full((8, 8), 16), np.zeros((8, 8)), DIGITS[0]])
    images[2, -1, -1] = 16
    expected = model.predict(images).tolist()
    assert list(map(bool, expected)) == [False, False, True, True]
    for name, run in ("card.py", run_python), ("card.c", run_c):
        model.export(tmp_path / name)
        assert run(tmp_path / name, images)[1] == expected


def test_fractions_go_to_python_as_they_are_and_to_c_as_its_heading_says(tmp_path):
    images = DIGITS / 7 - 0.3
    model = random_card(Preparation.scaling(images), images, [-3, 10, 200])
    model.export(tmp_path / "card.py")
    model.export(tmp_path / "card.c")
    heading = (tmp_path / "card.c").read_text().replace("\n * ", " ")
    zero, gain = map(float, re.search(r"Give \(value - (\S+)\) times (\S+)", heading).groups())
    expected = model.predict(images).tolist()
    assert run_python(tmp_path / "card.py", images)[1] == expected
    as_bytes = np.floor((images - zero) * gain + 0.500001)
    assert run_c(tmp_path / "card.c", as_bytes)[1] == list(map(str, expected))


def test_labels_stay_text_whatever_they_hold(tmp_path):
    model = random_card(Preparation.scaling(DIGITS), DIGITS, AWKWARD_LABELS)
    model.export(tmp_path / "card.py")
    model.export(tmp_path / "card.c")
    exported = {}
    exec((tmp_path / "card.py").read_bytes(), exported)
    assert exported["LABELS"] == AWKWARD_LABELS
    assert exported["predict"](DIGITS[0].astype(np.uint8)) == model.predict(DIGITS[0])[0]
    with pytest.raises(ValueError, match="8 rows of 8"):
        exported["predict"](DIGITS[0, :7])
    (tmp_path / "labels.c").write_text(
        '#include <stdio.h>\n#include "card.c"\n'
        'int main(void) { for (int i = 0; i < CLASSES; i++) printf("%s|", pixrex_label(i)); }\n'
    )
    subprocess.run(["cc", *STRICT_C, "labels.c", "-o", "labels"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "labels"]).decode()
    assert printed.split("|")[:-1] == AWKWARD_LABELS


def test_the_files_say_what_they_expect_and_the_c_needs_no_library_or_float(tmp_path):
    model = random_card(replace(Preparation.scaling(DIGITS), usual_width=400), DIGITS, [0, 1])
    for path in tmp_path / "card.py", tmp_path / "card.c":
        model.export(path)
        source = path.read_text()
        assert "8 rows of 8 pixels" in source
        assert "whole numbers from 0 (black) to 16" in re.sub(r"\n( \* )?", " ", source)
        assert all(sentence in source for sentence in model.card().sentences)
    assert not re.search(r"\b(float|double)\b", source)
    flags = "-Os", "-fno-stack-protector", "-c"
    subprocess.run(["cc", *STRICT_C, *flags, "card.c"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["nm", "-u", tmp_path / "card.o"]) == b""


@pytest.mark.parametrize(
    ("name", "cause"), [("card.js", r"End it in \.py"), ("missing/card.c", "cannot be written")]
)
def test_a_file_that_cannot_be_made_is_refused(name, cause, tmp_path):
    model = random_card(Preparation.scaling(DIGITS), DIGITS, [0, 1], count=2)
    with pytest.raises(RunError, match=cause):
        model.export(tmp_path / name)
    assert not list(tmp_path.iterdir())
