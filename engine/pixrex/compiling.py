"""The one way in which kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a serial function that releases the GIL, and cache it on disk where possible.

    numba's cache misses edits in other files, so kernels that call each other share a file.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    # With neither the install nor the home folder writable, each process compiles for itself.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call, without the slow-to-build way in from Python."""
    return cast(Function, register_jitable(error_model="numpy")(function))
