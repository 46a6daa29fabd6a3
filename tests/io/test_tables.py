import gzip

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from pixrex.data import limits
from pixrex.errors import DataError
from pixrex.io.loading import load_inputs
from pixrex.io.tables import cells
from pixrex.io.tables.numbers import to_number, to_numbers
from tests.io.samples import dataset_of, digits, split_of, write_rows

VALUES, LABELS = digits()
NAMES = [f"p{number}" for number in range(64)]
LAST = [[*row, label] for row, label in zip(VALUES, LABELS, strict=True)]
FIRST = [[label, *row] for row, label in zip(VALUES, LABELS, strict=True)]
HEADED = [[*NAMES, "label"], *LAST]
FRAME = pd.DataFrame(VALUES, columns=NAMES).assign(label=LABELS)
MEASURES = np.random.default_rng(0).normal(500, 900, (60, 5)).round(4)


def numbered(rows, numbers):
    return [[number, *row] for number, row in zip(numbers, rows, strict=False)]


def assert_digits(dataset):
    np.testing.assert_array_equal(dataset.values, VALUES, strict=True)
    np.testing.assert_array_equal(dataset.labels, LABELS, strict=True)
    assert dataset.shape == (8, 8)


LAYOUTS = {
    "label last": LAST,
    "label first": FIRST,
    "header": HEADED,
    "header, label first": [["label", *NAMES], *FIRST],
    "label with an unknown name": [["chiffre", *NAMES], *FIRST],
    "label in the middle": [[*row[:30], row[-1], *row[30:-1]] for row in HEADED],
    "title": [["Scanned digits"], ["batch 7", "2024"], [], *HEADED],
    "title without header": [["Scanned digits"], *LAST],
    "numbers as names": [[*range(400, 720, 5), "Class"], *LAST],
    "units": [HEADED[0], ["px"] * 64 + [""], *LAST],
    "no units": [HEADED[0], ["-"] * 65, *LAST],
    "empty rows": [*HEADED[:9], [], [""] * 65, *HEADED[9:], [], []],
    "header again": [*HEADED[:30], HEADED[0], *HEADED[30:]],
    "footnote": [*HEADED, ["Source: our scanner"]],
    "comment": [*HEADED[:9], ["# second batch"], *HEADED[9:]],
    "totals": [*HEADED, [*VALUES.sum(axis=0), "Total"]],
    "totals without a label": [*numbered(HEADED, ["id", *range(99)]), ["Sum", *VALUES.sum(0)]],
    "trailing delimiter": [[*row, ""] for row in HEADED],
    "row numbers": numbered(LAST, range(1, 99)),
    "row numbers, label first": numbered(FIRST, range(99)),
    "scattered IDs": numbered(LAST, np.random.default_rng(0).permutation(9000)),
    "text IDs": numbered(LAST, [f"scan-{number}" for number in range(99)]),
    "named ID": numbered(HEADED, ["ImageId", *range(500, 0, -7)]),
    "file names as IDs": numbered(HEADED, ["file", *(f"{number}.png" for number in range(99))]),
    "R's row names": [HEADED[0], *numbered(LAST, [f'"{number}"' for number in range(1, 99)])],
    "writers": numbered(HEADED, ["writer", *[1, 2, 3] * 20]),
    "quotes": [[f'"{cell}"' for cell in row] for row in HEADED],
    "floats": [[f"{cell:.18e}" for cell in row] for row in LAST],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("parser", ["numpy", "pandas"])
def test_layouts_read_alike(tmp_path, monkeypatch, layout, parser):
    if parser == "pandas":
        monkeypatch.setattr(cells, "BLOCK_LENGTH", 5000)  # then the file is not small
    assert_digits(dataset_of(write_rows(tmp_path / "digits.csv", LAYOUTS[layout])))


@pytest.mark.parametrize("delimiter", ["\t", ";", " ", "   ", ", ", "|"])
@pytest.mark.parametrize("layout", ["label first", "title"])
def test_delimiters_read_alike(tmp_path, layout, delimiter):
    assert_digits(dataset_of(write_rows(tmp_path / "digits.txt", LAYOUTS[layout], delimiter)))


WRITERS = {
    "index.csv": FRAME.to_csv,
    "packed.csv.gz": lambda path: FRAME.to_csv(path, index=False),
    "windows.csv": lambda path: FRAME.to_csv(path, encoding="utf-8-sig", lineterminator="\r\n"),
    "numbered.csv": pd.DataFrame(LAST).to_csv,
    "joined.csv": FRAME.set_axis([*range(30)] * 2).to_csv,
    "joined often.csv": FRAME.set_axis([*range(6)] * 10).to_csv,
    "joined and numbered.csv": pd.DataFrame(LAST, [*range(30)] * 2).to_csv,
    "labels as index.csv": pd.DataFrame(VALUES, LABELS, NAMES).to_csv,
    "twice through R.csv": FRAME.assign(X=range(600, 0, -10))[["X", *FRAME]].to_csv,
    "book.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1),
    "numpy.txt": lambda path: np.savetxt(path, LAST, header=" ".join(HEADED[0])),
}


@pytest.mark.parametrize("name", WRITERS)
def test_what_other_programs_write(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_digits(dataset_of(tmp_path / name))


def test_blocks_of_different_types_join(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "BLOCK_LENGTH", 1000)
    monkeypatch.setattr(cells, "BLOCK_LENGTH_A_COLUMN", 20)
    frame = FRAME.astype({"p20": float})
    frame.loc[35, "p20"] = -0.1
    frame.to_csv(tmp_path / "mixed.csv", float_format="%g")
    np.testing.assert_array_equal(dataset_of(tmp_path / "mixed.csv").values, frame[NAMES])


@pytest.mark.parametrize(
    ("delimiter", "decimal", "thousands"),
    [(";", ",", ""), (";", ",", "."), ("\t", ",", " "), (" ", ",", ""), (",", ".", ",")],
)
@pytest.mark.parametrize("repeats", [1, 3])
def test_decimal_and_thousands_marks(tmp_path, delimiter, decimal, thousands, repeats):
    marks = str.maketrans({".": decimal, ",": thousands})
    measures = np.tile(np.c_[MEASURES, np.abs(MEASURES[:, 0]).round()], repeats)
    written = [
        [f"{value:,}".removesuffix(".0").translate(marks) for value in row] for row in measures
    ]
    quote = '"' if delimiter == "," else ""
    rows = [[*(quote + cell + quote for cell in row), "ab"[n % 2]] for n, row in enumerate(written)]
    path = write_rows(tmp_path / "measures.csv", rows, delimiter)
    np.testing.assert_array_equal(dataset_of(path).values, measures)


def test_labels_keep_their_marks_beside_decimal_commas(tmp_path):
    labels = [".", ",", "a.b,c"] * 20
    frame = pd.DataFrame(MEASURES, columns=list("abcde")).assign(label=labels)
    frame.to_csv(tmp_path / "a.csv", sep=";", decimal=",")
    dataset = dataset_of(tmp_path / "a.csv")
    np.testing.assert_array_equal(dataset.values, MEASURES)
    assert dataset.labels.tolist() == labels


@pytest.mark.parametrize("thousands", ["", ".", ","])
def test_numbers_read_in_bulk_as_one_by_one(thousands):
    written = "1|-2.5|3,5|1.234|1,234|1.234,5|1,234,567|1e3|1e999|1_0|nan|.|-|e|1-2|+.5|5.|"
    for cell in written.split("|"):
        expected = [7, to_number(cell, thousands)]
        np.testing.assert_array_equal(to_numbers(["7", cell], thousands), expected)


def test_very_long_rows(tmp_path):
    values = np.random.default_rng(0).normal(size=(14, 1500)).round(5)
    rows = [["Spectra"], *([*row, "ab"[number % 2]] for number, row in enumerate(values))]
    np.testing.assert_array_equal(dataset_of(write_rows(tmp_path / "a.csv", rows)).values, values)


def test_gaps_in_a_wide_table_leave_its_labels_alone(tmp_path):
    frame = FRAME.assign(p9=FRAME.p9.mask(LABELS == 3), label=["NA", "EU", "?"] * 20)
    frame.to_csv(tmp_path / "a.csv", index=False, na_rep="NA")
    dataset = dataset_of(tmp_path / "a.csv")
    assert dataset.labels.tolist() == frame.label.tolist()
    np.testing.assert_array_equal(dataset.values, frame[NAMES].fillna(frame.p9.median()))


def test_a_table_may_be_wider_than_an_image(tmp_path):
    np.savez(tmp_path / "genes.npz", X=np.eye(4, 130 * 130), y=list("abab"))
    dataset = dataset_of(tmp_path / "genes.npz")
    assert dataset.values.shape == (4, 16_900)
    with pytest.raises(DataError, match="16,900 pixels an image, and the limit"):
        _ = dataset.images


def test_a_mark_that_could_be_either_is_refused(tmp_path):
    path = write_rows(tmp_path / "areas.csv", [["1.234", "a"], ["987", "b"]] * 5, ";")
    with pytest.raises(DataError, match=r"1\.234.*thousands"):
        dataset_of(path)


@pytest.mark.parametrize("name", ["glyphs.csv", "glyphs.tsv", "glyphs.xlsx"])
@pytest.mark.parametrize("header", [True, False])
def test_text_labels_come_back_unchanged(tmp_path, name, header):
    labels = ["NA", "01", "1", "+", "=", "#", ",", '"', "é", "null", ";", "-"] * 5
    frame = FRAME.assign(label=labels)[["label", *NAMES]]
    if name.endswith("xlsx"):
        frame.to_excel(tmp_path / name, index=False, header=header)
    else:
        frame.to_csv(tmp_path / name, index=False, header=header, sep=",\t"["tsv" in name])
    dataset = dataset_of(tmp_path / name)
    assert dataset.labels.tolist() == labels
    np.testing.assert_array_equal(dataset.values, VALUES)


def test_a_bare_quotation_mark_is_a_label(tmp_path):
    labels = ['"', "#"] * 30
    path = write_rows(tmp_path / "marks.tsv", numbered(VALUES, labels), "\t")
    assert dataset_of(path).labels.tolist() == labels


def test_labels_padded_with_zeros_stay_text(tmp_path):
    labels = [f"{label:02}" for label in LABELS]
    assert dataset_of(write_rows(tmp_path / "a.csv", numbered(VALUES, labels))).labels[1] == "01"


def test_the_largest_sheet_is_read(tmp_path):
    book = Workbook()
    book.active.append(["About this study"])
    sheet = book.create_sheet("Scans")
    for row in HEADED:
        sheet.append(row)
    book.save(tmp_path / "study.xlsx")
    assert "Scans" in split_of(tmp_path / "study.xlsx").notes[0]


@pytest.mark.parametrize("name", ["area", "row", "index", None])
def test_features_are_not_mistaken_for_ids(tmp_path, name):
    first = np.sort(np.random.default_rng(0).choice(5000, 60, replace=False))
    first = first // 500 if name in ("row", "index") else first
    frame = pd.DataFrame(MEASURES, columns=list("abcde")).assign(kind=["x", "z"] * 30)
    frame.insert(0, name, first)
    frame.to_csv(tmp_path / "shapes.csv", index=False, header=name is not None)
    np.testing.assert_array_equal(dataset_of(tmp_path / "shapes.csv").values[:, 0], first)


def test_a_feature_named_x_after_an_index_is_kept(tmp_path):
    frame = pd.DataFrame({"X": np.arange(60) % 7, "a": MEASURES[:, 0], "label": LABELS})
    frame.to_csv(tmp_path / "a.csv")
    assert dataset_of(tmp_path / "a.csv").schema.columns == ("X", "a")


def test_a_short_table_may_have_its_labels_as_the_index(tmp_path):
    pd.DataFrame(VALUES, LABELS, NAMES)[:40].to_csv(tmp_path / "a.csv")
    np.testing.assert_array_equal(dataset_of(tmp_path / "a.csv").labels, LABELS[:40])


def test_notes_name_the_label_and_the_id(tmp_path):
    split = split_of(write_rows(tmp_path / "a.csv", LAYOUTS["named ID"]))
    assert "The label is column 66 (label) of a.csv." in split.notes
    assert any("column 1 (ImageId)" in note for note in split.notes)
    assert "500" in {*split.train.ids, *split.test.ids}


def test_an_ambiguous_label_is_asked_for(tmp_path):
    rows = [[n % 3, *row, n % 4] for n, row in enumerate(MEASURES)]
    path = write_rows(tmp_path / "a.csv", rows)
    with pytest.raises(DataError, match=r"column 1, column 7.*--label 7"):
        dataset_of(path)
    assert set(dataset_of(path, label="1").labels) == {0, 1, 2}
    assert set(dataset_of(path, label="last").labels) == {0, 1, 2, 3}


def test_a_second_label_column_is_no_feature(tmp_path):
    FRAME.assign(digit=LABELS).to_csv(tmp_path / "a.csv")
    assert_digits(dataset_of(tmp_path / "a.csv"))
    assert_digits(dataset_of(tmp_path / "a.csv", label="Digit"))


def test_shape_folds_rows(tmp_path):
    path = write_rows(tmp_path / "a.csv", [row[8:] for row in LAST])
    assert dataset_of(path, shape="7x8").images.shape == (60, 7, 8)
    with pytest.raises(DataError, match="--shape"):
        _ = dataset_of(path).shape
    with pytest.raises(DataError, match=r"56 values.*8x8"):
        dataset_of(path, shape="8x8")


def changed(row, column, cell):
    rows = [list(row) for row in HEADED + LAST]
    rows[row][column] = cell
    return rows


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (changed(5, 20, "1O"), r"Line 6 .* '1O'.* column 21 \(p20\)"),
        (changed(100, 20, "1O"), r"Line 101 .* '1O'.* column 21"),
        (changed(100, 0, "inf"), "Line 101 .* 'inf'"),
        (changed(9, 64, '"7 and'), "Line 10 .* never closed"),
        ([*HEADED, LAST[0][:40]], "Line 62 .* 40 cells"),
        ([*HEADED, LAST[0][:9]], "Line 62 .* 9 cells"),
        ([LAST[0][:9], *LAST], "Line 1 .* 9 cells"),
        ([*HEADED, [*LAST[0], 1]], "Line 62 .* 66 cells"),
        ([HEADED[0], *([*row, ""] for row in VALUES)], r"no labels in column 65 \(label\)"),
        ([["f1", "f2"], *([n % 3, n / 7] for n in range(30))], "--label"),
        ([], "no rows"),
        (HEADED[:1], "no rows"),
        (VALUES, "--label"),
        (np.c_[VALUES > 8, np.eye(10)[LABELS]], "one-hot labels, from column 65 to column 74"),
        (MEASURES, "--label"),
        ([["label"], [1], [2]], "no columns of features"),
        ([[0] * 70_000] * 2, "limit"),
    ],
)
def test_bad_tables_name_the_place(tmp_path, rows, message):
    with pytest.raises(DataError, match=message):
        dataset_of(write_rows(tmp_path / "bad.csv", rows))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "1,2,é\n".encode("latin-1"), "UTF-8"),
        ("a.csv", "1,2,a\n".encode("utf-16"), "UTF-8"),
        ("a.csv", "1,2,a\n".encode("utf-16-le"), "UTF-8"),
        ("a.csv.gz", gzip.compress(b"1,2,a\n" * 99, mtime=0)[:-9], "cut short"),
        ("a.xlsx", b"1,2,a\n", "damaged"),
        ("a.xls", b"", "Save"),
        ("a.zip", b"", "Unpack"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=message):
        dataset_of(tmp_path / name)


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 50)
    with pytest.raises(DataError, match="limit of 50 rows"):
        dataset_of(write_rows(tmp_path / "a.csv", LAST))


