"""Keeps compiled kernels on disk, each under a digest of everything that its machine code was made from.

Numba's own cache notices a change only in a kernel's own file, though the code also holds the kernels that it
calls and the constants that it imports. After an upgrade or an edit, that cache would run the old code.
No path or time goes into a digest, so installs and checkouts share what they have in common.
"""

import enum
import hashlib
import inspect
import logging
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from uuid import uuid4

import numba
import numpy as np
from numba.core import config, types
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from whyso.downloads import cache_folder

logger = logging.getLogger(__name__)

FILES_KEPT = 2_000
"""The cache keeps the files that were used last. One release has about 150, of 7 MB in all."""
_LIBRARIES = ("builtins", "math", "numba", "numpy")
"""Their versions stand for their code."""
_NO_FOLDER = (OSError, RuntimeError)
"""The second is raised for a user who has no home folder."""


class KernelCache(NullCache):
    """Takes the place of numba's cache in one kernel. If no file can be written, each start compiles."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """The kernel as compiled for these types of arguments, or None."""
        target_context.refresh()
        try:
            path = self._path(sig, target_context.codegen())
            saved = pickle.loads(path.read_bytes())
        except (*_NO_FOLDER, EOFError, pickle.UnpicklingError):
            return None
        with suppress(OSError):
            os.utime(path)
        return CompileResult._rebuild(target_context, *saved)  # type: ignore[no-untyped-call]

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # the code holds addresses, which no other process could use
            return
        try:
            path = self._path(sig, cres.codegen)
            _write_whole(path, dumps(cres._reduce()))  # type: ignore[no-untyped-call]
            _delete_least_used(path.parent)
        except _NO_FOLDER:
            _warn_once()

    def _path(self, argument_types: Any, codegen: Any) -> Path:
        compiler = sys.version, numba.__version__, np.__version__, codegen.magic_tuple()
        options = [getattr(config, name) for name in ("BOUNDSCHECK", "OPT")]
        sources = compiler, options, _describe(self._kernel, []), _describe(tuple(argument_types), [])
        digest = hashlib.sha256(repr(sources).encode()).hexdigest()[:32]
        return kernel_folder() / f"{self._kernel.__name__}-{digest}"


def kernel_folder() -> Path:
    named = os.environ.get("NUMBA_CACHE_DIR")
    return Path(named) / "whyso" if named else cache_folder() / "kernels"


def _describe(value: Any, functions_seen: list[Any]) -> object:
    """All that numba compiles in of a value, as plain data whose `repr` is the same in every process."""
    match value:
        case tuple():
            parts = [_describe(part, functions_seen) for part in value]
            return _describe(type(value), functions_seen), parts
        case frozenset():
            return sorted(map(repr, value))
        case np.ndarray():
            return value.dtype, value.shape, value.strides, value.tobytes()
        case CodeType():
            constants = _describe(value.co_consts, functions_seen)
            return value.co_code, value.co_names, value.co_varnames, constants
        case ModuleType():
            return value.__name__
        case enum.EnumType():
            members: list[enum.Enum] = list(value)
            return value.__module__, value.__qualname__, members
        case type():
            fields = getattr(value, "_fields", None), getattr(value, "_field_defaults", None)
            return value.__module__, value.__qualname__, fields
        case types.Type():
            # A type's name leaves out the fields of a named tuple and the values of an enum.
            details = tuple(getattr(value, name, None) for name in ("instance_class", "types", "dtype"))
            return value.name, _describe(details, functions_seen)
        case _ if callable(value):
            return _describe_function(value, functions_seen)
    return value


def _describe_function(decorated: Any, functions_seen: list[Any]) -> object:
    function = inspect.unwrap(decorated)
    module = getattr(function, "__module__", None) or ""
    name = module, getattr(function, "__name__", None)
    if not inspect.isfunction(function) or module.partition(".")[0] in _LIBRARIES:
        return name
    if function in functions_seen:
        return functions_seen.index(function)
    functions_seen.append(function)
    names = sorted(set(_names_in(function.__code__)))
    enclosed = tuple(cell.cell_contents for cell in function.__closure__ or ())
    used = function.__code__, function.__defaults__, enclosed, tuple(_look_up(names, function.__globals__))
    return name, getattr(decorated, "targetoptions", None), _describe(used, functions_seen)


def _names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that a function names, also in its inner functions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _look_up(names: list[str], namespace: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The values of the names in a module, and in the modules that it names, as in `counts.DAY_MS`."""
    namespaces = [namespace]
    for searched in namespaces:
        for name in filter(searched.__contains__, names):
            value = searched[name]
            yield name, value
            is_ours = isinstance(value, ModuleType) and value.__name__.partition(".")[0] not in _LIBRARIES
            if is_ours and not any(vars(value) is known for known in namespaces):
                namespaces.append(vars(value))


def _write_whole(path: Path, data: bytes) -> None:
    """Other processes see all of the file, or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(uuid4().hex)
    try:
        unfinished.write_bytes(data)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _delete_least_used(folder: Path) -> None:
    with suppress(FileNotFoundError):  # another process is doing the same
        latest_first = sorted(folder.iterdir(), key=lambda path: -path.stat().st_mtime_ns)
        for path in latest_first[FILES_KEPT:]:
            path.unlink()


@cache
def _warn_once() -> None:
    logger.warning(
        "Compiled code cannot be kept, so every start will be slow. Set NUMBA_CACHE_DIR to a folder that "
        "Whyso may write to"
    )
