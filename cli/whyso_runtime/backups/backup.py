"""Takes a backup: the domain, the records that wait in the log, and a snapshot of the store."""

from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import msgspec
from redis import Redis

from whyso.store.connection import FORMAT_VERSION
from whyso.stream.redis_streams import HEAD, StreamsLog
from whyso_runtime.backups import archive
from whyso_runtime.backups.domain_and_key import pack_domain
from whyso_runtime.backups.dump import snapshot
from whyso_runtime.backups.location import Location


def take_backup(location: Location, path: Path, secret_key: str | None = None) -> archive.Manifest:
    redis = location.redis
    taken = datetime.now(UTC)
    memory = redis.info("memory")["used_memory_dataset"]
    with archive.writing(path) as file:
        domain = pack_domain(file, location.domain)
        # First, so that a record which is trimmed meanwhile has its effects in the snapshot.
        archive.write_frames(file, archive.WAITING, _waiting(redis))
        with closing(snapshot(redis)) as entries:
            count = archive.write_frames(file, archive.KEYS, entries)
        log = (redis.hget(HEAD, "identity") or b"").decode()
        manifest = archive.Manifest(FORMAT_VERSION, taken, version("whyso"), domain, count, memory, log)
        file.writestr(archive.MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        if secret_key:
            file.writestr(archive.SECRET_KEY, secret_key)
    return manifest


def _waiting(redis: Redis) -> Iterator[archive.Waiting]:
    log = StreamsLog(redis)
    for partition, end in log.ends().items():
        offset = 0
        while offset < end and (records := log.read({partition: offset}, 64).get(partition)):
            yield from (archive.Waiting(partition.topic, r.offset, r.time, r.value) for r in records)
            offset = records[-1].offset + 1
