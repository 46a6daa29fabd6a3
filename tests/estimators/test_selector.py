import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from pixrex import GeneticSelector, PixrexError
from tests.selection.oracles import blobs, classify, leave_one_out, squared_distances

VALUES, LABELS = blobs()
FRAME = pd.DataFrame(VALUES, columns=list("abcdefgh"))


def small(estimator=None, **parameters):
    defaults = {"population": 8, "generations": 3, "random_state": 0}
    return GeneticSelector(estimator, **defaults | parameters)


@parametrize_with_checks([small(population=4, generations=1), small(weights=3, generations=0)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_selector_then_knn_is_the_weighted_knn_that_was_scored():
    values, labels = load_wine(return_X_y=True)
    train, test = slice(0, None, 2), slice(1, None, 2)
    pipeline = make_pipeline(small(weights="continuous", n_neighbors=1), KNeighborsClassifier(1))
    selector = pipeline.fit(values[train], labels[train])[0]
    factors = np.sqrt(selector.weights_) / values[train].std(axis=0)
    expected = classify(squared_distances(values[test], values[train], factors), labels[train])
    assert np.array_equal(pipeline.predict(values[test]), expected)
    assert selector.train_score_ == leave_one_out(values[train], labels[train], factors)
    restored = selector.inverse_transform(selector.transform(values))
    assert restored == pytest.approx(values * selector.support_)


def test_a_grid_search_prefers_enough_features():
    pipeline = make_pipeline(small(), KNeighborsClassifier(1))
    grid = GridSearchCV(pipeline, {"geneticselector__max_features": np.array([1, 3])}, cv=3)
    assert grid.fit(VALUES, LABELS).best_params_ == {"geneticselector__max_features": 3}


def test_columns_are_named_as_in_the_frame():
    selector = small(
        weights="binary", keep=["h"], together=[["a", "g"]], max_features=5, generations=8
    )
    chosen = selector.set_output(transform="pandas").fit_transform(
        FRAME, np.array([*"xyz"])[LABELS]
    )
    pd.testing.assert_frame_equal(chosen, FRAME[selector.get_feature_names_out()])
    assert "h" in chosen
    assert ("a" in chosen) == ("g" in chosen)


def test_a_size_can_be_chosen_afterwards():
    selector = small(n_neighbors=1).fit(VALUES, LABELS)
    smaller = selector.resized(2)
    assert smaller.transform(VALUES).shape == (90, 2)
    assert smaller.train_score_ == leave_one_out(VALUES, LABELS, np.sqrt(smaller.weights_))
    assert selector.support_.sum() > 2


def test_any_estimator_scorer_and_splitter_with_groups():
    groups, tree = np.arange(90) % 6, DecisionTreeClassifier(random_state=1)
    scoring = {"scoring": "f1_macro", "cv": GroupKFold(3)}
    selector = small(tree, **scoring).fit(VALUES, LABELS, groups=groups)
    scores = cross_val_score(tree, selector.transform(VALUES), LABELS, groups=groups, **scoring)
    assert selector.train_score_ == scores.mean()


def test_no_selection_is_cross_validated_twice():
    seen = []

    def scoring(estimator, values, labels):
        seen.append(values.tobytes())
        return estimator.score(values, labels)

    selector = small(Ridge(), scoring=scoring, cv=2, generations=6).fit(VALUES[:, :3], LABELS)
    assert len(seen) == len(set(seen)) < 2 * selector.n_evaluations_


def test_a_scorer_alone_scores_knn_on_scaled_columns():
    values = VALUES * np.logspace(0, 7, 8)
    selector = small(scoring="balanced_accuracy", cv=2, n_neighbors=3).fit(values, LABELS)
    columns = selector.transform(values)
    scores = cross_val_score(KNeighborsClassifier(3), columns, LABELS, scoring="recall_macro", cv=2)
    assert selector.train_score_ == pytest.approx(scores.mean())
    assert columns.std(axis=0) == pytest.approx(1)


def test_a_regressor_finds_its_columns():
    selector = small(Ridge(), cv=2, method="sffs", max_features=3)
    assert selector.fit(VALUES, VALUES[:, 3] - VALUES[:, 6]).get_support(True).tolist() == [3, 6]


@pytest.mark.parametrize("parameters", [{}, {"cv": 3}])
def test_a_column_that_only_identifies_the_group_is_dropped(parameters):
    values, labels = blobs(rows=120, useful=1, noise=0, classes=2, spread=2)
    groups = np.argsort(np.argsort(labels, kind="stable")) // 5
    values = np.column_stack([values, np.random.default_rng(0).permutation(24)[groups] / 2])
    selector = small(max_features=1, method="exhaustive", **parameters)
    assert selector.fit(values, labels, groups=groups).get_support().tolist() == [True, False]


def test_a_time_limit_ends_the_search():
    assert small(settings={"time_limit": 1e-9}).fit(VALUES, LABELS).n_generations_ < 3


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"keep": ["z"]}, "no column 'z'"),
        ({"keep": [8]}, "from 0 to 7"),
        ({"together": ["a", "b"]}, "list of lists"),
        ({"max_features": 0}, "at least 1"),
        ({"cv": 2, "weights": "bagged"}, "bagged does not apply"),
        ({"preset": "blog"}, "default or paper"),
        ({"settings": {"iland": 2}}, "Did you mean islands"),
        ({"settings": {"population": 9}}, "parameter of its own"),
        ({"settings": {"test_share": 0.5}}, "for runs"),
        ({"cv": 2, "settings": {"subsample": 0.5}}, "subsample does not apply"),
    ],
)
def test_a_bad_parameter_is_named(parameters, message):
    with pytest.raises(PixrexError, match=message):
        small(**parameters).fit(FRAME, LABELS)


def test_the_seed_covers_a_shuffling_splitter():
    splitter = KFold(2, shuffle=True)
    selector = small(Ridge(), cv=splitter, population=2, generations=0)
    assert len({selector.fit(VALUES, LABELS).train_score_ for _ in range(2)}) == 1
    assert splitter.random_state is None


@pytest.mark.parametrize(
    ("estimator", "rows", "groups", "cause"),
    [
        (DecisionTreeClassifier(), LABELS[0] == LABELS, None, "one class only"),
        (None, np.unique(LABELS, return_index=True)[1], None, "one training row"),
        (None, slice(None), LABELS, "within one group"),
    ],
)
def test_rows_on_which_all_selections_tie_are_refused(estimator, rows, groups, cause):
    with pytest.raises(PixrexError, match=cause):
        small(estimator).fit(VALUES[rows], LABELS[rows], groups)
