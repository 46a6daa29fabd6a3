"""Threads whose number never changes a result.

Work is cut into blocks of a fixed size and BLAS stays on one thread, so the order of every sum is
the same for any number of jobs.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from pixrex.errors import SettingsError

Item = TypeVar("Item")
Result = TypeVar("Result")

_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


def count_jobs(jobs: int | None) -> int:
    """Resolve a number of jobs: -1 is all cores, -2 all but one, and None all that are allowed."""
    if jobs is None and (default := os.environ.get("PIXREX_JOBS")):
        if not default.removeprefix("-").isdecimal():
            raise SettingsError(f"PIXREX_JOBS is {default!r}. It must be a whole number.")
        jobs = int(default)
    if jobs is None:
        return _allowed_threads()
    return jobs if jobs > 0 else max(1, _cores() + 1 + min(jobs, -1))


def blocks(length: int, size: int) -> list[slice]:
    """Cut range(length) into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None
) -> list[Result]:
    """Apply a function that releases the GIL to each item, keeping their order."""
    items = list(items)
    nested = threading.current_thread().name.startswith("pixrex-worker")
    if len(items) < 2 or nested or (threads := count_jobs(jobs)) == 1:
        return [function(item) for item in items]
    return list(_pool(threads, os.getpid()).map(function, items))


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread until the last thread that asked for it is done."""
    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_blas().limit(limits=1))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()


def _allowed_threads() -> int:
    """All cores, unless the caller has shared them out already through joblib or OpenMP.

    joblib limits its worker processes by OMP_NUM_THREADS. Its worker threads have no such limit,
    but their backend knows that it is nested.
    """
    from joblib.parallel import get_active_backend

    backend, configured = get_active_backend()
    limits = [_cores(), *(library.num_threads for library in _openmp().lib_controllers)]
    if (variable := os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()).isdecimal():
        limits.append(int(variable))
    elif backend.nesting_level:
        limits.append(1)
    if configured is not None:
        limits.append(count_jobs(configured))
    return max(1, int(min(limits)))


def _openmp() -> ThreadpoolController:
    """The OpenMP runtimes that are loaded. Looking for them is slow, and only imports add any."""
    return _openmp_among(len(sys.modules))


@lru_cache(maxsize=1)
def _openmp_among(modules: int) -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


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
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  The controller sees only libraries that are loaded by now.

    return ThreadpoolController().select(user_api="blas")
