import pytest


@pytest.fixture(autouse=True, scope="session")
def _session_home(tmp_path_factory):
    """Keeps fixtures that outlive a test out of the user's own runs too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PIXREX_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def pixrex_home(tmp_path_factory, monkeypatch):
    """An empty home for each test's runs."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PIXREX_HOME", str(home))
    return home
