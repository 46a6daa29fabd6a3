import pytest

from pixrex.runs.process.runner import start_run
from pixrex.runs.store.folder import RunFolder
from tests.runs.samples import tiny


@pytest.fixture(scope="session")
def rule_run(strokes_csv, tmp_path_factory):
    """A finished run of rules, whose labels need care. No test may change it."""
    place = tmp_path_factory.mktemp("runs") / "rules"
    return RunFolder.open(start_run(tiny("rules", strokes_csv), place).run)
