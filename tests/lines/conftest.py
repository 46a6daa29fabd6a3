import numpy as np
import pytest

from pixrex import load_model
from tests.cli.calling import output
from tests.lines.samples import write_characters


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """A model of single printed digits."""
    place = tmp_path_factory.mktemp("characters")
    data = write_characters(place / "data", np.random.default_rng(0))
    quickly = ("--patterns", 4, "--generations", 4, "--population", 20, "--no-baselines")
    output("evolve", data, *quickly, "--distortions", 2, "--out", place / "run")
    return place / "run"


@pytest.fixture(scope="session")
def model(run):
    return load_model(run)
