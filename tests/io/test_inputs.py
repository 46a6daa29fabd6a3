import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from pixrex.data.schema import ImageNormalizer, InputSchema
from pixrex.errors import DataError
from pixrex.io.inputs import rows_from
from tests.io.samples import dataset_of

ROWS = np.arange(36.0).reshape(3, 12)
IMAGES = ROWS.reshape(3, 3, 4)
READING = InputSchema(columns=tuple("abcdefghijkl"), shape=(3, 4), header=True)
FRAME = pd.DataFrame(ROWS, columns=READING.columns)


@pytest.mark.parametrize("inputs", [ROWS, IMAGES, IMAGES[..., None], ROWS[0], IMAGES[0]])
def test_arrays_are_not_copied(inputs):
    rows = rows_from(inputs, READING)
    np.testing.assert_array_equal(rows, ROWS[: inputs.size // 12])
    assert np.shares_memory(rows, ROWS)


@pytest.mark.parametrize(
    "inputs",
    [
        ROWS.tolist(),
        list(IMAGES),
        FRAME,
        FRAME.iloc[:, ::-1].assign(label="x"),
        pd.DataFrame(ROWS),
    ],
)
def test_lists_and_frames(inputs):
    np.testing.assert_array_equal(rows_from(inputs, READING), ROWS)


def test_a_row_of_a_frame_aligns_by_name():
    np.testing.assert_array_equal(rows_from(FRAME.iloc[0, ::-1], READING), ROWS[:1])


def test_the_path_of_a_table(tmp_path):
    FRAME.to_csv(tmp_path / "new.csv")
    np.testing.assert_array_equal(rows_from(tmp_path / "new.csv", READING), ROWS)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (ROWS[:, :6], r"shape \(3, 6\).*12 values"),
        (IMAGES[:2].transpose(0, 2, 1), "3x4"),
        (np.where(ROWS == 14, np.nan, ROWS), "NaN in row 2, column 3"),
        (np.where(ROWS == 14, -np.inf, ROWS), "infinity"),
        ([[1, 2], [3]], "differ in size"),
        ([], "empty"),
        ([["a"] * 12], "not real numbers"),
        (FRAME.drop(columns="c"), "lacks columns.*: c"),
        (["nowhere.png"], "does not exist"),
    ],
)
def test_bad_inputs(inputs, message):
    with pytest.raises(DataError, match=message):
        rows_from(inputs, READING)


@pytest.mark.parametrize(
    ("convert", "message"),
    [
        (lambda images: images / 16, "from 0 to 1, but the training data has 0 to 16"),
        (lambda images: 16 - images, "a background of 16, but the training data has one of 0"),
        (lambda images: images - 8.0, "a background of -8"),
    ],
)
def test_arrays_on_another_scale_get_a_warning(convert, message):
    digits = dataset_of("digits")
    with pytest.warns(UserWarning, match=message):
        rows_from(convert(digits.images), digits.schema)


@pytest.mark.filterwarnings("error")
def test_no_training_image_gets_a_warning():
    digits = dataset_of("digits")
    for row in digits.values:
        assert rows_from(row, digits.schema).shape == (1, 64)


@pytest.mark.filterwarnings("error")
def test_a_row_of_measurements_may_span_little_of_their_range():
    schema = InputSchema(
        columns=tuple("abcdefghijklmnop"), shape=(4, 4), normalizer=ImageNormalizer()
    )
    assert rows_from(np.arange(16), schema).shape == (1, 16)
    with pytest.warns(UserWarning, match="from 0 to 15"):
        rows_from(np.tile(np.arange(16), (30, 1)), schema)


def test_images_need_a_model_of_images():
    with pytest.raises(DataError, match="not an image"):
        rows_from(Image.new("L", (9, 9)), InputSchema(columns=("a", "b")))


def test_the_light_modules_import_nothing_heavy():
    code = "import sys, pixrex.io.inputs, pixrex.data.splits; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "sklearn", "scipy"} & set(loaded)
