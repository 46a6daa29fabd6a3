"""Locks that die with their holder, and that a reader without write access can see.

Writing a run needs them. Reading one does not, so it works on any system and any file system.
"""

import errno
import time
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

_ATTEMPTS = 20  # a watcher's glance holds the lock for a moment, too


def acquire(path: Path) -> BinaryIO | None:
    """Take a lock, which lasts until the file is closed; None if another process has it."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(path.open("ab"))
        for _ in range(_ATTEMPTS):
            if _try_lock(file, exclusive=True):
                on_failure.pop_all()
                return file
            time.sleep(0.005)
    return None


def is_held(path: Path) -> bool:
    """Whether any process holds the lock. Where none can be taken, none is held."""
    try:
        file = path.open("rb")
    except FileNotFoundError:
        return False
    with file:
        try:
            return not _try_lock(file, exclusive=False)
        except OSError:  # such as ENOLCK, on NFS or Lustre
            return False


def _try_lock(file: BinaryIO, *, exclusive: bool) -> bool:
    try:
        import fcntl
    except ImportError:
        raise OSError(errno.ENOLCK, "This system has no POSIX file locks") from None
    try:
        fcntl.flock(file, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
