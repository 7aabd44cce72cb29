"""The app's example, built as the manual says, against the OpenAPI document of a running Whyso."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.deploy.programs import program
from tests.support.events import item
from tests.support.site import eventually

EXAMPLE = Path(__file__).parents[3] / "examples/app"


def test_the_app_example_compiles_lists_and_counts(shop, tmp_path):
    def run(*command):
        ran = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def figures():
        [placement] = shop.get("reports/placements")["placements"]
        return placement["impressions"], placement["clicks"]

    env = shop.env | {"PATH": f"{Path(program('npm')).parent}:{os.environ['PATH']}"}
    for name in ("package.json", "recommend.ts"):
        shutil.copy(EXAMPLE / name, tmp_path)
    shop.send(
        item("trail-boot", label="Trail Boot", city="Dublin"),
        item("ridge-boot", label="Ridge Boot", city="Dublin"),
        item("snow-boot", label="Snow Boot"),
        {"event": "placement", "name": "product", "limit": 1},
    )
    run(
        "npm",
        "install",
        "--no-audit",
        "--no-fund",
        "--no-update-notifier",
        "--ignore-scripts",
        "--prefer-offline",
    )
    run("npm", "run", "--no-update-notifier", "generate")
    run("npm", "run", "--no-update-notifier", "build")

    [line] = run("node", "recommend.js", "ann", "trail-boot").splitlines()
    assert line.startswith("Ridge Boot: ") and "Trail Boot" in line
    eventually(lambda: figures() == (1, 1), 30)
    assert shop.clicked("ann") == ["ridge-boot", "trail-boot"]
