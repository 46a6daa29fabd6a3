import numpy as np
import pytest
from PIL import Image

from pixrex import load_model
from pixrex.runs.store.folder import RunFolder
from pixrex_app.cli import rows as cli_rows
from tests.cli.calling import call, output, refusal, table
from tests.io.samples import dataset_of
from tests.runs.samples import LABELS, TINY, strokes, write_table


@pytest.fixture(params=TINY)
def run(request, tiny_runs):
    return tiny_runs[request.param]


def test_predictions_are_those_that_the_run_scored(run, strokes_csv, monkeypatch):
    monkeypatch.setattr(cli_rows, "ROWS_AT_ONCE", 100)
    rows = {row["id"]: row for row in table("predict", run, strokes_csv)}
    folder = RunFolder.open(run)
    test = folder.split().test
    assert list(rows) == [f"s{row}" for row in range(240)]
    assert [rows[name]["prediction"] for name in test.ids] == folder.predictions().tolist()
    assert [row["label"] for row in rows.values()] == LABELS * 80
    right = sum(row["prediction"] == row["label"] for row in rows.values())
    assert f"({right} of 240)" in call("predict", run, strokes_csv).stderr


def test_labels_that_training_never_saw_are_named(run, tmp_path):
    data = write_table(tmp_path / "new.csv", strokes(3)[0], ["NA", "new", "NA"])
    assert call("predict", run, data).stderr.endswith("count as errors: new\n")


def test_a_formula_stays_text_and_a_glyph_stays_as_it_is(run, tmp_path):
    glyphs, formulas = ["=", "=>", "+", "-1", "+ve", "@", 'a,"b'], ["=A1", "@SUM(1)", "-2+cmd|x!y"]
    data = write_table(tmp_path / "new.csv", strokes(10)[0], glyphs + formulas)
    written = [row["label"] for row in table("predict", run, data)]
    assert written == glyphs + [f"'{formula}" for formula in formulas]


def test_features_read_back_exactly(run, tmp_path):
    images, _ = strokes(9, seed=1)
    model = load_model(run)
    rows = table("transform", run, write_table(tmp_path / "new.csv", images))
    expected = model.transform(images)
    assert list(rows[0]) == ["id", *model.get_feature_names_out()]
    written = np.array([list(row.values())[1:] for row in rows], float).astype(expected.dtype)
    assert np.array_equal(written, expected)


def test_unlabelled_rows_and_one_row(run, tmp_path):
    images, _ = strokes(5, seed=1)
    expected = load_model(run).predict(images).tolist()
    for count in 5, 1:
        rows = table("predict", run, write_table(tmp_path / "new.csv", images[:count]))
        assert list(rows[0]) == ["id", "prediction", "score", "probability"]
        assert [row["prediction"] for row in rows] == expected[:count]


def test_images_keep_their_names(run, tmp_path):
    paths = [tmp_path / name for name in ('a,"1".png', "b\né.png", "c.bmp")]
    for path, image in zip(paths, strokes(3)[0], strict=True):
        Image.fromarray(np.kron(255 - 28 * image, np.ones((5, 5), np.uint8))).save(path)
    expected = load_model(run).predict(paths).tolist()

    def predicted(*sources):
        return [(row["id"], row["prediction"]) for row in table("predict", run, *sources)]

    assert predicted(tmp_path) == list(zip((path.name for path in paths), expected, strict=True))
    assert predicted(*paths) == list(zip(map(str, paths), expected, strict=True))
    assert predicted(paths[0]) == [(paths[0].name, expected[0])]
    assert len(table("transform", run, paths[0])) == 1


def test_csv_is_utf8_in_any_locale(run, strokes_csv):
    assert LABELS[2] in call("predict", run, strokes_csv, charset="ascii").stdout_bytes.decode()


def test_bad_input_leaves_no_half_table(run, strokes_csv, tmp_path):
    (tmp_path / "narrow.csv").write_text("1,2,3\n4,5,6\n")
    assert "narrow.csv" in refusal("predict", run, strokes_csv, tmp_path / "narrow.csv")
    assert "absent.png" in refusal("transform", run, "absent.png")
    assert "No input has the ID s999" in refusal("predict", run, strokes_csv, "--only", "s999")


def test_an_explanation_names_the_evidence_and_the_pixels(run, strokes_csv):
    why = load_model(run).explain(strokes(240)[0][2])
    printed = output("predict", run, strokes_csv, "--explain", "--only", "s2")
    assert printed.startswith(f"s2: {why.label}, ahead of {why.rival} by")
    assert printed.splitlines()[3].split()[:2] == ["for", why.evidence[0].name]
    row, column = np.unravel_index(why.pixels.argmax(), why.pixels.shape)
    assert f"Pixels for (row, column, from 0): ({row}, {column})" in printed


def test_images_on_another_scale_are_noted(tmp_path, capsys):
    digits = dataset_of("digits")
    np.save(tmp_path / "new.npy", digits.images[:20] / 16)
    cli_rows.read_rows([str(tmp_path / "new.npy")], digits.schema)
    assert "from 0 to 1, but the training data has 0 to 16" in capsys.readouterr().err


def test_files_that_get_no_prediction_are_named(run, tmp_path):
    Image.new("L", (9, 9)).save(tmp_path / "a.png")
    (tmp_path / "b.heic").touch()
    assert "Skipped 1 stray file" in call("predict", run, tmp_path).stderr


def test_a_run_is_no_data_to_evolve_on(run):
    assert "is a run, not data" in refusal("evolve", run)
