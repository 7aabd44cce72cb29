"""How Whyso has numba compile a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

from whyso.graph.kernel_cache import KernelCache

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": True}

int64 = cast(Callable[[Any], int], np.int64)
"""Converts an integer to 64 bits.

Numba compiles a function anew for each width and each constant that it is given, which this avoids.
"""


def compiled(function: _Function) -> _Function:
    """Compiles a function that Python calls."""
    return _kernel(function)


def compiled_helper(function: _Function) -> _Function:
    """Compiles a function that only compiled code may call, which takes much less time to compile."""
    return _kernel(function, no_cpython_wrapper=True)


def compiled_in_place(function: _Function) -> _Function:
    """Compiles a helper that neither makes nor returns an array, and so need not count references to any.

    Each count is an atomic instruction, and they took a quarter of the time of a run.
    """
    return _kernel(function, no_cpython_wrapper=True, _nrt=False)


def _kernel(function: _Function, **options: bool) -> _Function:
    kernel = njit(**_OPTIONS | options)(function)  # type: ignore[call-overload]
    kernel._cache = KernelCache(kernel)
    return cast(_Function, kernel)
