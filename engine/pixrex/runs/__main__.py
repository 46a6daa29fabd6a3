"""The process that `launching.launch` starts: python -m pixrex.runs RUN [MODULE:NAME...]"""

import gc
import sys
from contextlib import suppress
from pathlib import Path

from pixrex.errors import PixrexError
from pixrex.runs.process.runner import Runner
from pixrex.runs.process.watchdog import Watchdog
from pixrex.runs.store.folder import RunFolder

if __name__ == "__main__":
    gc.set_threshold(50_000)  # collecting among the libraries' objects would only delay the start
    folder = RunFolder(Path(sys.argv[1]))
    # The runner has put the cause into the run's status.
    with Watchdog(folder), suppress(PixrexError, KeyboardInterrupt):
        Runner(folder, named=sys.argv[2:]).run()
    gc.freeze()  # and the exit, which lets go of the lock
