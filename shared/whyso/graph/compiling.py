"""How Whyso has numba compile a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit, types
from numba.core.cgutils import raw_memmove
from numba.extending import intrinsic

from whyso.graph.kernel_cache import KernelCache

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": True}

int64 = cast(Callable[[Any], int], np.int64)
"""Widens a number. Numba compiles a function anew for each width, and for each constant, that it is given."""


def compiled(function: _Function) -> _Function:
    """For a function that Python calls."""
    return _kernel(function)


def compiled_helper(function: _Function) -> _Function:
    """For one that only compiled code may call, which takes much less time to compile."""
    return _kernel(function, no_cpython_wrapper=True)


def compiled_in_place(function: _Function) -> _Function:
    """For a helper that neither makes nor returns an array, and so need not count references to any.

    Each count is an atomic instruction, and they took a quarter of the time of a run.
    """
    return _kernel(function, no_cpython_wrapper=True, _nrt=False)


def _kernel(function: _Function, **options: bool) -> _Function:
    kernel = njit(**_OPTIONS | options)(function)  # type: ignore[call-overload]
    kernel._cache = KernelCache(kernel)
    return cast(_Function, kernel)


def _move_bytes(_: object, data: Any, to: Any, start: Any, length: Any) -> Any:
    def emit(context: Any, builder: Any, _: object, arguments: Any) -> None:
        base = context.make_array(data)(context, builder, arguments[0]).data
        target, source = (builder.gep(base, [offset]) for offset in arguments[1:3])
        raw_memmove(builder, target, source, arguments[3], 1)  # type: ignore[no-untyped-call]

    return types.void(data, types.int64, types.int64, types.int64), emit


move_bytes = cast(Callable[[Any, int, int, int], None], intrinsic(_move_bytes))
"""C's memmove within an array of bytes: to, from and length. Numba's slices copy a byte at a time."""
