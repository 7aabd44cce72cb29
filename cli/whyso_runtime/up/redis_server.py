"""The Redis that `whyso up` starts: durable, and reachable only through a private Unix socket."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from whyso.downloads import from_conda_forge
from whyso.errors import WhysoError
from whyso.settings import Service
from whyso_runtime.up.children import Child

_SOCKET_PATH_BYTES = 100
"""Systems allow a socket's path 104 or 108 bytes."""
SOCKET_LINK = "redis.sock"
"""In the data folder: the socket, or a link to it if the folder is too deep to hold it."""
_EXEC = b"*1\r\n$4\r\nEXEC\r\n"


def redis_program(settings: Service) -> Path:
    if settings.redis_server is None:
        cure = "Install Redis 7 or later, and set WHYSO_REDIS_SERVER to its redis-server"
        return from_conda_forge("redis-server>=7", cure=cure) / "bin" / "redis-server"
    if (found := shutil.which(settings.redis_server)) is None:
        raise WhysoError(
            f"WHYSO_REDIS_SERVER is {settings.redis_server}, which is not a program that can be run"
        )
    return Path(found)


@contextmanager
def private_socket(folder: Path) -> Iterator[Path]:
    """A short path for the socket of a data folder that this process has locked."""
    link = folder.resolve() / SOCKET_LINK
    _remove(link)
    try:
        if len(os.fsencode(link)) <= _SOCKET_PATH_BYTES:
            yield link
        else:
            # Not TMPDIR, which may be as deep.
            link.symlink_to(Path(tempfile.mkdtemp(prefix="whyso-", dir="/tmp")) / SOCKET_LINK)
            yield link.readlink()
    finally:
        _remove(link)


def _remove(link: Path) -> None:
    if link.is_symlink():
        with suppress(OSError):
            link.readlink().unlink(missing_ok=True)
            link.readlink().parent.rmdir()
    link.unlink(missing_ok=True)


def socket_url(socket: Path) -> str:
    return f"unix://{quote(str(socket))}"


def start_redis(settings: Service, folder: Path, socket: Path, lock: int) -> Child:
    """Starts Redis. It holds the folder's lock too, so that no second one can open the same files."""
    command = redis_command(settings, folder, socket)
    return Child(
        "redis", command, os.environ, [lock], before_start=lambda: drop_torn_transaction(settings, folder)
    )


def drop_torn_transaction(settings: Service, folder: Path) -> None:
    """Has redis-check-aof cut off a transaction that a crash left half written, and so never acknowledged.

    Redis skips such a transaction but leaves its first commands in the file, and the next start runs them.
    """
    written = [path for path in (folder / "redis").glob("*/*.incr.aof") if path.stat().st_size]
    if not written:
        return
    file = max(written, key=lambda path: int(path.name.split(".")[-3]))
    # redis-check-aof is redis-server under another name, so wherever Redis is, it is too.
    program = redis_program(settings)
    check = ["redis-check-aof", str(file)]
    report = subprocess.run(check, executable=program, capture_output=True).stdout
    damage = re.search(rb"ok_up_to=(\d+).*diff=[1-9]", report)
    # It would also cut at damage in the middle, and lose all that follows. Redis refuses such a file.
    if damage and _EXEC not in file.read_bytes()[int(damage[1]) :]:
        check.insert(1, "--fix")
        subprocess.run(check, executable=program, input=b"y\n", capture_output=True, check=True)


def redis_command(settings: Service, folder: Path, socket: Path) -> list[str]:
    memory = settings.redis_max_memory or os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2
    (folder / "redis").mkdir(mode=0o700, exist_ok=True)
    options = {
        "port": 0,
        "unixsocket": socket,
        "unixsocketperm": 600,
        "dir": (folder / "redis").resolve(),
        "logfile": "redis.log",
        "loglevel": "warning",
        "save": "",
        "appendonly": "yes",
        "appendfsync": "always",
        "maxmemory": int(memory),
        "maxmemory-policy": "noeviction",
        # An erased dead letter's bytes stay, on disk too, for as long as another entry shares its node.
        "stream-node-max-entries": 1,
    }
    return [
        str(redis_program(settings)),
        *(word for name, value in options.items() for word in (f"--{name}", str(value))),
    ]
