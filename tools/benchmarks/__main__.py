"""Prints each figure beside its reference as a Markdown row, and exits with 1 if a target is missed.

make bench [ONLY="answers clicks"] [SIZE=0.05] [DATA=folder]
"""

import os
import sys
import time
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.benchmarks.figures import HEADER
from tools.benchmarks.release import released
from tools.benchmarks.sites import Bench, loaded

USUAL = [
    "answers",
    "cores",
    "isolation",
    "scale",
    "stops",
    "startup",
    "visible",
    "clicks",
    "memory",
    "reviews",
]
ON_REQUEST = ["million", "features", "writes", "commands", "pages"]


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=USUAL + ON_REQUEST, default=USUAL)
    parser.add_argument("--size", type=float, default=1, help="Scales the data and the numbers of requests")
    parser.add_argument("--data", type=Path, help="A folder with hotels in items.* and reviews.*")
    parser.add_argument("--load", action="store_true", help="Only load the sites, and print their folders")
    options = parser.parse_args()
    # Installed programs have their bytecode, so they are timed with it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if options.load:
        load_sites(Bench(None, options.size, options.data))
        return
    print(HEADER)
    missed = sum(run(name, options) for name in options.only)
    sys.exit(f"Targets missed: {missed}" if missed else 0)


def load_sites(bench):
    for recipe in (bench.small, bench.tenth, bench.tagged, bench.large):
        print(loaded(recipe), flush=True)
    for recipe in (bench.small, bench.large):
        print(loaded(recipe, released()), flush=True)


def run(name, options):
    """Prints one benchmark's figures, and returns how many miss their targets."""
    began, missed = time.monotonic(), 0
    # Not /tmp, which may be memory, where durability costs nothing.
    with TemporaryDirectory(prefix=".bench-", dir=".") as folder:
        bench = Bench(Path(folder).resolve(), options.size, options.data)
        for figure in import_module(f"tools.benchmarks.{name}").measure(bench):
            print(figure, flush=True)
            missed += not figure.is_met
    print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
    return missed


if __name__ == "__main__":
    main()
