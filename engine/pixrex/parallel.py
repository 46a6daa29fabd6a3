"""Threads whose number never changes a result.

Work is cut into blocks of a fixed size and BLAS stays on one thread, so the order of every sum is
the same for any number of jobs.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from pixrex.errors import SettingsError

Item = TypeVar("Item")
Result = TypeVar("Result")

_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


def count_jobs(jobs: int | None) -> int:
    """Resolve a number of jobs: None is $PIXREX_JOBS or else all cores, -1 all, -2 all but one."""
    if jobs is None:
        default = os.environ.get("PIXREX_JOBS") or "-1"
        if not default.removeprefix("-").isdecimal():
            raise SettingsError(f"PIXREX_JOBS is {default!r}. It must be a whole number.")
        jobs = int(default)
    return jobs if jobs > 0 else max(1, _cores() + 1 + min(jobs, -1))


def blocks(length: int, size: int) -> list[slice]:
    """Cut range(length) into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None
) -> list[Result]:
    """Apply a function that releases the GIL to each item, keeping their order."""
    items = list(items)
    threads = count_jobs(jobs)
    nested = threading.current_thread().name.startswith("pixrex-worker")
    if threads == 1 or len(items) < 2 or nested:
        return [function(item) for item in items]
    return list(_pool(threads, os.getpid()).map(function, items))


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread until the last thread that asked for it is done."""
    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_libraries().limit(limits=1))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()


@cache
def _cores() -> int:
    """Those that this process may use, also under a container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A lasting pool. Threads do not survive a fork, so each process has its own."""
    return ThreadPoolExecutor(threads, thread_name_prefix="pixrex-worker")


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  The controller sees only libraries that are loaded by now.

    return ThreadpoolController()
