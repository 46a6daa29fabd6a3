"""Which column of a table is what, and what becomes of gaps, categories and copies."""

import numpy as np
import pandas as pd
import pytest

from pixrex.errors import DataError
from pixrex.io.inputs import rows_from
from pixrex.io.loading import load_dataset, load_inputs
from pixrex.settings.evolve import EvolveSettings
from tests.io.samples import dataset_of, digits, split_of

ROWS = 90
RANDOM = np.random.default_rng(0)
NOISE = pd.DataFrame(RANDOM.normal(size=(ROWS, 2)).round(3), columns=["a", "b"])
FLAG, OTHER_FLAG = RANDOM.integers(2, size=(2, ROWS))
GRADE = RANDOM.integers(1, 4, ROWS)
AGE = RANDOM.integers(18, 80, ROWS)
SEX = RANDOM.choice(["M", "F"], ROWS)
TOWN = RANDOM.choice(["Ayr", "Ely", "Rye"], ROWS)
IN_ORDER = np.repeat(list("xyz"), ROWS // 3)
RISING = 1000 + np.cumsum(RANDOM.integers(1, 5, ROWS))


@pytest.fixture
def write(tmp_path):
    def write(table, name="table.csv", **options):
        pd.DataFrame(table).to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return write


def roles(path, **settings):
    sides = dataset_of(path, **settings).schema.side_columns
    return {side.name or side.position + 1: side.role for side in sides}


@pytest.mark.parametrize(
    ("table", "label"),
    [
        ({"age": AGE, "sex": SEX, **NOISE, "ill": FLAG}, "ill"),
        ({"sex": OTHER_FLAG, **NOISE, "ill": FLAG}, "ill"),
        ({"grade": GRADE, **NOISE, "town": TOWN}, "town"),
        ({"age": AGE, "town": TOWN, "income": np.where(FLAG, ">50K", "<=50K")}, "income"),
        ({"outcome": FLAG, "sex": SEX, "age": AGE}, "outcome"),
        ({"target": GRADE, "class": TOWN, "smoker": FLAG}, "target"),
        ({"sex": SEX, "town": TOWN, "left": np.where(FLAG, "Yes", "No")}, "left"),
        ({"kind": TOWN, **NOISE}, "kind"),
        ({**NOISE, "quality": GRADE}, "quality"),
        ({"species": TOWN, **NOISE, "sex": SEX}, "species"),
        ({"hair": FLAG, **NOISE, "class_type": GRADE}, "class_type"),
        ({"class": SEX, "cap": TOWN, "stalk": TOWN[::-1]}, "class"),
    ],
)
def test_ordinary_tables_need_no_flag(write, table, label):
    assert roles(write(table)) == {label: "label"}


def test_without_a_header_the_last_column_is_the_label(write):
    assert roles(write({"age": AGE, "sex": SEX, **NOISE, "y": GRADE}, header=False)) == {5: "label"}


@pytest.mark.parametrize(
    ("table", "candidates"),
    [
        ({"class": GRADE, **NOISE, "survived": FLAG}, ["class", "survived"]),
        ({"died": FLAG, "sex": SEX, **NOISE, "port": TOWN}, ["died", "sex", "port"]),
        ({"died": FLAG, **NOISE, "children": GRADE}, ["died", "children"]),
        ({"age": AGE, "sex": SEX, "price": NOISE.a}, ["sex"]),
        ({"class": TOWN, "sex": SEX, "lived": SEX[::-1]}, ["class", "lived"]),
        ({"category": TOWN, **NOISE, "stars": GRADE}, ["category", "stars"]),
        ({"ill": FLAG, **NOISE, "smokes": OTHER_FLAG}, ["ill", "smokes"]),
        ({"ill": FLAG, **NOISE, "sex": SEX}, ["ill", "sex"]),
        ({"lived": FLAG, "class": TOWN, **NOISE}, ["lived", "class"]),
        ({"class": TOWN, "lived": FLAG, "port": TOWN[::-1], **NOISE}, ["class", "lived", "port"]),
    ],
)
def test_a_label_in_doubt_is_asked_for(write, table, candidates):
    with pytest.raises(DataError, match=".*".join([*candidates, "--label"])):
        dataset_of(write(table))


def test_a_last_column_of_0_and_1_is_no_pixel_among_a_few_like_it(write):
    flags = {name: RANDOM.permutation(FLAG) for name in "cdef"}
    assert roles(write({"grade": GRADE, **flags, **NOISE, "y": FLAG}, header=False)) == {8: "label"}


def test_a_quantity_is_no_label(write):
    with pytest.raises(DataError, match=r"\(target\), is a quantity"):
        dataset_of(write({**NOISE, "target": RISING}))


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("usage", AGE, None),
        ("group", GRADE, None),
        ("train", FLAG, None),
        ("is_train", FLAG, "split"),
        ("store_id", GRADE, None),
        ("smoker", np.where(FLAG, "yes", "no"), None),
        ("children", np.array(["0", "1", "2", "3+"])[GRADE], None),
        ("S.No", RANDOM.permutation(ROWS), "id"),
        ("whatever", RANDOM.permutation(ROWS), "id"),
        ("Sample code number", np.r_[RISING[1:], RISING[1]], "id"),
        ("patient_id", np.arange(ROWS) // 3, "groups"),
        ("mouse id", np.arange(ROWS) // 3, "groups"),
        ("visited", [f"{day % 9 + 1:02}.03.2021" for day in range(ROWS)], "unused"),
        ("remark", [f"seen, and {row} said" for row in range(ROWS)], "unused"),
        ("comment", ["word " * 30_000, *[""] * (ROWS - 1)], "unused"),
        ("spare", [""] * ROWS, "unused"),
        ("species", np.strings.upper(IN_ORDER), "unused"),
    ],
)
def test_a_column_is_a_feature_unless_a_rule_says_otherwise(write, name, cells, role):
    assert roles(write({**NOISE, name: cells, "label": IN_ORDER})).get(name) == role


@pytest.mark.parametrize("cells", [RISING, np.arange(ROWS) * 0.02], ids=["codes", "clock"])
def test_a_column_that_orders_the_labels_is_asked_about(write, cells):
    path = write(pd.DataFrame({"t": cells, **NOISE, "label": IN_ORDER}).sample(frac=1))
    with pytest.raises(DataError, match=r"--id t\b.*--feature t\b"):
        dataset_of(path)
    assert roles(path, id=["t"]) == {"t": "id", "label": "label"}
    assert dataset_of(path, drop=["t", "b"]).schema.columns == ("a",)
    assert dataset_of(path, feature=["t"]).schema.columns == ("t", "a", "b")
    with pytest.raises(DataError, match="--id and --drop both name"):
        dataset_of(path, id=["t"], drop=["1"])


def test_a_unit_is_dropped_if_every_number_has_it(write):
    weights = [f"{weight} kg" for weight in NOISE.a]
    assert (dataset_of(write({"w": weights, "label": FLAG})).values[:, 0] == NOISE.a).all()
    with pytest.raises(DataError, match=r"not a number, in column 1 \(w\)"):
        dataset_of(write({"w": [*weights[1:], "3 lb"], "label": FLAG}))


def test_beside_pixels_other_columns_are_left_out(write):
    values, labels = digits(ROWS)
    path = write(pd.DataFrame(values).add_prefix("p").assign(font=TOWN, fold=GRADE, label=labels))
    assert load_dataset(EvolveSettings(data=str(path))).shape == (8, 8)
    assert len(dataset_of(path).schema.features) == 66


def test_a_table_of_text_alone(write):
    table = {"class": SEX, "cap": TOWN, "stalk": TOWN[::-1]}
    headed, bare = write(table), write(table, "bare.csv", header=False)
    np.testing.assert_array_equal(dataset_of(headed).values, dataset_of(bare, label="1").values)


@pytest.mark.parametrize("mark", ["", "NA", "?", "n/a", "#DIV/0!"])
def test_gaps_are_filled_from_training_rows_alone(write, mark):
    table = NOISE.assign(c=NOISE.a, d=NOISE.b, town=TOWN, label=FLAG)
    table.iloc[:20, :4], table.iloc[70:80, 4] = np.nan, None
    split = split_of(write(table, na_rep=mark))
    train, test = (table.iloc[part.ids.astype(int) - 1] for part in (split.train, split.test))
    assert len(train) + len(test) == ROWS
    towns = pd.get_dummies(test.town.fillna(train.town.mode()[0]))
    np.testing.assert_allclose(split.test.values[:, 0], test.a.fillna(train.a.median()))
    np.testing.assert_array_equal(split.test.values[:, 4:], towns)
    assert any(note.startswith("Filled") for note in split.notes)


def test_inputs_keep_every_row_under_its_own_number(write, tmp_path):
    train = dataset_of(write({"town": TOWN, **NOISE, "label": FLAG}))
    (tmp_path / "new.csv").write_text("b,a,town\nNA,NA,NA\n1,2,RYE\n,,\n,,Ayr\n3,4,Hull\n")
    inputs = load_inputs(str(tmp_path / "new.csv"), train.schema)
    assert inputs.ids.tolist() == ["1", "2", "4", "5"]
    assert inputs.values[[1, 3]].tolist() == [[0, 0, 1, 2, 1], [0, 0, 0, 4, 3]]
    assert "town=Hull" in inputs.notes[-1]
    frame = pd.read_csv(tmp_path / "new.csv").drop(index=2)
    np.testing.assert_array_equal(rows_from(frame, train.schema), inputs.values)
    np.testing.assert_array_equal(rows_from(["Rye", 2, 1], train.schema), inputs.values[1:2])
    np.testing.assert_array_equal(rows_from(inputs.values, train.schema), inputs.values)


@pytest.mark.parametrize("names", [range(400, 480, 10), [401.5, 403, 410, 411, 450, 470, 471, 490]])
def test_a_header_may_be_numbers(write, names):
    spectra = pd.DataFrame(RANDOM.normal(size=(ROWS, 8)), columns=names)
    train = dataset_of(write(spectra.assign(tree=TOWN)))
    assert len(train) == ROWS
    assert len(load_inputs(str(write(spectra[:1], "new.csv")), train.schema)) == 1


def test_a_stated_split_is_kept(write):
    path = write({**NOISE, "label": FLAG, "set": ["Train"] * 60 + ["val"] * 10 + ["test"] * 20})
    split = split_of(path)
    assert split.test.ids.tolist() == [str(row) for row in range(71, 91)]
    assert len(load_inputs(str(path), split.train.schema)) == ROWS


def sides_of(split, keys):
    train = keys[split.train.ids.astype(int) - 1]
    test = keys[split.test.ids.astype(int) - 1]
    return [set(train[~split.validation]), set(train[split.validation]), set(test)]


def test_copies_stay_on_one_side(write):
    originals = np.r_[np.arange(ROWS), np.arange(40), np.arange(40), np.arange(10)]
    path = write(NOISE.assign(label=FLAG).iloc[originals])
    split = split_of(path, validation_share=0.3)
    assert sum(map(len, sides_of(split, originals))) == ROWS
    assert split.validation.any() and len(split.test) == pytest.approx(60, abs=3)
    assert sum(map(len, sides_of(split_of(path, group_copies=False), originals))) > ROWS


def test_subjects_stay_on_one_side_along_with_their_copies(write):
    subjects = np.arange(ROWS) // 3
    table = NOISE.assign(subject=subjects, label=FLAG)
    table.iloc[3::6, :2] = table.iloc[::6, :2].to_numpy()
    assert sum(map(len, sides_of(split_of(write(table)), subjects // 2))) == 15


@pytest.mark.parametrize("pattern", ["voice_S{}_{}", "{}-{}.wav"])
def test_ids_may_start_with_their_subject(write, pattern):
    subjects = np.arange(ROWS) // 3
    names = [pattern.format(subject, row % 3) for row, subject in enumerate(subjects)]
    split = split_of(write({"name": names, **NOISE, "label": FLAG[subjects]}))
    parts = (split.train, split.test)
    assert sum(len({subjects[names.index(name)] for name in part.ids}) for part in parts) == 30
    by_class = [f"{label}_{row}" for row, label in enumerate(IN_ORDER)]
    assert dataset_of(write({"name": by_class, **NOISE, "label": IN_ORDER})).groups is None


def test_rows_with_one_id_are_a_group(write):
    ids = np.r_[RISING[1:], RISING[1]]
    dataset = dataset_of(write({"code": ids, **NOISE, "label": FLAG}))
    assert dataset.groups.tolist() == dataset.ids.tolist() == ids.astype(str).tolist()


def test_case_tells_codes_apart_but_not_words(write):
    table = {"sex": ["Male", "male", "FEMALE"] * 30, "gene": ["AA", "Aa", "aa"] * 30}
    dataset = dataset_of(write({**table, "label": FLAG}))
    assert dataset.schema.columns == ("sex=FEMALE", "gene=AA", "gene=Aa", "gene=aa")
    assert dataset.values[:3].tolist() == [[0, 1, 0, 0], [0, 0, 1, 0], [1, 0, 0, 1]]


def test_rows_that_must_repeat_are_no_copies(write):
    assert split_of(write({"sex": SEX, "town": TOWN, "label": FLAG})).train.groups is None


def test_labels_match_in_any_spelling(write):
    train = write(NOISE.assign(label=FLAG > 0))
    test = write(NOISE.assign(label=np.where(FLAG, "TRUE", "FALSE")), "excel.csv")
    split = split_of(train, test)
    np.testing.assert_array_equal(split.test.labels, split.train.labels)
    with pytest.raises(DataError, match=r"no label of a training class\. It has F, M"):
        split_of(train, write(NOISE.assign(label=SEX), "other.csv"))
