import gzip
import struct

import numpy as np
import pytest
from PIL import Image

from pixrex.errors import DataError
from pixrex.io.loading import load_inputs
from pixrex.io.pictures import read_pixels
from tests.io.samples import (
    dataset_of,
    digits,
    enlarged_digits,
    glyph,
    split_of,
    write_glyphs,
    write_rows,
)


def test_each_class_may_have_its_own_train_and_test(tmp_path):
    for name in "LT":
        for part, count in ("train", 3), ("test", 1):
            (tmp_path / name / part).mkdir(parents=True)
            for number in range(count):
                glyph(name, pen=3 + number).save(tmp_path / name / part / f"{number}.png")
    split = split_of(tmp_path)
    assert (len(split.train), split.test.ids.tolist()) == (6, ["L/test/0.png", "T/test/0.png"])


def test_validation_rows_beside_test_rows_are_trained_on(tmp_path):
    values, labels = digits()
    parts = {"train": slice(30), "val": slice(30, 50), "test": slice(50, 60)}
    arrays = {f"x_{k}": values[v] for k, v in parts.items()}
    np.savez(tmp_path / "all.npz", **arrays, **{f"y_{k}": labels[v] for k, v in parts.items()})
    np.testing.assert_array_equal(split_of(tmp_path / "all.npz").train.values, values[:50])
    for seed, part in enumerate(parts):
        write_glyphs(tmp_path / "files" / part, each=2, seed=seed)
    split = split_of(tmp_path / "files")
    assert (len(split.train), len(split.test)) == (12, 6)


def test_labels_from_file_names(tmp_path):
    for number, name in enumerate("LTLT"):
        glyph(name, pen=3 + number).save(tmp_path / f"scan_{name}_{number}.png")
    glyph("7").save(tmp_path / "preview.png")
    trained = dataset_of(tmp_path, label_regex="_(.+)_")
    assert trained.labels.tolist() == list("LLTT")
    assert load_inputs(str(tmp_path / "scan_T_1.png"), trained.schema).labels.tolist() == ["T"]
    assert len(load_inputs(str(tmp_path), trained.schema)) == 5
    for regex, cause in ("_(", "not a regular expression"), ("xyz", "matches no file name"):
        with pytest.raises(DataError, match=cause):
            dataset_of(tmp_path, label_regex=regex)


def test_a_list_beside_inputs_labels_them_if_it_names_them_all(tmp_path):
    for name in "LT":
        glyph(name).save(tmp_path / f"{name}.png")
    (tmp_path / "labels.csv").write_text("file,label\nL.png,1\nT.png,NaN\n")
    schema = dataset_of(tmp_path).schema
    assert load_inputs(str(tmp_path), schema).labels.tolist() == ["1", "NaN"]
    glyph("7").save(tmp_path / "new.png")
    inputs = load_inputs(str(tmp_path), schema)
    assert (len(inputs), len(inputs.labels)) == (3, 0)


def test_qmnists_labels_are_its_first_column(tmp_path):
    values, labels = digits()
    images = struct.pack(">4I", 0x803, 60, 8, 8) + values.tobytes()
    columns = np.column_stack([labels, np.arange(60)]).astype(">i4")
    (tmp_path / "q-images-idx3-ubyte").write_bytes(images)
    beside = tmp_path / "q-labels-idx2-int.gz"
    beside.write_bytes(gzip.compress(struct.pack(">3I", 0xC02, 60, 2) + columns.tobytes()))
    np.testing.assert_array_equal(dataset_of(tmp_path).labels, labels)
    moved = beside.rename(tmp_path / "other-idx2-int.gz")
    read = dataset_of(tmp_path / "q-images-idx3-ubyte", labels=str(moved))
    np.testing.assert_array_equal(read.labels, labels)


def test_a_mistyped_exif_tag_does_not_stop_the_turn(tmp_path):
    turn, resolution_as_text = (
        b"\x01\x12\0\x03\0\0\0\x01\0\x06\0\0",
        b"\x01\x1a\0\x02\0\0\0\x0372\0\0",
    )
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x02" + turn + resolution_as_text + b"\0\0\0\0"
    glyph("L").rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=exif, quality=95)
    assert np.abs(read_pixels(tmp_path / "turned.jpg") - read_pixels(glyph("L"))).mean() < 2


def test_copies_of_a_picture_stay_on_one_side(tmp_path):
    for number, page in enumerate(enlarged_digits(24, side=32, margin=8)[0]):
        folder, image = tmp_path / "ab"[number % 2], Image.fromarray(page)
        folder.mkdir(exist_ok=True)
        image.save(folder / f"{number}.png")
        image.rotate(4, 2, fillcolor=255).save(folder / f"{number + 100}.jpg")
        image.transpose(0).save(folder / f"{number}_flipped.png")
    split = split_of(tmp_path)
    train, test = (
        {int(name[2:-4].removesuffix("_flipped")) % 100 for name in part.ids}
        for part in (split.train, split.test)
    )
    assert test and not train & test


def test_measurements_are_not_folded_unless_a_shape_is_given(tmp_path):
    strokes = np.random.default_rng(0).normal(size=(90, 8, 2)).cumsum(axis=1).reshape(90, 16)
    np.savez(tmp_path / "pen.npz", X=strokes, y=np.arange(90) % 2)
    with pytest.raises(DataError, match=r"not alike, as pixels are.*--shape 4x4"):
        _ = dataset_of(tmp_path / "pen.npz").images
    assert dataset_of(tmp_path / "pen.npz", shape="4x4").shape == (4, 4)


def test_a_listed_file_without_a_label_is_left_out(tmp_path):
    paths = sorted(write_glyphs(tmp_path, each=2).glob("*/*"))
    rows = [[path.relative_to(tmp_path), path.parent.name] for path in paths]
    rows[2][1] = ""
    listed = write_rows(tmp_path / "labels.csv", [["file", "label"], *rows])
    assert dataset_of(listed).labels.tolist() == list("77LTT")
