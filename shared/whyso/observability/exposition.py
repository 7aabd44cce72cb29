"""Prometheus exposition of this process's metrics, or of all the processes of `whyso up`."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from prometheus_client import REGISTRY, Metric, ProcessCollector, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_MEMORY = Path("/dev/shm")


@contextmanager
def shared_metrics(data: Path) -> Iterator[dict[str, str]]:
    """Yields the variables that make child processes count in one folder, which lasts as long as the block.

    They count in files that are mapped into memory, and writing to one on a full disk ends a process with
    SIGBUS. So the folder is itself in memory, where the system offers that.
    """
    on_disk = data.resolve() / "whyso-metrics"
    shutil.rmtree(on_disk, ignore_errors=True)
    # It is named after the data folder, so that the next start there clears what a killed one has left.
    folder = _MEMORY / f"whyso-metrics-{data.stat().st_dev}-{data.stat().st_ino}"
    shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir(mode=0o700)
    except OSError:
        folder = on_disk
        folder.mkdir()
    try:
        yield {_FOLDER_VARIABLE: str(folder)}
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def keep_metrics_folder(variables: Mapping[str, str]) -> None:
    """Makes the metrics' folder again, since systemd empties a user's shared memory when they log out."""
    if folder := variables.get(_FOLDER_VARIABLE):
        Path(folder).mkdir(mode=0o700, exist_ok=True)


def name_process(service: str) -> None:
    """Lets the process that is scraped find this one's memory and CPU time."""
    if folder := os.environ.get(_FOLDER_VARIABLE):
        with suppress(OSError):
            keep_metrics_folder(os.environ)
            Path(folder, f"{service}.pid").write_text(str(os.getpid()))


def scrape(gauges: Iterable[Metric]) -> bytes:
    """All metrics, and these gauges, in Prometheus's text format."""
    return generate_latest(_Scrape(gauges))


class _Scrape:
    def __init__(self, gauges: Iterable[Metric]) -> None:
        self._gauges = gauges

    def collect(self) -> Iterator[Metric]:
        if folder := os.environ.get(_FOLDER_VARIABLE):
            yield from MultiProcessCollector(None, folder).collect()  # type: ignore[no-untyped-call]
            yield from _processes(Path(folder))
        else:
            yield from REGISTRY.collect()
        yield from self._gauges


def _processes(folder: Path) -> Iterable[Metric]:
    families: dict[str, Metric] = {}
    for file in sorted(folder.glob("*.pid")):
        with suppress(OSError):
            for metric in ProcessCollector(pid=file.read_text, registry=None).collect():
                family = families.setdefault(
                    metric.name, Metric(metric.name, metric.documentation, metric.type)
                )
                for sample in metric.samples:
                    family.add_sample(sample.name, {"service": file.stem}, sample.value)
    return families.values()
