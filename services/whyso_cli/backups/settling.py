"""What a backup holds beside the store: its domain and perhaps its key. Each yields what is left to do."""

from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from whyso_cli import data_folder
from whyso_cli.backups.archive import SECRET_KEY, Manifest
from whyso_cli.backups.domains import is_same_domain, unpack_domain
from whyso_cli.backups.place import Place


def settle_domain(archive: ZipFile, manifest: Manifest, place: Place) -> Iterator[str]:
    has_domain = place.folder is None or data_folder.remembered_domain(place.folder)
    if has_domain and is_same_domain(archive, manifest.domain, place.domain):
        return
    domain = unpack_domain(archive, manifest.domain, place.folder or Path())
    if place.folder:
        data_folder.remember_domain(place.folder, domain)
        yield f"From its next start, `whyso up` uses the backup's domain, {domain}, unless given another."
    elif domain == manifest.domain:
        yield f"The backup's domain is {domain}: set WHYSO_DOMAIN to it, and start the services anew."
    else:
        yield (
            f"The backup's domain is now in {Path(domain).relative_to(Path.cwd())}. Put it where the "
            "services can read it, set WHYSO_DOMAIN, and start them anew."
        )


def settle_key(archive: ZipFile, place: Place) -> Iterator[str]:
    """Never replaces a key: one that was changed since may have been changed for a reason."""
    if SECRET_KEY not in archive.namelist():
        if place.folder and not data_folder.stored_key(place.folder):
            yield "The backup holds no secret key. To keep tokens valid, set WHYSO_SECRET_KEY to the old one."
    elif place.folder and not data_folder.stored_key(place.folder):
        data_folder.keep_key(place.folder, archive.read(SECRET_KEY).decode())
    else:
        yield f"The secret key is unchanged. `unzip -p FILE {SECRET_KEY}` prints the backup's."
