"""Run benchmarks beside their peers: python -m tests.benchmarks DATA [NAME ...]"""

import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
NAMES = sorted(path.stem for path in HERE.glob("*.py") if "\ndef run(data" in path.read_text())
START = "import pathlib, tests.benchmarks.{name} as it; it.run(pathlib.Path({data!r}))"


def run_apart(name, data):
    """Whether a benchmark succeeds. In a process of its own, it inherits nothing from the last."""
    print(f"\n== {name} ==", flush=True)
    start = time.perf_counter()
    code = START.format(name=name, data=str(data.resolve()))
    status = subprocess.call([sys.executable, "-c", code])
    print(f"({'failed after ' * bool(status)}{time.perf_counter() - start:.0f} s)", flush=True)
    return status == 0


if __name__ == "__main__":
    data, *names = sys.argv[1:] or [""]
    if not (data and Path(data).is_dir() and set(names) <= set(NAMES)):
        sys.exit(f"{__doc__}\nDATA: see docs/benchmarks.md. Names: {', '.join(NAMES)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # start-up is timed as an install has it
    if failed := [name for name in names or NAMES if not run_apart(name, Path(data))]:
        sys.exit(f"\nFailed: {', '.join(failed)}")