def test_test_columns_align_by_name(tmp_path):
    FRAME.to_csv(tmp_path / "train.csv")
    FRAME.sample(frac=1, axis=1, random_state=0).to_csv(tmp_path / "test.csv", index=False)
    assert_digits(split_of(tmp_path / "train.csv", tmp_path / "test.csv").test)
    FRAME.drop(columns="p9").to_csv(tmp_path / "test.csv")
    with pytest.raises(DataError, match=r"lacks columns.*p9"):
        split_of(tmp_path / "train.csv", tmp_path / "test.csv")


@pytest.mark.parametrize("trained_on", ["label first", "header", "row numbers"])
@pytest.mark.parametrize("given", ["label first", "label last", "named ID", "scattered IDs"])
def test_inputs_may_have_another_layout(tmp_path, trained_on, given):
    schema = dataset_of(write_rows(tmp_path / "train.csv", LAYOUTS[trained_on])).schema
    assert_digits(load_inputs(str(write_rows(tmp_path / "new.csv", LAYOUTS[given])), schema))


@pytest.mark.parametrize("trained_on", ["label first", "header", "row numbers"])
@pytest.mark.parametrize(
    ("rows", "first_id"),
    [
        (VALUES, "1"),
        (VALUES[:1], "1"),
        ([NAMES, VALUES[0]], "1"),
        ([[*NAMES, "label"], [*VALUES[0], ""]], "1"),
        ([["id", *NAMES], ["A7", *VALUES[0]]], "A7"),
        (numbered(VALUES, range(101, 200)), "101"),
        ([["", *range(64)], [0, *VALUES[0]]], "0"),
        ([[f"V{number}" for number in range(1, 65)], *VALUES], "1"),
    ],
)
def test_inputs_need_no_labels(tmp_path, trained_on, rows, first_id):
    schema = dataset_of(write_rows(tmp_path / "train.csv", LAYOUTS[trained_on])).schema
    inputs = load_inputs(str(write_rows(tmp_path / "new.csv", rows)), schema)
    np.testing.assert_array_equal(inputs.values, VALUES[: len(inputs)])
    assert (inputs.ids[0], len(inputs.labels)) == (first_id, 0)


