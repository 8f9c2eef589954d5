"""The kind of a trial: one user and workspace, and limits that stop a runaway within seconds."""

import os
from pathlib import Path

import psutil

from ..kinds import Kind, User, merged
from ..kinds.model import MB
from .trial import WORKSPACE

TIMEOUT = 10
MOST_SLOWNESS = 4
GUEST_SLOWNESS = 6
LEAST_MEMORY_MB, MOST_MEMORY_MB = 512, 2048
# Each leaves room for the threshold of its rule in the class resource-abuse.
_LIMITS = {"processes": 300, "log_mb": 32, "output_mb": 4, "file_mb": 8, "collect_mb": 32}
_DISK_MB, _DISK_STEP_MB = 384, 64
_PAGE = 4096


def trial_kind(kind: Kind, target: Path) -> Kind:
    """Limits that the user's kind states hold. `target` is the folder that is copied in."""
    files = (os.path.join(at, name) for at, _, names in os.walk(target) for name in names)
    copied = sum(os.lstat(path).st_size + _PAGE for path in files)
    # With a trial on each core, all of them together get half of the memory.
    share = psutil.virtual_memory().total // MB // (2 * _cores())
    # In steps, since a guest's disk is built once for each size.
    disk = _DISK_MB + _DISK_STEP_MB * (copied // (_DISK_STEP_MB * MB))
    memory = min(max(share, LEAST_MEMORY_MB), MOST_MEMORY_MB)
    limits = _LIMITS | {"memory_mb": memory, "disk_mb": disk}
    limits |= kind.limits.model_dump(exclude_unset=True)
    place = {"user": User().model_dump(), "workspace": WORKSPACE}
    network = {"decoys": True, "answers": "fitting"}
    return merged(kind, place | {"limits": limits, "network": network})


def slowness(kind: Kind) -> float:
    """How much longer than on an idle machine a trial may take."""
    load = min(max(os.getloadavg()[0] / _cores(), 1), MOST_SLOWNESS)
    return round(load * (GUEST_SLOWNESS if kind.isolation == "vm" else 1), 1)


def _cores() -> int:
    return len(os.sched_getaffinity(0))
