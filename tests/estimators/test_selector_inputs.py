"""DataFrames, gaps, sample weights, and estimators that cannot take every subset."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from pixrex import GeneticSelector, PixrexError

RANDOM = np.random.default_rng(0)
VALUES = RANDOM.normal(size=(120, 6))
JOBS = RANDOM.choice(["clerk", "cook", "nurse"], 120)
LABELS = JOBS == "cook"
FRAME = pd.DataFrame({"age": VALUES[:, 0], "job": pd.Categorical(JOBS), "pay": VALUES[:, 1]})


def exhaustive(estimator=None, **parameters):
    return GeneticSelector(estimator, method="exhaustive", random_state=0, **parameters)


@pytest.mark.parametrize("estimator", [None, RidgeClassifier()])
def test_a_category_goes_in_whole_and_comes_out_encoded(estimator):
    selector = exhaustive(estimator, max_features=1).set_output(transform="pandas")
    chosen = selector.fit_transform(FRAME, LABELS)
    assert selector.support_.tolist() == [False, True, False]
    assert list(chosen) == ["job=clerk", "job=cook", "job=nurse"]
    assert np.array_equal(chosen, pd.get_dummies(JOBS))
    assert not selector.transform(FRAME[:1].assign(job="pilot")).to_numpy().any()


def test_an_estimator_that_takes_a_frame_gets_one():
    encoding = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include="category")), remainder="passthrough"
    )
    model = make_pipeline(encoding, RidgeClassifier())
    pipeline = make_pipeline(exhaustive(model, cv=2), model).fit(FRAME, LABELS)
    pd.testing.assert_frame_equal(pipeline[0].transform(FRAME), FRAME[["job"]])
    assert pipeline.score(FRAME, LABELS) == 1


@pytest.mark.parametrize("estimator", [None, RidgeClassifier(), DecisionTreeClassifier()])
def test_gaps_are_filled_from_the_training_rows_unless_the_estimator_takes_them(estimator):
    values = VALUES[:, :2].copy()
    values[:9, 1] = np.nan
    selector = exhaustive(estimator, keep=[0, 1]).fit(values, LABELS)
    filled = selector.inverse_transform(selector.transform([[7, np.nan], [8, 100]]))[0, 1]
    takes_gaps = isinstance(estimator, DecisionTreeClassifier)
    assert filled == pytest.approx(np.nan if takes_gaps else np.median(values[9:, 1]), nan_ok=True)


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_the_size_penalty_does_not_depend_on_the_scores_unit(unit):
    target = unit * (VALUES[:, :4].sum(axis=1) + VALUES[::-1, 0] / 2)
    selector = exhaustive(Ridge(), scoring="neg_mean_squared_error", cv=2).fit(VALUES, target)
    assert selector.get_support(indices=True).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("method", ["ga", "sffs"])
def test_subsets_that_the_estimator_cannot_fit_are_passed_over(method):
    selector = GeneticSelector(PLSRegression(4), cv=2, method=method, random_state=0)
    selector.fit(VALUES, VALUES[:, 0] + VALUES[::-1, 0] / 2)
    assert selector.support_[0]
    assert min(point.size for point in selector.front_) == 4


def test_if_no_subset_can_be_fitted_the_cause_is_named():
    with pytest.raises(PixrexError, match=r"any selection.*n_components"):
        exhaustive(PLSRegression(4), cv=2).fit(VALUES[:, :3], VALUES[:, 0])


@pytest.mark.parametrize(
    "parameters",
    [{}, {"cv": 2}, {"estimator": make_pipeline(StandardScaler(), RidgeClassifier()), "cv": 2}],
)
@pytest.mark.parametrize("column", [0, 1])
def test_the_heavy_rows_decide(parameters, column):
    follows = np.arange(120) % 2
    labels = VALUES[np.arange(120), follows] > 0
    weights = np.where(follows == column, 1, 0.01)
    selector = exhaustive(max_features=1, **parameters).fit(VALUES, labels, sample_weight=weights)
    assert selector.get_support(indices=True).tolist() == [column]


def test_sample_weights_follow_metadata_routing():
    follows = np.arange(120) % 2
    target = VALUES[np.arange(120), follows]
    with config_context(enable_metadata_routing=True):
        ridge = Ridge().set_fit_request(sample_weight=True)
        scoring = get_scorer("r2").set_score_request(sample_weight=True)
        pipeline = make_pipeline(exhaustive(ridge, scoring=scoring, max_features=1, cv=2), ridge)
        pipeline.fit(VALUES, target, sample_weight=follows * 1.0)
    assert pipeline[0].train_score_ > 0.99
