"""Run benchmarks beside their peers: python -m tests.benchmarks DATA [NAME ...]"""

import sys
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent
NAMES = sorted(path.stem for path in HERE.glob("*.py") if "\ndef run(data" in path.read_text())

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(NAMES):
        sys.exit(f"{__doc__}\nNames: {', '.join(NAMES)}")
    for name in sys.argv[2:] or NAMES:
        print(f"\n== {name} ==", flush=True)
        import_module(f"tests.benchmarks.{name}").run(Path(sys.argv[1]).resolve())
