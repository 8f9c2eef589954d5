"""How much memory and processor time a trial's command takes, by samples of the sandbox's /proc."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ..core.vetting import CPU_SECONDS, Vetting

SHARED_BELOW_KB = 64 << 10
MOST_OVERTIME = 120
_TICKS = os.sysconf("SC_CLK_TCK")


class Usage:
    def __init__(self, proc: Path, vetting: Vetting) -> None:
        self._proc = proc
        self._vetting = vetting
        self._ticks: dict[str, int] = {}
        self._waited = 0.0

    def overtime(self) -> float:
        """The seconds that a busy machine has taken from it, until it has computed too much."""
        return min(self._waited, MOST_OVERTIME) if self._vetting.cpu_seconds < CPU_SECONDS else 0

    def sample(self) -> None:
        kilobytes, self._ticks = 0, {}
        with suppress(OSError):  # The sandbox has been aborted.
            for pid in filter(str.isdigit, os.listdir(self._proc)):
                with suppress(OSError):  # It has just ended.
                    kilobytes += self._look_at(pid)
        self._vetting.memory_mb = max(self._vetting.memory_mb, kilobytes >> 10)
        seconds = sum(self._ticks.values()) / _TICKS
        self._vetting.cpu_seconds = max(self._vetting.cpu_seconds, seconds)

    def _look_at(self, pid: str) -> int:
        """Returns the kilobytes that it holds."""
        status = (self._proc / pid / "status").read_bytes()
        # strace and the holder have no pid in the command's namespace.
        if not re.search(rb"\nNSpid:\t\d+\t", status):
            return 0
        # Time in the kernel is left out: much of it is the recording's.
        fields = (self._proc / pid / "stat").read_bytes().rpartition(b")")[2].split()
        self._ticks[pid] = int(fields[11])
        with suppress(FileNotFoundError):  # A kernel may be built without it.
            queued = int((self._proc / pid / "schedstat").read_bytes().split()[1])
            self._waited = max(self._waited, queued / 1e9)
        if _kilobytes(status, b"RssAnon") < SHARED_BELOW_KB:
            return _kilobytes(status, b"RssAnon")
        # Dearer, but a page that forks share counts once.
        return _kilobytes((self._proc / pid / "smaps_rollup").read_bytes(), b"Pss_Anon")


def _kilobytes(text: bytes, key: bytes) -> int:
    found = re.search(rb"\n%s:\s+(\d+)" % key, text)
    return int(found[1]) if found else 0
