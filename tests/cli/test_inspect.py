import json

import numpy as np
import pandas as pd
import pytest

from tests.cli.calling import call, output, table


@pytest.fixture
def people(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"id": range(60), "age": random.normal(50, 9, 60).round(2)})
    frame = frame.assign(job=random.choice(["cook", "clerk", "vet"], 60), part="train")
    frame.loc[45:, "part"], frame.loc[:3, "age"] = "test", np.nan
    frame.assign(ill=(frame.job == "vet") * 1).to_csv(tmp_path / "people.csv", index=False)
    return tmp_path / "people.csv"


def test_inspect_shows_roles_gaps_classes_and_the_split(people):
    found = json.loads(output("inspect", people, "--json"))
    roles = [(column["name"], column["role"], column["gaps"]) for column in found["columns"]]
    assert roles == [
        ("id", "id", 0),
        ("age", "feature", 4),
        ("job", "feature", 0),
        ("part", "split", 0),
        ("ill", "label", 0),
    ]
    assert [each["train"] for each in found["classes"]] == np.bincount(
        pd.read_csv(people).ill[:45]
    ).tolist()
    text = output("inspect", people, "--drop", "age")
    for words in "given with --drop", "categories: clerk, cook, vet", "holds 0 and 1":
        assert words in text


def test_a_model_of_categories_and_gaps_scores_labels_in_any_spelling(people, tmp_path):
    output("select", people, "--generations", 2, "--out", tmp_path / "run")
    frame = pd.read_csv(people)
    frame.assign(ill=["other", *frame.ill[1:].astype(float)]).to_csv(people, index=False)
    assert [row["id"] for row in table("predict", tmp_path / "run", people)] == [
        str(row) for row in range(60)
    ]
    assert "(59 of 60)" in call("predict", tmp_path / "run", people).stderr
