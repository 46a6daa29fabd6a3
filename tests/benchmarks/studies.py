"""The studies whose tables docs/studies.md shows."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.interfaces import PIXREX

PAGE = Path(__file__).parents[2] / "docs" / "studies.md"


def run(data: Path) -> None:
    for command in re.findall(r"^\$ pixrex (study .*)", PAGE.read_text(encoding="utf-8"), re.M):
        with tempfile.TemporaryDirectory() as scratch:
            arguments = [sys.executable, *PIXREX, *command.split(), "--out", Path(scratch, "study")]
            printed = subprocess.check_output(
                arguments, cwd=data, stderr=subprocess.DEVNULL, text=True
            )
        table = next(part for part in printed.split("\n\n") if "±" in part)
        print(f"$ pixrex {command}\n{table}\n", flush=True)
