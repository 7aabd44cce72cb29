"""A real Chromium: the one on PATH, or else one that Playwright installs."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    # A headless browser that says so is a crawler, and counts in no report.
    "--user-agent=Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36",
]


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, NAMES)), None)
    if program is None:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=QUIET) as browser,
    ):
        yield browser
