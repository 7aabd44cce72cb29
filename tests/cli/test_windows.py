"""The commands that run on Windows, with what Windows lacks taken away from Whyso's own code."""

import json
import os
import subprocess
import sys

import pytest

from whyso_cli.main import main
from whyso_demo.sample import DOMAIN, today
from whyso_demo.sample.catalogue import item_events
from whyso_demo.sample.reviews import review_events
from whyso_demo.sample.traffic import shopping_events

# Libraries keep the modules, since their Linux builds need them and their Windows builds do not.
AS_ON_WINDOWS = """
import builtins, json, os, signal, sys

missing = {"faust", "fcntl", "grp", "mode", "pty", "pwd", "resource", "termios", "tty", "uvloop"}
real_import = builtins.__import__

def guarded(name, globals=None, *more, **options):
    if name.partition(".")[0] in missing and (globals or {}).get("__name__", "").startswith("whyso"):
        raise ModuleNotFoundError(name)
    return real_import(name, globals, *more, **options)

builtins.__import__ = guarded
del os.fork, os.killpg, os.setsid, os.sysconf_names, signal.SIGHUP, signal.SIGKILL, signal.pthread_sigmask

import whyso_runtime.fetching
from whyso_cli.main import app

for words in json.loads(sys.argv[1]):
    assert not app(words, standalone_mode=False), words
"""


def test_commands_need_nothing_that_windows_lacks(site, tmp_path):
    def written(name, events):
        (tmp_path / name).write_text("".join(f"{json.dumps(event)}\n" for event in events))
        return tmp_path / name

    items = written("items.jsonl", (each | {"markets": None} for each in item_events(today())))
    reviews = written("reviews.jsonl", review_events(today())[:20])
    clicks = written("clicks.jsonl", (each for each in shopping_events(today()) if each["event"] == "click"))
    commands = [
        ["--help"],
        ["init", items, "--out", tmp_path / "domain.toml"],
        ["mine", reviews, "--domain", DOMAIN],
        ["evaluate", "clicks", items, clicks, "--domain", DOMAIN, "--sample", "5"],
        ["import", "items", items],
        ["recommend", "ann"],
        *([name] for name in ("status", "doctor", "dead-letters", "write-key")),
    ]
    # Windows has no UTF-8 default, so Whyso must name the encoding of every file.
    strict = ["-X", "warn_default_encoding", "-W", "always::EncodingWarning"]
    command = [sys.executable, *strict, "-c", AS_ON_WINDOWS, json.dumps(commands, default=os.fspath)]
    ran = subprocess.run(command, env=site.env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    unnamed = [line for line in ran.stderr.splitlines() if "EncodingWarning" in line]
    assert [line for line in unnamed if "site-packages" not in line] == []


@pytest.mark.parametrize("command", ["up", "demo", "serve", "backup", "restore", "export"])
def test_the_others_say_where_to_run_them(monkeypatch, command):
    monkeypatch.setattr("whyso_cli.main._IS_WINDOWS", True)
    monkeypatch.setattr(sys, "argv", ["whyso", command, "--no-such-option"])
    with pytest.raises(SystemExit, match=f"`whyso {command}` does not run on Windows.*WSL"):
        main()
