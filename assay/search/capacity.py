"""How much of the machine is ours: in a container, less than the host has."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

MEMORY_PER_WORKER = 1.2e9
OWN_MEMORY = 0.8e9
"""For the process that owns the run, and Prefect's server."""


def default_count(root: Path = Path("/")) -> int:
    """As many workers as this process's share of CPUs and memory allows."""
    # It obeys the affinity mask and a container's CPU quota.
    from joblib import cpu_count

    memory = min([psutil.virtual_memory().total, *_memory_limits(root)])
    return max(1, min(int(cpu_count()), int((memory - OWN_MEMORY) / MEMORY_PER_WORKER)))


def _memory_limits(root: Path) -> Iterator[int]:
    """Those of our control group and the groups above it, under version 1 or 2."""
    membership, mount = root / "proc/self/cgroup", root / "sys/fs/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controller, path = line.split(":", 2)
        if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):
            group = PurePosixPath(path.lstrip("/"))
            for file in (mount / controller / above / name for above in [group, *group.parents]):
                if file.exists() and (text := file.read_text().strip()).isdigit():
                    yield int(text)
