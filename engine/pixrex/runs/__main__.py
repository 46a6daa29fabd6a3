"""The process that `steering.launch` starts: python -m pixrex.runs RUN LOCK [GENERATIONS]"""

import signal
import sys
from contextlib import suppress
from pathlib import Path

from pixrex.errors import PixrexError
from pixrex.runs.folder import RunFolder
from pixrex.runs.runner import Runner

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    path, _inherited_lock, *generations = sys.argv[1:]
    # The runner has put the cause into the run's status.
    with suppress(PixrexError, KeyboardInterrupt):
        Runner(RunFolder(Path(path))).run(generations=int(generations[0]) if generations else None)
