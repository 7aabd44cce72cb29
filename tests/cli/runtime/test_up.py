"""`whyso up` as a process: what it starts, keeps and leaves behind."""

import os
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.support.events import click, item, review
from tests.support.servers import Up
from tests.support.site import WHYSO, Site, eventually, free_port


def is_running(group):
    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True)
    return any(line.split()[0] == str(group) and "Z" not in line for line in listing.splitlines())


@pytest.fixture
def deep(tmp_path):
    folder = tmp_path / ("deep " * 30) / "é"
    folder.mkdir(parents=True)
    return folder


def test_up_makes_its_key_refuses_a_twin_and_ends_wholly_on_ctrl_c(deep):
    with Up(deep, "--domain", "hotels", WHYSO_SECRET_KEY="") as up:
        key = up.data / "secret-key"
        assert stat.S_IMODE(key.stat().st_mode) == 0o600
        assert Site(up.url, key.read_text().strip()).get("status")["items"] == 0
        assert up.http.get("/v1/status").status_code == 401
        socket = (up.data / "redis.sock").resolve()
        assert stat.S_IMODE(socket.parent.stat().st_mode) == 0o700

        twin = subprocess.run([WHYSO, "up", "--data", up.data], capture_output=True, text=True, timeout=60)
        assert twin.returncode == 1 and "already running" in twin.stderr

        os.killpg(up.process.pid, signal.SIGINT)
        assert up.process.wait(60) == 0
        assert not is_running(up.process.pid) and not socket.parent.exists()
        assert "Traceback" not in up.output.read_text()


def test_what_was_accepted_survives_a_kill_and_the_domain_is_remembered(tmp_path):
    with Up(tmp_path, "--domain", "hotels") as up:
        up.send(item("a"), click("u", "a"))
        said = [review(f"r{n}", "a", text="The breakfast was wonderful.") for n in range(3000)]
        assert up.http.post("/v1/events", json=said).status_code == 202
        up.kill()
        eventually(lambda: not is_running(up.process.pid))
        del up.command[-2:]
        up.start()
        up.settle()
        assert (up.votes("a"), up.clicked("u")) == ({"breakfast": (3000, 0)}, ["a"])


def test_each_web_process_answers_with_what_is_new_and_a_dead_one_is_replaced(tmp_path):
    with Up(tmp_path, "--domain", "hotels", WHYSO_WEB_PROCESSES="3") as up:
        up.http.headers["Connection"] = "close"
        [parent] = [each for each in psutil.Process(up.process.pid).children() if "web" in each.cmdline()]
        forks = eventually(lambda: len(found := set(parent.children())) == 3 and found)
        for n, fork in enumerate(forks):
            up.send(item(f"h{n}"))
            for other in forks - {fork}:
                other.suspend()
            assert len(up.recommended("u")) == n + 1
            for other in forks - {fork}:
                other.resume()
        fork.kill()
        assert len(up.recommended("u")) == 3
        [replacement] = eventually(lambda: set(parent.children()) - forks)
        for other in forks - {fork}:
            other.suspend()
        assert len(up.recommended("u")) == 3 and replacement.is_running()
        for other in forks - {fork}:
            other.resume()


def test_no_service_maps_a_file_of_the_data_folder_or_a_miner(tmp_path):
    """On a full disk, writing to a mapped file ends a process. An encoder in each is too large."""
    with Up(tmp_path, "--domain", "hotels") as up:
        tried = up.http.post("/v1/console/mine", json={"text": "Das Schwimmbad ist wirklich sehr schön."})
        assert [(each["label"], each["positive"]) for each in tried.json()["aspects"]] == [("Pool", 1)]
        children = psutil.Process(up.process.pid).children(recursive=True)
        mapped = [(child.cmdline()[-1], part.path) for child in children for part in child.memory_maps()]
        assert not [path for _, path in mapped if path.startswith(str(up.data))]
        assert {role for role, path in mapped if "ctranslate2" in path} == {"reviews"}
        (metrics,) = {Path(path).parent for _, path in mapped if path.endswith(".db")}

        shutil.rmtree(metrics)
        (reviews,) = (child for child in children if child.cmdline()[-1] == "reviews")
        reviews.kill()
        up.send(item("a"), review("r", "a", text="Great pool."))
        assert up.votes("a") == {"pool": (1, 0)}
    assert not metrics.exists()


def test_a_start_on_a_full_disk_says_so(site, tmp_path):
    (tmp_path / "clicks.heartbeat").symlink_to("/dev/full")
    done = site.run("up", "--data", tmp_path, "--port", free_port())
    assert done.stderr == f"whyso: the disk that holds {tmp_path} is full: make room, and start again\n"


def test_a_port_in_use_is_named(site, tmp_path):
    done = site.run("up", "--data", tmp_path, "--port", site.url.rpartition(":")[2])
    assert done.returncode == 1 and "in use" in done.stderr and "--port" in done.stderr
