"""One model of glyphs, and the many forms in which images reach it."""

import json

import numpy as np
import pytest
from PIL import Image

from pixrex import RegexFeaturizer, load_model
from pixrex.errors import DataError
from tests.cli.calling import output, table
from tests.io.samples import enlarged_digits, write_rows

PAGES, LABELS = enlarged_digits(90, side=12, margin=2)
TINY = "--patterns", 3, "--population", 12, "--generations", 2, "--distortions", 0, "--no-baselines"


def train(folder, images, labels):
    np.savez(folder / "data.npz", X=images, y=labels)
    output("evolve", folder / "data.npz", "--out", folder / "run", *TINY)
    return folder / "run"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("glyphs"), PAGES, LABELS)


def test_the_same_pixels_get_the_same_answer(run, tmp_path):
    model, pages = load_model(run), np.stack([PAGES[0], 255 - PAGES[1], np.roll(PAGES[2], 2, 0)])
    files = [tmp_path / f"{number}.png" for number in range(len(pages))]
    for file, page in zip(files, pages, strict=True):
        Image.fromarray(page).save(file)
    wanted, rows = model.transform(pages), write_rows(tmp_path / "rows.csv", pages.reshape(3, -1))
    opaque = np.stack([pages, pages, pages, np.full_like(pages, 255)], axis=-1)
    padded = np.stack([np.pad(page, 5, "edge") for page in pages[:2]])
    for given in files, str(rows), 255 - pages, opaque, padded, padded[0]:
        features = model.transform(given)
        np.testing.assert_array_equal(features, wanted[: len(features)])
    with pytest.warns(UserWarning, match="rescaled"):
        np.testing.assert_array_equal(model.transform(pages / 255), wanted)


def test_a_blank_gets_no_class_unless_blanks_are_one(run, tmp_path):
    paper = np.random.default_rng(0).normal(225, 4, (64, 64)).astype(np.uint8)
    Image.fromarray(paper).save(tmp_path / "paper.jpg")
    (row,) = table("predict", run, tmp_path / "paper.jpg")
    assert (row["prediction"], row["score"], row["probability"]) == ("", "", "")
    assert "no class" in output("predict", run, tmp_path / "paper.jpg", "--explain")
    with_blanks = np.concatenate([PAGES, np.full_like(PAGES[:12], 255)])
    other = train(tmp_path, with_blanks, np.append(LABELS.astype(str), ["empty"] * 12))
    assert table("predict", other, tmp_path / "paper.jpg")[0]["prediction"] == "empty"


def test_a_blank_test_image_is_an_error_in_the_report(tmp_path):
    test = np.concatenate([PAGES[:3], np.full_like(PAGES[:1], 255)])
    np.savez(tmp_path / "data.npz", x_train=PAGES, y_train=LABELS, x_test=test, y_test=LABELS[:4])
    output("evolve", tmp_path / "data.npz", "--out", tmp_path / "run", *TINY)
    report = json.loads(output("report", tmp_path / "run", "--json"))
    assert report["per_class"][3]["accuracy"] == 0


def test_inspect_draws_each_class_and_names_what_evolve_chooses(run):
    data, model = run.parent / "data.npz", load_model(run)
    chosen = json.loads(output("inspect", data, "--json"))["preparation"]
    assert chosen["planes"] == list(model.features.feature_map.planes)
    assert (chosen["crop"], chosen["polarity"]) == (True, "ink")
    drawing = output("inspect", data, "--class", 1, "--images", 1).splitlines()[-8:]
    assert drawing[0].startswith("█" * 16) and all(line[17] == "·" for line in drawing)
    assert any("█" in line[17:] for line in drawing)


def test_match_reads_the_plane_that_it_is_told(run):
    grey, contrast = (
        json.loads(output("match", f"10+1@rows{plane}", run, "--json"))
        for plane in ("", "/contrast")
    )
    assert (contrast["plane"], contrast["threshold"]) == ("contrast", 0.5)
    assert 0 < contrast["matches"] != grey["matches"]


def test_a_featurizer_minds_scale_and_size():
    featurizer = RegexFeaturizer(patterns=["01"]).fit(PAGES)
    with pytest.warns(UserWarning, match="from 0 to 1"):
        featurizer.transform(PAGES / 255)
    with pytest.raises(DataError, match="128x128"):
        featurizer.fit(np.zeros((2, 512, 512)))
