"""A domain in a backup. A learned folder travels whole, with what was fitted to the site's reviews."""

from collections.abc import Mapping
from hashlib import blake2b
from pathlib import Path
from zipfile import ZipFile

import msgspec

from whyso.domain import DOMAIN_FILE, built_in_names, load_domain
from whyso.errors import InvalidError

_FOLDER = "domain"


def pack_domain(archive: ZipFile, source: str) -> str:
    """Returns what the manifest calls it."""
    load_domain(source)
    name, files = _contents(source)
    for member, data in files.items():
        archive.writestr(member, data)
    return name


def unpack_domain(archive: ZipFile, name: str, folder: Path) -> str:
    """Returns what `--domain` calls it. Its place is named by its contents, so it replaces no other."""
    if name in built_in_names():
        return name
    files = _packed(archive)
    place = folder / f"domain-{blake2b(msgspec.msgpack.encode(files), digest_size=4).hexdigest()}"
    archive.extractall(place, files)
    return str(place.resolve() / _FOLDER / ("" if name == _FOLDER else DOMAIN_FILE))


def is_same_domain(archive: ZipFile, name: str, source: str) -> bool:
    try:
        load_domain(source)
    except InvalidError:
        return False
    return _contents(source) == (name, _packed(archive))


def _contents(source: str) -> tuple[str, Mapping[str, bytes]]:
    path = Path(source)
    if source in built_in_names():
        return source, {}
    if path.is_file():
        return f"{_FOLDER}/{DOMAIN_FILE}", {f"{_FOLDER}/{DOMAIN_FILE}": path.read_bytes()}
    found = [*path.iterdir(), *path.glob("paper/*")]
    files = sorted(file for file in found if file.is_file() and not file.name.startswith("."))
    return _FOLDER, {f"{_FOLDER}/{file.relative_to(path)}": file.read_bytes() for file in files}


def _packed(archive: ZipFile) -> Mapping[str, bytes]:
    members = (member for member in archive.namelist() if member.startswith(f"{_FOLDER}/"))
    return {member: archive.read(member) for member in members}
