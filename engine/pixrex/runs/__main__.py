"""The process that `steering.launch` starts: python -m pixrex.runs RUN"""

import sys
from contextlib import suppress
from pathlib import Path

from pixrex.errors import PixrexError
from pixrex.runs.folder import RunFolder
from pixrex.runs.runner import Runner
from pixrex.runs.watchdog import Watchdog

if __name__ == "__main__":
    folder = RunFolder(Path(sys.argv[1]))
    # The runner has put the cause into the run's status.
    with Watchdog(folder), suppress(PixrexError, KeyboardInterrupt):
        Runner(folder).run()
