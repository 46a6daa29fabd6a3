import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from pixrex import PixrexError, RegexClassifier, load_model
from pixrex.runs.store.folder import RunFolder
from tests.cli.calling import output, table
from tests.runs.samples import LABELS, strokes, write_table

IMAGES, TARGETS = strokes(150)
TINY = {"population": 12, "generations": 4, "settings": {"grid": 2, "distortions": 1}}


def tiny(**parameters):
    return RegexClassifier(3, random_state=0, **TINY | parameters)


@pytest.fixture(scope="module")
def fitted():
    return tiny().fit(IMAGES, np.array(LABELS)[TARGETS])


@parametrize_with_checks([RegexClassifier(4, population=12, generations=2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_is_the_model_of_the_command(tiny_runs):
    split, model = RunFolder.open(tiny_runs["evolve"]).split(), load_model(tiny_runs["evolve"])
    classifier = tiny().fit(split.train.images, split.train.labels)
    assert classifier.patterns_ == list(model.features.patterns)
    for method in "predict", "predict_proba", "decision_function", "transform":
        ours, theirs = (getattr(each, method)(split.test.images) for each in (classifier, model))
        assert np.array_equal(ours, theirs), method


@pytest.mark.parametrize(
    ("flags", "settings"),
    [([], {}), (["--no-group-copies"], {"group_copies": False}), (["--crop"], {"crop": True})],
)
def test_it_treats_copies_and_crops_as_the_command_does(flags, settings, strokes_csv, tmp_path):
    rows = np.arange(200) % len(IMAGES)
    images, labels = IMAGES[rows], np.array(LABELS)[TARGETS[rows]]
    data, run = write_table(tmp_path / "copies.csv", images, labels), tmp_path / "run"
    small = "--patterns", 3, "--population", 12, "--generations", 4, "--grid", 2, "--distortions", 1
    output("evolve", data, "--test", strokes_csv, *small, *flags, "--no-baselines", "--out", run)
    classifier = tiny(settings=TINY["settings"] | settings).fit(images, labels)
    assert np.array_equal(classifier.predict_proba(IMAGES), load_model(run).predict_proba(IMAGES))


@pytest.mark.parametrize("labels", [["10", "9", "-1"], [2.0, 0.0, 1.0], [True, False, False]])
def test_labels_come_back_as_they_were_given(labels):
    y = np.array(labels)[TARGETS]
    classifier = tiny().fit(IMAGES, y)
    predicted = classifier.predict(IMAGES)
    assert predicted.dtype == y.dtype
    assert np.mean(predicted == y) > 0.9
    assert np.array_equal(
        classifier.classes_[classifier.predict_proba(IMAGES).argmax(1)], predicted
    )
    assert classifier.explain(IMAGES[0]).label == predicted[0]


def test_it_pickles(fitted):
    restored = pickle.loads(pickle.dumps(fitted))
    assert np.array_equal(restored.predict_proba(IMAGES), fitted.predict_proba(IMAGES))


def test_a_saved_model_is_opened_by_load_model_and_predict(fitted, tmp_path):
    fitted.save(tmp_path / "model")
    expected = fitted.predict_proba(IMAGES)
    assert np.array_equal(load_model(tmp_path / "model").predict_proba(IMAGES), expected)
    rows = table("predict", tmp_path / "model", write_table(tmp_path / "new.csv", IMAGES))
    assert [row["prediction"] for row in rows] == fitted.predict(IMAGES).tolist()
    assert [float(row["probability"]) for row in rows] == pytest.approx(expected.max(1), rel=1e-5)


def test_a_saved_model_knows_a_dataframes_columns_by_name(tmp_path):
    frame = pd.DataFrame(IMAGES.reshape(len(IMAGES), -1)).add_prefix("p")
    classifier = tiny().fit(frame, TARGETS)
    classifier.save(tmp_path)
    reordered = frame[frame.columns[::-1]]
    assert np.array_equal(load_model(tmp_path).predict(reordered), classifier.predict(frame))


def test_saving_never_replaces_a_runs_model(fitted, tiny_runs):
    with pytest.raises(PixrexError, match="holds a run"):
        fitted.save(tiny_runs["evolve"])


def test_in_cross_validation_and_a_grid_search():
    assert cross_val_score(tiny(), IMAGES, TARGETS, cv=2).min() > 0.7
    grid = {"classifier": ["knn", "linear"]}
    search = GridSearchCV(tiny(settings=None), grid, cv=2, scoring="neg_log_loss")
    assert search.fit(IMAGES, TARGETS).best_score_ > np.log(1 / 3)


def test_a_setting_that_has_no_effect_is_refused():
    with pytest.raises(PixrexError, match="gamma has no effect without classifier = svm"):
        tiny(settings={"gamma": "auto"}).fit(IMAGES, TARGETS)
