"""Locks that die with their holder, and that a reader without write access can see."""

import fcntl
import os
import time
from pathlib import Path
from typing import BinaryIO

_ATTEMPTS = 20  # a watcher's glance holds the lock for a moment, too


def acquire(path: Path) -> BinaryIO | None:
    """Take a lock, which lasts until the file is closed; None if another process has it."""
    file = path.open("ab")
    for _ in range(_ATTEMPTS):
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return file
        except BlockingIOError:
            time.sleep(0.005)
    file.close()
    return None


def is_held(path: Path) -> bool:
    """Whether any process holds the lock."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False
