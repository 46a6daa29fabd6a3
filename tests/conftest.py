import os

import pytest


@pytest.fixture(autouse=True, scope="session")
def _session_home(tmp_path_factory):
    """Keeps fixtures that outlive a test out of the user's own runs too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PIXREX_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True, scope="session")
def _no_waiting_for_the_disk():
    """Only a power cut would show the difference, and tests write thousands of files."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: None)
        yield


@pytest.fixture(autouse=True)
def pixrex_home(tmp_path_factory, monkeypatch):
    """An empty home for each test's runs."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PIXREX_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def strokes_csv(tmp_path_factory):
    """A small table of labelled images, which no test may change."""
    from tests.runs.samples import write_strokes

    return write_strokes(tmp_path_factory.mktemp("data") / "strokes.csv")


@pytest.fixture(scope="session")
def tiny_runs(strokes_csv, tmp_path_factory):
    """The folder of a finished run of each kind, which no test may change."""
    from pixrex.runs.process.runner import start_run
    from tests.runs.samples import TINY, tiny

    folders = {kind: tmp_path_factory.mktemp("runs") / kind for kind in TINY}
    for kind, folder in folders.items():
        start_run(tiny(kind, strokes_csv), folder)
    return folders


@pytest.fixture(scope="session")
def control_run(tmp_path_factory):
    """A finished run with control characters in its labels, its name and its data's name."""
    from pixrex.runs.process.runner import start_run
    from pixrex.runs.store.folder import RunFolder
    from tests.runs.samples import CONTROL_LABELS, strokes, tiny, write_table

    place, (images, targets) = tmp_path_factory.mktemp("controls"), strokes(45)
    data = write_table(place / "\x1b[2J.csv", images, [CONTROL_LABELS[each] for each in targets])
    start_run(tiny("evolve", data), place / "run\x1b[2J")
    return RunFolder.open(place / "run\x1b[2J")


@pytest.fixture
def workers_here(monkeypatch):
    """Sweeps and studies start no processes."""
    from tests.runs.batches import WorkersHere

    monkeypatch.setattr("pixrex.runs.sweeps.batch.LocalWorkers", WorkersHere)
