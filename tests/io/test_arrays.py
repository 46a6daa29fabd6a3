"""IDX files and npz archives."""

import gzip
import struct

import numpy as np
import pytest
from sklearn.datasets import load_digits

from pixrex.errors import DataError
from pixrex.io.loading import load_inputs
from tests.io.samples import dataset_of, digits, split_of

VALUES, LABELS = digits()
IMAGES = VALUES.reshape(-1, 8, 8)[:, :, 1:]


def idx_bytes(array):
    header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
    return header + array.astype(np.uint8).tobytes()


def write_idx(folder, mark="-", suffix=""):
    pack = gzip.compress if suffix else bytes
    for part, rows in (("train", slice(40)), ("t10k", slice(40, None))):
        for kind, array in (("images", IMAGES[rows]), ("labels", LABELS[rows])):
            name = f"{part}-{kind}{mark}idx{array.ndim}-ubyte{suffix}"
            (folder / name).write_bytes(pack(idx_bytes(array)))
    return folder


def assert_own_split(split):
    np.testing.assert_array_equal(split.train.images, IMAGES[:40], strict=True)
    np.testing.assert_array_equal(split.test.images, IMAGES[40:], strict=True)
    np.testing.assert_array_equal(split.test.labels, LABELS[40:], strict=True)


@pytest.mark.parametrize(("mark", "suffix"), [("-", ".gz"), (".", "")])
def test_an_idx_folder_has_its_own_split(tmp_path, mark, suffix):
    split = split_of(write_idx(tmp_path, mark, suffix))
    assert_own_split(split)
    assert split.train.values.flags.writeable
    assert len(dataset_of(tmp_path)) == 40
    assert len(load_inputs(str(tmp_path), split.train.schema)) == 20


def test_a_test_option_replaces_the_own_split(tmp_path):
    np.savez(tmp_path / "other.npz", X=IMAGES[:7], y=LABELS[:7])
    split = split_of(write_idx(tmp_path), tmp_path / "other.npz")
    assert (len(split.train), len(split.test)) == (40, 7)


def test_idx_images_without_labels_are_only_inputs(tmp_path):
    schema = dataset_of(write_idx(tmp_path)).schema
    (tmp_path / "t10k-labels-idx1-ubyte").unlink()
    images = str(tmp_path / "t10k-images-idx3-ubyte")
    np.testing.assert_array_equal(load_inputs(images, schema).images, IMAGES[40:])
    with pytest.raises(DataError, match="no labels"):
        dataset_of(images)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (idx_bytes(IMAGES[:40])[:-1], "cut short"),
        (b"", "cut short"),
        (idx_bytes(IMAGES[:40]) + b"0", "longer"),
        (idx_bytes(IMAGES[:39]), "39 rows but 40 labels"),
        (b"<html>Not found</html>", "not an IDX file"),
        (struct.pack(">HBB3I", 0, 8, 3, 2**31, 28, 28), "limit"),
    ],
    ids=range(6),
)
def test_bad_idx_files(tmp_path, content, message):
    (write_idx(tmp_path) / "train-images-idx3-ubyte").write_bytes(content)
    with pytest.raises(DataError, match=message):
        dataset_of(tmp_path)


@pytest.mark.parametrize(
    "arrays",
    [
        {"X": IMAGES, "y": LABELS},
        {"arr_0": IMAGES.astype(float), "arr_1": LABELS.astype(float)},
        {"images": IMAGES[..., None], "labels": np.eye(10)[LABELS]},
        {"data": np.stack([IMAGES] * 3, axis=3), "target": LABELS[:, None], "names": ["a"]},
        {"scans": IMAGES, "truth": LABELS.astype("S")},
    ],
)
def test_npz_forms_read_alike(tmp_path, arrays):
    np.savez(tmp_path / "a.npz", **arrays)
    dataset = dataset_of(tmp_path / "a.npz")
    np.testing.assert_array_equal(dataset.images, IMAGES, strict=True)
    np.testing.assert_array_equal(dataset.labels, LABELS, strict=True)


@pytest.mark.parametrize("keys", ["x_train y_train x_test y_test", "trainX trainY valX valY"])
def test_an_npz_may_have_its_own_split(tmp_path, keys):
    arrays = IMAGES[:40], LABELS[:40], IMAGES[40:], LABELS[40:]
    np.savez(tmp_path / "a.npz", **dict(zip(keys.split(), arrays, strict=True)))
    assert_own_split(split_of(tmp_path / "a.npz"))


@pytest.mark.parametrize("part", ["train_val", "trainval", "train_test"])
def test_arrays_named_for_two_parts_are_not_tested_on_themselves(tmp_path, part):
    np.savez(tmp_path / "a.npz", **{f"x_{part}": IMAGES, f"y_{part}": LABELS})
    split = split_of(tmp_path / "a.npz")
    assert len(split.train) + len(split.test) == len(IMAGES)


@pytest.mark.parametrize("array", [IMAGES[0], IMAGES[0].ravel(), np.dstack([IMAGES[0]] * 3)])
def test_an_npy_may_hold_one_input(tmp_path, array):
    np.save(tmp_path / "one.npy", array)
    inputs = load_inputs(str(tmp_path / "one.npy"), dataset_of(write_idx(tmp_path)).schema)
    np.testing.assert_array_equal(inputs.images, IMAGES[:1])


def test_the_digits_are_scikit_learns():
    ours, theirs = dataset_of("digits"), load_digits()
    np.testing.assert_array_equal(ours.images, theirs.images)
    np.testing.assert_array_equal(ours.labels, theirs.target)


def test_npz_groups(tmp_path):
    np.savez(tmp_path / "a.npz", X=IMAGES, y=LABELS, writer=np.arange(60) // 10)
    split = split_of(tmp_path / "a.npz", groups="writer")
    assert not set(split.train.groups) & set(split.test.groups)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": IMAGES}, "labels"),
        ({"y": LABELS}, "Name it X"),
        ({"X": IMAGES, "y": LABELS[:9]}, "60 rows but 9 labels"),
        ({"X": IMAGES, "y": LABELS.astype(object)}, "pickled"),
        ({"X": np.where(VALUES == 16, np.nan, VALUES), "y": LABELS}, "NaN in row 2"),
    ],
)
def test_bad_npz_files(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(DataError, match=message):
        dataset_of(tmp_path / "a.npz")


def test_test_images_of_another_shape_are_refused(tmp_path):
    np.savez(tmp_path / "turned.npz", X=IMAGES.transpose(0, 2, 1), y=LABELS)
    with pytest.raises(DataError, match=r"7x8.*8x7"):
        split_of(write_idx(tmp_path), tmp_path / "turned.npz")
