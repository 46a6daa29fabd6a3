"""Make the stored runs that tests open: python -m scripts.make_fixtures

Each format's fixtures are made once, and kept when the format moves on.
"""

from pathlib import Path

from pixrex.migrations import FORMAT
from pixrex.runs.process.runner import start_run
from tests.runs.samples import TINY, tiny, write_strokes

FIXTURES = Path(__file__).absolute().parents[1] / "tests" / "fixtures" / f"format-{FORMAT}"


def make_fixtures() -> None:
    FIXTURES.mkdir()
    data = write_strokes(FIXTURES / "strokes.csv", count=60)
    for kind in TINY:
        start_run(tiny(kind, data, schedule=["2:mutation_rate=0.5"]), FIXTURES / kind)
    # The runs then name their data without its place, and go on with their own copy of it.
    for path in FIXTURES.rglob("*.json"):
        path.write_text(path.read_text().replace(f"{FIXTURES}/", ""))


if __name__ == "__main__":
    make_fixtures()
