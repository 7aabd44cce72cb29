"""The folder in which `whyso up` keeps everything."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from whyso.errors import WhysoError
from whyso.settings import Access, Service

KEY_FILE = "secret-key"
_LAST_DOMAIN_FILE = "last-domain"
_URL_FILE = "url"


def lock(folder: Path) -> IO[str]:
    """Creates the folder and claims it until the returned file, and every copy of it, is closed."""
    import fcntl  # Windows has none, and the commands that run there read this folder too

    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = (folder / "lock").open("w")
    except OSError as error:
        raise WhysoError(f"cannot use {folder} for data: {error.strerror}. Give another --data") from None
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise WhysoError(f"Whyso is already running on {folder}: stop it, or give another --data") from None
    return file


def key_in_use(settings: Access, folder: Path | None) -> str | None:
    """`WHYSO_SECRET_KEY`, or else the key that `whyso up` keeps in the folder."""
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    return stored_key(folder) if folder else None


def stored_key(folder: Path) -> str | None:
    return _line(folder / KEY_FILE)


def new_key(folder: Path) -> str:
    return keep_key(folder, secrets.token_hex(32))


def keep_key(folder: Path, key: str) -> str:
    """Keeps a secret key in the folder, readable by its owner alone."""
    with os.fdopen(os.open(folder / KEY_FILE, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(f"{key}\n")
    return key


def heartbeat_file(folder: Path, worker: str) -> Path:
    return folder / f"{worker}.heartbeat"


def snapshot_file(folder: Path) -> Path:
    """It lies among Redis's files, so that whoever replaces those replaces it too."""
    return folder / "redis" / "snapshot.pickle"


def remembered_domain(folder: Path) -> str | None:
    return _line(folder / _LAST_DOMAIN_FILE)


def remember_domain(folder: Path, domain: str) -> None:
    """A write that fails leaves the domain that was remembered before."""
    unfinished = folder / f"{_LAST_DOMAIN_FILE}.new"
    unfinished.write_text(f"{domain}\n", encoding="utf-8")
    unfinished.replace(folder / _LAST_DOMAIN_FILE)


@contextmanager
def announcing(folder: Path, url: str) -> Iterator[None]:
    """Tells the commands that use this folder where its Whyso listens, until the block ends."""
    (folder / _URL_FILE).write_text(f"{url}\n", encoding="utf-8")
    try:
        yield
    finally:
        (folder / _URL_FILE).unlink(missing_ok=True)


def url_in_use(settings: Service) -> str:
    """`WHYSO_URL`, or else the address of the `whyso up` that runs on the data folder."""
    announced = None if "url" in settings.model_fields_set else _line(settings.data / _URL_FILE)
    return announced or settings.url


def _line(path: Path) -> str | None:
    try:
        return path.read_text(encoding="utf-8").strip() or None
    except OSError:
        return None
