"""ARFF, LIBSVM and MATLAB files, workbooks with formulas, and labels in a file of their own."""

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from scipy.io import savemat
from scipy.sparse import csc_matrix
from sklearn.datasets import dump_svmlight_file

from pixrex.errors import DataError
from pixrex.io.loading import load_inputs
from tests.io.samples import dataset_of, digits, split_of, write_glyphs, write_rows

VALUES, LABELS = digits()
NAMES = np.array([f"class {label}" for label in LABELS])
ARFF = """% a comment
@relation weather
@attribute 'the sky' {clear, 'thick cloud'}
@attribute degrees integer
@attribute day date "yyyy-MM-dd"
@attribute play {yes, no, später}
@data
clear, 20.5, 2021-03-01, yes
'thick cloud', ?, 2021-03-02, no
{0 clear, 1 10.5, 2 2021-03-03, 3 später}
"""


def assert_digits(dataset, labels=LABELS):
    np.testing.assert_array_equal(dataset.values, VALUES)
    np.testing.assert_array_equal(dataset.labels, labels, strict=True)


def test_arff(tmp_path):
    (tmp_path / "a.arff").write_text(ARFF, "utf-8")
    dataset = dataset_of(tmp_path / "a.arff")
    assert dataset.schema.columns == ("the sky=thick cloud", "degrees")
    assert dataset.values.tolist() == [[0, 20.5], [1, 15.5], [0, 10.5]]
    assert dataset.labels.tolist() == ["yes", "no", "später"]


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_inputs_need_not_list_every_feature(tmp_path, zero_based):
    values = VALUES + np.eye(60, 64)
    dump_svmlight_file(values, LABELS, str(tmp_path / "train"), zero_based=zero_based)
    dump_svmlight_file(values[1:3], LABELS[1:3], str(tmp_path / "test"), zero_based=zero_based)
    split = split_of(tmp_path / "train", tmp_path / "test")
    np.testing.assert_array_equal(split.train.values, values)
    np.testing.assert_array_equal(split.test.values, values[1:3])
    np.testing.assert_array_equal(split.train.labels, LABELS, strict=True)


@pytest.mark.parametrize(
    ("variables", "labels"),
    [
        ({"X": VALUES, "Y": LABELS[:, None] * 1.0}, LABELS),
        ({"fea": csc_matrix(VALUES * 1.0), "gnd": LABELS, "about": "digits"}, LABELS),
        ({"data": VALUES, "labels": NAMES.astype(object)}, NAMES),
    ],
)
def test_matlab(tmp_path, variables, labels):
    savemat(tmp_path / "a.mat", variables)
    assert_digits(dataset_of(tmp_path / "a.mat"), labels)


def test_gaps_in_matlab_are_filled(tmp_path):
    savemat(tmp_path / "a.mat", {"X": [[1, 5], [np.nan, 6], [4, 7]], "y": [1, 2, 1]})
    dataset = dataset_of(tmp_path / "a.mat")
    inputs = load_inputs(str(tmp_path / "a.mat"), dataset.schema)
    assert dataset.values.tolist() == inputs.values.tolist() == [[1, 5], [2.5, 6], [4, 7]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.arff", ARFF.replace("20.5", "20%"), "ARFF.*line 8"),
        ("a.libsvm", "1 1:2 2:3\n1 2:1 1:3\n", "LIBSVM.*sorted"),
        ("a.mat", "1,2,3\n" * 50, "not a MATLAB file"),
    ],
)
def test_damage_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(DataError, match=message):
        dataset_of(tmp_path / name)


def test_a_formula_must_have_been_calculated(tmp_path):
    book = Workbook()
    for row in [["a", "twice", "label"], [1, "=2*A2", "x"], [2, "=2*A3", "y"]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(DataError, match=r"B2 .*calculate, and save"):
        dataset_of(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        (LABELS[:, None], LABELS),
        ([LABELS], LABELS),
        ([["kind"], *NAMES[:, None]], NAMES),
        ([["", "kind"], *enumerate(NAMES)], NAMES),
    ],
)
def test_labels_in_a_file_of_their_own(tmp_path, rows, labels):
    data, file = write_rows(tmp_path / "x.txt", VALUES, " "), write_rows(tmp_path / "y.txt", rows)
    split = split_of(data, data, labels=str(file), test_labels=str(file))
    assert_digits(split.train, labels)
    assert_digits(split.test, labels)
    assert len(load_inputs(str(data), split.train.schema)) == 60


def test_arrays_take_labels_from_a_file_of_the_same_length(tmp_path):
    np.savez(tmp_path / "x.npz", VALUES)
    np.savez(tmp_path / "y.npz", LABELS)
    assert_digits(dataset_of(tmp_path / "x.npz", labels=str(tmp_path / "y.npz")))
    with pytest.raises(DataError, match="59 labels, but the data has 60 rows"):
        dataset_of(tmp_path / "x.npz", labels=str(write_rows(tmp_path / "y", LABELS[1:, None])))


def test_labels_are_joined_by_id(tmp_path):
    ids = [f"s{row}" for row in range(60)]
    pd.DataFrame(VALUES, ids).add_prefix("p").to_csv(tmp_path / "x.csv")
    pd.Series(NAMES, ids, name="kind")[::-1].to_csv(tmp_path / "y.csv")
    assert_digits(dataset_of(tmp_path / "x.csv", labels=str(tmp_path / "y.csv")), NAMES)
    pd.Series(NAMES, ids, name="kind")[1:].to_csv(tmp_path / "y.csv")
    with pytest.raises(DataError, match="no label for the ID s0"):
        dataset_of(tmp_path / "x.csv", labels=str(tmp_path / "y.csv"))


def test_a_flat_folder_takes_labels_by_file_name(tmp_path):
    folder = write_glyphs(tmp_path / "glyphs", each=3) / "L"
    file = write_rows(tmp_path / "y.csv", [["id", "kind"], ["L2", "b"], ["L0", "a"], ["L1", "a"]])
    assert dataset_of(folder, labels=str(file)).labels.tolist() == ["a", "a", "b"]
