"""Puts into an image what Whyso would otherwise fetch or compile on first use."""

import shutil
import sys
from pathlib import Path

from whyso.graph.kernel_cache import kernel_folder
from whyso.settings import load_settings
from whyso_runtime.compiling import compile_kernels
from whyso_runtime.fetching import ENCODER, REDIS, SPACY_MODEL, fetch_all


def main(folder: Path) -> None:
    fetched = dict(fetch_all(load_settings()))
    shutil.copytree(fetched[SPACY_MODEL], folder / "spacy-model")
    shutil.copytree(fetched[ENCODER], folder / "encoder")
    # Redis finds its libraries by a relative path, so it can be moved.
    conda = fetched[REDIS].parents[1]
    shutil.copytree(conda / "lib", folder / "redis/lib", symlinks=True)
    (folder / "redis/bin").mkdir()
    shutil.copy(conda / "bin/redis-server", folder / "redis/bin")
    compile_kernels()
    kernel_folder().chmod(0o777)  # on another kind of CPU, the kernels are compiled again and added


if __name__ == "__main__":
    main(Path(sys.argv[1]))
