"""`whyso serve backup`: takes backups on a schedule, deletes old ones, and reports on them and the disks."""

import logging
import math
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NoReturn

from prometheus_client import REGISTRY, Metric
from prometheus_client.registry import Collector

from whyso.errors import WhysoError
from whyso.observability import metrics
from whyso.settings import Service
from whyso.stream.heartbeat import Heartbeat
from whyso_runtime.backups.backup import take_backup
from whyso_runtime.backups.location import opened
from whyso_runtime.health_server import serve_health
from whyso_runtime.listening import listen

logger = logging.getLogger(__name__)

_NAME = "%Y-%m-%dT%H%M%SZ.whyso-backup"
_LOOK_SECONDS = 60
"""The longest sleep, so that it follows the wall clock."""
_LONGEST_RETRY_SECONDS = 900


def run_backups(settings: Service) -> NoReturn:
    """Runs until the process is stopped. A backup that fails is tried again, and shows in the metrics."""
    schedule = Schedule(settings)
    heartbeat = Heartbeat(math.inf)
    REGISTRY.register(schedule)
    with listen(settings) as listener:
        serve_health(listener, heartbeat)
        retry = 1
        while True:
            try:
                heartbeat.beat("working")
                rest = schedule.work()
                retry = 1
                heartbeat.beat("idle")
            except (WhysoError, OSError) as error:
                rest = retry
                retry = min(2 * retry, _LONGEST_RETRY_SECONDS)
                logger.warning("The backup failed, and is tried again in %d s: %s", rest, error)
                heartbeat.beat("waiting", "the last backup failed")
            time.sleep(rest)


class Schedule(Collector):
    """Goes by the names of the files in its folder alone, so a restart neither skips nor repeats a backup."""

    def __init__(self, settings: Service, clock: Callable[[], float] = time.time) -> None:
        self._settings = settings
        self._clock = clock
        self._folder = settings.backup_folder
        self._interval = settings.backup_hours * 3600

    def work(self) -> float:
        """Takes a backup if one is due, and returns the seconds to wait."""
        if (left := self._latest(-math.inf) + self._interval - self._clock()) > 0:
            return min(left, _LOOK_SECONDS)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = self._folder / datetime.fromtimestamp(self._clock(), UTC).strftime(_NAME)
        with opened(self._settings, None) as location:
            manifest = take_backup(location, file)
        logger.info("Wrote and verified %s: %d keys", file, manifest.keys)
        # Only now, so that failures never use up the good ones. Those of a clock that ran ahead go first.
        files = self._backups()
        now = self._clock()
        for taken in sorted(files, key=lambda taken: (taken <= now, taken))[: -self._settings.backups_kept]:
            files[taken].unlink()
        return 0

    def collect(self) -> Iterator[Metric]:
        yield metrics.BACKUP_TIME.family({(): self._latest(0)})
        yield metrics.BACKUP_INTERVAL.family({(): self._interval})
        folders = {"backups": self._folder, "data": self._settings.data}
        disks = {(name,): shutil.disk_usage(folder) for name, folder in folders.items() if folder.is_dir()}
        yield metrics.DISK_FREE.family({name: disk.free for name, disk in disks.items()})
        yield metrics.DISK_SIZE.family({name: disk.used + disk.free for name, disk in disks.items()})

    def _latest(self, otherwise: float) -> float:
        """When the latest backup began. One that a wrong clock dated in the future holds up no other."""
        return max((taken for taken in self._backups() if taken <= self._clock()), default=otherwise)

    def _backups(self) -> dict[float, Path]:
        """The scheduled backups in the folder, by their times."""
        found = {}
        for file in self._folder.glob("*"):
            with suppress(ValueError):
                found[datetime.strptime(file.name, _NAME).replace(tzinfo=UTC).timestamp()] = file
        return found
