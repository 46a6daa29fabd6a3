import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from pixrex.data.splits import choose_validation, hold_out, identical_rows
from pixrex.errors import DataError
from tests.io.samples import digits, split_of, write_rows

VALUES, LABELS = digits()


def write_table(path, labels, values=VALUES):
    header = [*(f"p{number}" for number in range(64)), "label"]
    rows = [[*row, label] for row, label in zip(values, labels, strict=False)]
    return write_rows(path, [header, *rows])


@pytest.mark.parametrize("stratify", [True, False])
def test_the_split_is_scikit_learns(stratify):
    values, labels = load_digits(return_X_y=True)
    expected = train_test_split(
        values, labels, test_size=0.33, random_state=3, stratify=labels if stratify else None
    )
    split = split_of("digits", seed=3, stratify=stratify)
    found = split.train.values, split.test.values, split.train.labels, split.test.labels
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    assert split.validation.sum() == 180


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    counts=st.lists(st.sampled_from([1, 1, 2, 3, 5, 40, 200]), min_size=1, max_size=8),
    share=st.sampled_from([0.01, 0.33, 0.5, 0.9]),
    stratify=st.booleans(),
    seed=st.integers(0, 9),
)
def test_any_class_sizes_can_be_split(counts, share, stratify, seed):
    counts = np.array([2, *counts])
    labels = np.repeat(np.arange(len(counts)), counts)
    train, test = hold_out(labels, None, share, stratify, seed)
    assert sorted([*train, *test]) == list(range(len(labels)))
    assert len(train) and len(test)
    assert (counts[labels[test]] > 1).all()
    validation = choose_validation(labels, None, min(share, 0.5), seed)
    assert set(labels[~validation]) == set(labels)


@pytest.mark.parametrize("seed", range(5))
def test_groups_are_never_split(seed):
    random = np.random.default_rng(seed)
    labels, groups = random.integers(0, 5, 600), random.integers(0, 30, 600)
    labels[groups == 7] = 9
    train, test = hold_out(labels, groups, 0.33, True, seed)
    validation = choose_validation(labels[train], groups[train], 0.15, seed)
    parts = [set(groups[rows]) for rows in (train[~validation], train[validation], test)]
    assert sum(map(len, parts)) == 30
    assert 7 in parts[0]
    assert len(test) == pytest.approx(200, abs=30)
    assert validation.sum() == pytest.approx(60, abs=20)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    rows=st.lists(st.tuples(st.integers(0, 2), st.integers(0, 60)), min_size=30, max_size=120),
    stratify=st.booleans(),
)
def test_groups_of_any_sizes_leave_every_class_in_training(rows, stratify):
    labels, groups = np.array([*rows, (0, 61), (0, 62)]).T
    train, test = hold_out(labels, groups, 0.33, stratify, 0)
    assert len(test) and not set(groups[train]) & set(groups[test])
    assert set(labels[train]) == set(labels)


def test_identical_rows_are_those_that_numpy_finds():
    values = np.random.default_rng(0).integers(-4, 5, (500, 3)) * 0.5
    values[::2] *= -1  # which makes some zeros negative
    expected = np.unique(values + 0, axis=0, return_inverse=True)[1]
    groups = identical_rows(values)
    np.testing.assert_array_equal(
        np.equal.outer(groups, groups), np.equal.outer(expected, expected)
    )


def test_groups_come_from_a_column(tmp_path):
    rows = [[*row, LABELS[n], f"w{n // 10}"] for n, row in enumerate(VALUES)]
    split = split_of(write_rows(tmp_path / "a.csv", rows), groups="66")
    assert (len(set(split.train.groups)), len(set(split.test.groups))) == (4, 2)
    assert split.train.shape == (8, 8)


def test_groups_that_are_classes_cannot_be_held_out():
    with pytest.raises(DataError, match="--groups"):
        hold_out(LABELS, LABELS, 0.33, True, 0)


def test_a_limit_samples_training_rows_only():
    whole, limited = split_of("digits"), split_of("digits", limit=50)
    assert np.bincount(limited.train.labels).tolist() == [5] * 10
    assert set(limited.train.ids) <= set(whole.train.ids)
    np.testing.assert_array_equal(limited.test.ids, whole.test.ids)
    with pytest.raises(DataError, match="10 classes"):
        split_of("digits", limit=5)


def test_one_class_is_an_error(tmp_path):
    with pytest.raises(DataError, match="only one class"):
        split_of(write_table(tmp_path / "a.csv", [7] * 60))


def test_test_data_changes_nothing_on_the_training_side(tmp_path):
    train = write_table(tmp_path / "train.csv", LABELS)
    usual = split_of(train, write_table(tmp_path / "a.csv", LABELS))
    odd = split_of(train, write_table(tmp_path / "b.csv", ["X", 1, 11], 100.5 - VALUES))
    assert odd.train.schema == usual.train.schema
    np.testing.assert_array_equal(odd.train.labels, usual.train.labels, strict=True)
    np.testing.assert_array_equal(odd.train.values, usual.train.values, strict=True)
    assert odd.test.labels.tolist() == [-1, 1, 11]
    assert "2 rows: X (shown as -1), 11." in odd.notes[-2]
    assert "a background of 100.5, but the training data has one of 0" in odd.notes[-1]
    assert "60 test rows of 60" in usual.notes[-1]


def test_test_labels_are_text_beside_text(tmp_path):
    train = write_table(tmp_path / "train.csv", ["1", "01", "+"] * 20)
    split = split_of(train, write_table(tmp_path / "test.csv", [1, 1]))
    assert (split.test.labels == split.train.labels[0]).all()


def test_test_data_needs_labels(tmp_path):
    with pytest.raises(DataError, match="lacks labels"):
        split_of("digits", write_rows(tmp_path / "test.csv", VALUES))


@pytest.mark.parametrize(("factor", "is_noted"), [(1 / 16, True), (0.5, False), (15.9, True)])
def test_test_images_on_another_scale_are_noted(tmp_path, factor, is_noted):
    train = write_table(tmp_path / "train.csv", LABELS)
    test = write_table(tmp_path / "test.csv", LABELS, VALUES * factor)
    assert any("has 0 to 16" in note for note in split_of(train, test).notes) == is_noted
