"""Compiled code is taken from the cache only while all that it was made from is unchanged."""

import importlib
import os
import subprocess
import sys
import uuid

import numpy as np
import pytest
from numba.core import config

from whyso.graph import kernel_cache

SOURCES = {
    "constants": """
from enum import IntEnum
from typing import NamedTuple
import numpy as np

FACTOR = 2
OFFSET = 100
TABLE = np.array([0, 1000])
ROW = np.dtype([("count", "<i8")])

class Part(IntEnum):
    FIRST = 10_000

class Pair(NamedTuple):
    left: int
    right: int
""",
    "helper": """
from whyso.graph.compiling import compiled_helper
from .constants import FACTOR

@compiled_helper
def scaled(number, extra=0):
    return number * FACTOR + extra
""",
    "caller": """
import numpy as np
from whyso.graph.compiling import compiled
from . import constants
from .constants import ROW, TABLE, Part
from .helper import scaled

@compiled
def total(pair):
    return scaled(pair.left) + constants.OFFSET + TABLE[1] + Part.FIRST.value + np.empty(1, ROW).itemsize

@compiled
def at(numbers, index):
    return numbers[index]
""",
}
TOTAL = 3 * 2 + 100 + 1000 + 10_000 + 8


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Imports the package afresh from a new folder, with an edit, as another install would."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    package = f"kernels_{uuid.uuid4().hex}"

    def install(old="", new=""):
        folder = tmp_path / uuid.uuid4().hex / package
        folder.mkdir(parents=True)
        for name, source in {"__init__": "", **SOURCES}.items():
            (folder / f"{name}.py").write_text(source.replace(old, new))
        for name in [name for name in sys.modules if name.startswith(package)]:
            del sys.modules[name]
        monkeypatch.syspath_prepend(folder.parent)
        return importlib.import_module(f"{package}.caller")

    return install


def total(caller):
    return caller.total(caller.constants.Pair(left=3, right=4))


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("number * FACTOR", "number + FACTOR", -1),
        ("extra=0", "extra=7", 7),
        ("FACTOR = 2", "FACTOR = 5", 9),
        ("OFFSET = 100", "OFFSET = 101", 1),
        ("[0, 1000]", "[0, 1002]", 2),
        ("10_000", "10_003", 3),
        ("<i8", "<i4", -4),
        ("left: int\n    right: int", "right: int\n    left: int", 0),
    ],
    ids=["callee", "default", "constant", "attribute", "array", "enum", "dtype", "fields"],
)
def test_an_edit_in_another_file_reaches_the_caller(install, old, new, change):
    assert total(install()) == TOTAL
    assert total(install(old, new)) == TOTAL + change


def test_another_install_compiles_nothing_that_an_edit_does_not_reach(install):
    total(install())
    caller = install("FACTOR = 2", "# Twice.\nUNUSED = 1\nFACTOR = 2")
    assert total(caller) == TOTAL
    assert not caller.total.stats.cache_misses


def test_code_with_bounds_checks_is_kept_apart(install, monkeypatch):
    first_two = np.arange(3)[:2]
    for is_checked in (False, True, False):
        monkeypatch.setenv("NUMBA_BOUNDSCHECK", str(int(is_checked)))
        config.reload_config()
        if is_checked:
            with pytest.raises(IndexError):
                install().at(first_two, 2)
        else:
            assert install().at(first_two, 2) == 2
    monkeypatch.undo()
    config.reload_config()


def test_kernels_run_where_no_cache_can_be_written(install, tmp_path, caplog):
    (tmp_path / "cache").write_text("a file, where the folder would be")
    assert total(install()) == TOTAL
    assert caplog.text.count("Set NUMBA_CACHE_DIR") == 1


def test_a_file_that_was_cut_short_is_compiled_again(install):
    total(install())
    for path in kernel_cache.kernel_folder().iterdir():
        os.truncate(path, 100)
    assert total(install()) == TOTAL


def test_the_files_that_were_used_last_are_kept(install, monkeypatch):
    monkeypatch.setattr(kernel_cache, "FILES_KEPT", 2)
    numbers = np.arange(3)
    for edit in ("index - 1", "index", "index - 2", "index", "index - 3"):
        install("[index]", f"[{edit}]").at(numbers, 0)
    assert len(list(kernel_cache.kernel_folder().iterdir())) == 2
    caller = install()
    caller.at(numbers, 0)
    assert not caller.at.stats.cache_misses


def test_a_second_process_compiles_none_of_whysos_kernels():
    script = """
from numba.core.event import install_recorder
from whyso_runtime.compiling import compile_kernels
with install_recorder("numba:compile") as compilations:
    compile_kernels()
print(sorted({event.data["dispatcher"].py_func.__name__ for _, event in compilations.buffer}))
"""
    for _ in range(2):
        ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout == "[]\n"
