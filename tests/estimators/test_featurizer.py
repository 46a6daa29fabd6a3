import re

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from pixrex import PixrexError, RegexFeaturizer
from tests.matching.regexes import as_text

DIGITS = load_digits()
IMAGES, LABELS = DIGITS.images[:600], DIGITS.target[:600]
QUICK = {"population": 20, "generations": 8, "random_state": 0}


@parametrize_with_checks(
    [RegexFeaturizer(2, population=12, generations=2), RegexFeaturizer(patterns=["01", "1+"])]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_stacks_and_flat_rows_give_the_same_features():
    stacked = RegexFeaturizer(4, **QUICK).fit(IMAGES[:, :6], LABELS)
    rows = IMAGES[:, :6].reshape(600, 48)
    flat = RegexFeaturizer(4, shape=(6, 8), n_jobs=1, **QUICK).fit(rows, LABELS.astype(str))
    assert stacked.patterns_ == flat.patterns_
    assert np.array_equal(stacked.transform(rows), flat.transform(IMAGES[:, :6, :, None]))


def test_fixed_patterns_count_as_re_does_and_are_named():
    plain = {"regions": "rows", "square_root": False}
    featurizer = RegexFeaturizer(patterns=["10+1", ("1+", "rows")], thresholds=8, settings=plain)
    table = featurizer.set_output(transform="pandas").fit_transform(IMAGES[:20])
    assert table.shape == (20, 16)
    for regex, row in (("10+1", 3), ("1+", 7)):
        expected = [len(re.findall(regex, as_text(image[row] > 8))) for image in IMAGES[:20]]
        assert table[f"{regex}@rows:row{row}"].tolist() == expected


def test_in_a_grid_search():
    pipeline = make_pipeline(RegexFeaturizer(**QUICK), SVC(C=10))
    search = GridSearchCV(pipeline, {"regexfeaturizer__n_patterns": [1, 8]}, cv=2)
    assert search.fit(IMAGES, LABELS).best_score_ > 0.8
    assert len(search.best_estimator_[0].patterns_) == 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_patterns": 0}, "from 1 to 256"),
        ({"shape": (4, 16)}, r"shape \(8, 8\), not \(4, 16\)"),
        ({"patterns": ["(0"]}, "never closed"),
        ({"settings": {"classifier": "knn"}}, "classifier is for runs"),
        ({"settings": {"threshold": 8}}, "thresholds has a parameter of its own"),
        ({"patterns": []}, "patterns is empty"),
        ({"settings": {"island": 2}}, "Did you mean islands"),
    ],
)
def test_bad_parameters(options, message):
    with pytest.raises(PixrexError, match=message):
        RegexFeaturizer(**options).fit(IMAGES, LABELS)