@pytest.mark.parametrize("layout", ["label first", "label last", "row numbers"])
def test_one_labelled_row_follows_the_training_layout(tmp_path, layout):
    schema = dataset_of(write_rows(tmp_path / "train.csv", LAYOUTS[layout])).schema
    inputs = load_inputs(str(write_rows(tmp_path / "new.csv", LAYOUTS[layout][7:8])), schema)
    assert (inputs.values.tolist(), inputs.labels.tolist()) == ([VALUES[7].tolist()], [7])


def test_an_index_does_not_stand_in_for_a_missing_feature(tmp_path):
    schema = dataset_of(write_rows(tmp_path / "train.csv", LAST)).schema
    pd.DataFrame(VALUES[:, 1:]).to_csv(tmp_path / "new.csv")
    with pytest.raises(DataError, match="64 features"):
        load_inputs(str(tmp_path / "new.csv"), schema)


def test_a_last_row_of_the_class_sum_is_kept(tmp_path):
    labels = ["int", "prod"] * 5 + ["sum"]
    path = write_rows(tmp_path / "maths.csv", numbered(VALUES, labels))
    assert dataset_of(path).labels.tolist() == labels


def test_test_labels_that_count_up_are_not_ids(tmp_path):
    train = write_rows(tmp_path / "train.csv", FIRST)
    split = split_of(train, write_rows(tmp_path / "test.csv", FIRST[:10]))
    assert split.test.labels.tolist() == list(range(10))


