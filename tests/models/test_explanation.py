import numpy as np
import pytest

from pixrex.data.dataset import pixel_names
from pixrex.data.schema import InputSchema
from pixrex.errors import DataError
from pixrex.matching.scans import Pattern
from pixrex.models.linear import Linear
from pixrex.models.model import Model
from pixrex.models.patterns import PatternFeatures
from pixrex.patterns.feature_map import FeatureMap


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
