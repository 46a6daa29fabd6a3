import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer

from pixrex.data.encoding import MAX_CATEGORIES, Cells, Encoder
from pixrex.errors import DataError

PEOPLE = pd.DataFrame(
    {
        "age": pd.array([20, None, 40, 90], "Int64"),
        "job": ["cook", "clerk", None, "cook"],
        "ward": pd.Categorical([3, 1, 2, 3]),
        "insured": [True, False, True, True],
    }
)


def encode(training, rows):
    return Encoder.fit(Cells.of(training)).transform(Cells.of(rows))


def test_gaps_get_the_training_rows_medians():
    values = np.random.default_rng(0).normal(size=(3000, 4))
    values[values > 1] = np.nan
    train, test = values[:2500], values[2500:]
    expected = SimpleImputer(strategy="median").fit(train).transform(test)
    np.testing.assert_allclose(encode(train, test), expected)


def test_categories_are_one_hot_under_their_feature():
    encoder = Encoder.fit(Cells.of(PEOPLE))
    assert encoder.columns == ("age", "job=clerk", "ward=1", "ward=2", "ward=3", "insured")
    assert encoder.owners.tolist() == [0, 1, 2, 2, 2, 3]
    assert encoder.gaps == {0: 1, 1: 1}
    assert encode(PEOPLE, PEOPLE)[1:3].tolist() == [[40, 1, 1, 0, 0, 0], [40, 0, 0, 1, 0, 1]]
    assert Encoder.model_validate_json(encoder.model_dump_json()) == encoder


def test_new_rows_may_have_other_types_and_new_categories():
    rows = pd.DataFrame({"age": ["7", None, "8"], "job": "pilot", "ward": [2, None, 9], "x": 0})
    expected = [[7, 0, 0, 1, 0, 0], [40, 0, 0, 0, 1, 0], [8, 0, 0, 0, 0, 0]]
    assert encode(PEOPLE, rows).tolist() == expected
    with pytest.raises(DataError, match=r"age held numbers.*old"):
        encode(PEOPLE, rows.assign(age="old"))


def test_a_column_of_ticks_keeps_its_gaps():
    ticks = pd.DataFrame({"done": ["x", None, "x"]})
    assert encode(ticks, ticks).tolist() == [[1], [0], [1]]


def test_only_the_commonest_categories_get_a_column():
    towns = pd.DataFrame({"town": [f"t{number}" for number in [*range(500), 499]]})
    columns = Encoder.fit(Cells.of(towns)).columns
    assert len(columns) == MAX_CATEGORIES and "town=t499" in columns