def test_row_numbers_with_gaps_are_no_feature(tmp_path):
    rows = [[*row, number // 20] for number, row in enumerate(MEASURES)]
    path = write_rows(tmp_path / "sorted.csv", numbered(rows, range(100, 999, 3)))
    with pytest.raises(DataError, match=r"--id 1\b.*--feature 1\b"):
        dataset_of(path)
    dataset = dataset_of(path, id=["1"])
    np.testing.assert_array_equal(dataset.values, MEASURES)
    np.testing.assert_array_equal(load_inputs(str(path), dataset.schema).values, MEASURES)


@pytest.mark.parametrize(
    ("written", "classes"),
    [
        (["ka", "nan", "ga"], ["ka", "nan", "ga"]),
        (["ka", "", "ga"], ["ka", "ga"]),
        (["ka", "#REF!", "ga"], ["ka", "ga"]),
        (["1.0", "N/A", "2.0"], [1, 2]),
        (["Yes", "NA", "No"], ["Yes", "No"]),
    ],
)
def test_rows_without_a_label_are_accounted_for(tmp_path, written, classes):
    path = tmp_path / "table.csv"
    FRAME.assign(label=written * 20).to_csv(path, index=False)
    dataset, split = dataset_of(path), split_of(path, path)
    assert dataset.labels.tolist() == split.test.labels.tolist() == classes * 20
    np.testing.assert_array_equal(dataset.values, VALUES[dataset.ids.astype(int) - 1])
    assert ("20 rows of table.csv with no label: line 3, 6" in str(split.notes)) == (
        len(classes) == 2
    )
    assert len(load_inputs(str(path), dataset.schema)) == 60


def test_a_bad_cell_suggests_label_only_where_that_could_help(tmp_path):
    def spoilt(cell):
        return write_rows(tmp_path / "bad.csv", [*HEADED, [cell, *LAST[0][1:]]])

    schema = dataset_of(write_rows(tmp_path / "good.csv", HEADED)).schema
    with pytest.raises(DataError, match="--label p0, --drop p0, or --feature p0"):
        dataset_of(spoilt("oops"))
    with pytest.raises(DataError, match=r"remove the row\.$"):
        load_inputs(str(spoilt("oops")), schema)


def test_the_suggested_shape_fits(tmp_path):
    dataset = dataset_of(write_rows(tmp_path / "cut.csv", [row[16:] for row in HEADED]))
    with pytest.raises(DataError, match="--shape 8x6"):
        _ = dataset.shape
