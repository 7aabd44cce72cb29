"""Release 0.2, installed from the project's history with its own pins. Several targets are shares of it."""

import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.benchmarks.rig import CACHE, ROOT, Machine

COMMIT = "5ff1ac4c6c97f6b6588fd40062643653ab82ebcd"
IN_RELEASE = "in release 0.2"
WIDGET_DETAIL = "compelling"
"""What its widget asks for. It has no brief answer."""


@cache
def released():
    """Its `whyso` command. Only the first call on a machine installs it."""
    venv, uv = CACHE / f"venv-{COMMIT[:7]}", Path(sys.executable).with_name("uv")
    program, complete = venv / "bin" / "whyso", venv / ".complete"
    if not complete.exists():
        print("Installing release 0.2", file=sys.stderr)
        with TemporaryDirectory() as source:
            archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
            subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
            subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, venv], check=True)
            installing = [
                uv,
                "pip",
                "install",
                "--quiet",
                "--python",
                venv,
                "--constraint",
                "constraints.txt",
            ]
            subprocess.run([*installing, "."], cwd=source, check=True)
            # The first start writes bytecode and compiles the kernels, which no figure should include.
            with Machine(Path(source) / "first-start", program=program):
                complete.touch()
    return str(program)
