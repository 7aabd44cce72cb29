"""Counts the cores that this process may use, which in a container can be fewer than the machine has."""

import math
import os
from pathlib import Path


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # Versions 2 and 1 of Linux's control groups both give a quota of CPU time, and then its period.
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = (word for name in names for word in (cgroup / name).read_text().split())
        except OSError:
            continue
        if quota not in ("max", "-1"):
            return min(cores, math.ceil(int(quota) / int(period)))
    return cores
