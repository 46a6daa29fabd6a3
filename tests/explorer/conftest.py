import pytest
from sklearn.datasets import load_wine

from pixrex.runs.process.runner import start_run
from pixrex.runs.store.folder import RunFolder
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.select import SelectSettings
from tests.explorer.driving import TINY


@pytest.fixture(autouse=True)
def _colour(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="session")
def finished(shelf):
    """A regex run on two islands, which tests only read."""
    values = TINY | {"generations": 12, "islands": 2, "thresholds": [8], "straighten": False}
    return RunFolder.open(start_run(EvolveSettings.checked(values), shelf / "regexes").run)


@pytest.fixture(scope="session")
def wine(shelf, tmp_path_factory):
    """A selection run on a table, whose labels and one column's name look like markup."""
    frame = load_wine(as_frame=True).frame.rename(columns={"proline": "[/bold]"})
    frame["target"] = frame["target"].map({0: "[red]", 1: "[/]", 2: "[@click=quit]"})
    frame.to_csv(path := tmp_path_factory.mktemp("data") / "wine.csv", index=False)
    settings = SelectSettings(data=str(path), generations=5, population=10, jobs=1)
    return RunFolder.open(start_run(settings, shelf / "wine").run)
