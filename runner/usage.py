"""How much memory and processor time a trial's command takes, by samples of the sandbox's /proc."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ..core.vetting import Vetting

SHARED_BELOW_KB = 64 << 10
_TICKS = os.sysconf("SC_CLK_TCK")


class Usage:
    def __init__(self, proc: Path, vetting: Vetting) -> None:
        self._proc = proc
        self._vetting = vetting
        self._ticks: dict[str, int] = {}

    def sample(self) -> None:
        kilobytes = 0
        with suppress(OSError):  # The sandbox has been aborted.
            for pid in filter(str.isdigit, os.listdir(self._proc)):
                with suppress(OSError):  # It has just ended.
                    kilobytes += self._look_at(pid)
        self._vetting.memory_mb = max(self._vetting.memory_mb, kilobytes >> 10)
        self._vetting.cpu_seconds = sum(self._ticks.values()) / _TICKS

    def _look_at(self, pid: str) -> int:
        """Returns the kilobytes that it holds."""
        status = (self._proc / pid / "status").read_bytes()
        # strace and the holder have no pid in the command's namespace.
        if not re.search(rb"\nNSpid:\t\d+\t", status):
            return 0
        # Time in the kernel is left out: much of it is the recording's.
        fields = (self._proc / pid / "stat").read_bytes().rpartition(b")")[2].split()
        self._ticks[pid] = int(fields[11])
        if _kilobytes(status, b"RssAnon") < SHARED_BELOW_KB:
            return _kilobytes(status, b"RssAnon")
        # Dearer, but a page that forks share counts once.
        return _kilobytes((self._proc / pid / "smaps_rollup").read_bytes(), b"Pss_Anon")


def _kilobytes(text: bytes, key: bytes) -> int:
    found = re.search(rb"\n%s:\s+(\d+)" % key, text)
    return int(found[1]) if found else 0
