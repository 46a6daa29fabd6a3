import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC

from pixrex import RegexClassifier
from pixrex.data.dataset import pixel_names
from pixrex.data.schema import InputSchema
from pixrex.errors import DataError
from pixrex.matching.scans import Pattern
from pixrex.models.columns import ColumnFeatures
from pixrex.models.linear import Linear
from pixrex.models.model import Model
from pixrex.models.neighbours import Neighbours
from pixrex.models.patterns import PatternFeatures
from pixrex.patterns.feature_map import FeatureMap
from tests.runs.samples import strokes


@pytest.fixture
def model():
    """Counts by row. Class "gap" likes 101 in any row, and class "bar" likes 111."""
    bank = PatternFeatures(
        FeatureMap((2, 5), (0.5,), "rows", 1, square_root=False),
        (Pattern("101", "rows"), Pattern("111", "rows")),
    )
    classifier = Linear(np.array([[0.0, 0, 1, 1], [3, 3, 0, 0]]), np.zeros(2))
    schema = InputSchema(columns=pixel_names((2, 5)), shape=(2, 5))
    return Model(schema, np.array(["bar", "gap"]), bank, classifier, np.zeros(4))


def test_a_linear_models_explanation_is_its_terms(model):
    explanation = model.explain([[0, 0, 1, 0, 1], [0, 1, 1, 1, 0]])
    assert (explanation.label, explanation.rival, explanation.margin) == ("gap", "bar", 2)
    assert [item[:2] for item in explanation.evidence] == [("101@rows", 3), ("111@rows", -1)]
    assert explanation.pixels.tolist() == [[0, 0, 3, 0, 0], [0, -1, 0, 0, 0]]


def test_one_input_at_a_time(model):
    with pytest.raises(DataError, match="one input"):
        model.explain(np.zeros((3, 2, 5)))


def independent_scores(classifier, features, targets):
    """Rows of features to a score for each class, worked out by scikit-learn and scipy."""
    if classifier.kind == "svm":
        svm = SVC(C=10, decision_function_shape="ovo").fit(features, targets)

        def narrowest_margins(rows):
            ab, ac, bc = svm.decision_function(rows).T
            return np.minimum([ab, -ab, -ac], [ac, bc, -bc]).T

        return narrowest_margins
    if classifier.kind == "knn":

        def closeness(rows):
            squares = np.column_stack(
                [cdist(rows, features[targets == each], "sqeuclidean").min(1) for each in range(3)]
            )
            return squares**-4 / (squares**-4).sum(axis=1, keepdims=True)

        return closeness
    signs = np.where(targets[:, None] == np.arange(3), 1, -1)
    gamma = classifier.gamma / features.var(axis=0).sum()
    ridge = KernelRidge(alpha=0.01, kernel="rbf", gamma=gamma)
    ridge.fit(features.astype(float), signs - signs.mean(axis=0))
    return lambda rows: ridge.predict(rows) + signs.mean(axis=0)


@pytest.mark.parametrize("name", ["svm", "knn", "kernel-ridge"])
def test_a_patterns_weight_is_what_the_margin_loses_without_it(name):
    images, targets = strokes(121)
    settings = {"grid": 2, "distortions": 0} if name == "kernel-ridge" else {"grid": 2}
    fitted = RegexClassifier(
        3, population=12, generations=4, classifier=name, settings=settings, random_state=0
    ).fit(images[1:], targets[1:])
    training, features = fitted.transform(images[1:]), fitted.transform(images[:1])
    scores_of = independent_scores(fitted.model_.classifier, training, targets[1:])
    why = fitted.explain(images[0])

    def margin(rows):
        (scores,) = scores_of(rows)
        return scores[why.label] - scores[why.rival]

    assert why.margin == pytest.approx(margin(features), abs=2e-3)
    weights = {item.pattern: item.weight for item in why.evidence}
    for place, pattern in enumerate(fitted.patterns_):
        without = np.where(np.arange(12) // 4 == place, training.mean(axis=0), features)
        assert weights[pattern] == pytest.approx(why.margin - margin(without), abs=2e-3)
    assert max(map(abs, weights.values())) > 0.02


def test_a_selections_explanation_weighs_its_columns_on_the_pixel_grid():
    references = np.array([[0.0, 0], [4, 2]])
    model = Model(
        InputSchema(columns=pixel_names((1, 3)), shape=(1, 3)),
        np.array(["near", "far"]),
        ColumnFeatures(np.array([1.0, 0, 1])),
        Neighbours.fit(references, np.arange(2)),
        references.mean(axis=0),
    )

    def margin(point):
        near, far = np.square(references - point).sum(axis=1) ** -4
        return (near - far) / (near + far)

    why = model.explain([1, 9, 2])
    expected = [margin([1, 2]) - margin([2, 2]), 0, margin([1, 2]) - margin([1, 1])]
    assert (why.label, why.pixels.tolist()) == ("near", [pytest.approx(expected)])
    assert [item.name for item in why.evidence] == ["pixel_0_0", "pixel_0_2"]
