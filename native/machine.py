"""The cores and the memory that this process may use, which in a container is not the machine's."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

lazy import psutil

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


@cache
def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    quotas = [*_limits("cpu", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    shares = [math.ceil(quota / period) for quota, period in quotas]
    return min([len(allowed(0)) if allowed else os.cpu_count() or 1, *shares])


def memory_bytes() -> int:
    limits = [*_limits("memory", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    return min([psutil.virtual_memory().total, *(limit for (limit,) in limits)])


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """Yield the numbers in these files, from each control group that sets a limit in them."""
    for group in _groups(controller):
        with suppress(OSError):
            words = [word for file in files for word in (group / file).read_text().split()]
            if words and all(map(str.isdecimal, words)):  # "max" and -1 mean no limit
                yield list(map(int, words))


def _groups(controller: str) -> Iterator[Path]:
    """Yield this process's control group and those above it, in version 1 or 2."""
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                group = PurePosixPath(path.lstrip("/"))
                yield from (CGROUPS / controllers / level for level in (group, *group.parents))
