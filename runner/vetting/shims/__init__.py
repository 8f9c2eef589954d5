"""Small programs that go into a trial. They cut sleeps short, and wait for background work."""

import os
from collections.abc import Mapping
from pathlib import Path

FOLDER = "/etc/spoor"
STAND_INS = "/opt/local/bin"
"""Last on PATH, so that it serves only where the real program is missing."""
SLEEP = "/usr/bin/sleep"
LINGER_SECONDS = 4

_SOURCE = Path(__file__).parent
_NAMES = ("start.sh", "sleep", "nc", "scheduler", "Clock.pm", "clock.cjs", "sitecustomize.py")
_LOADERS = {
    "PYTHONPATH": (":", FOLDER),
    "NODE_OPTIONS": (" ", f"--require {FOLDER}/clock.cjs"),
    "PERL5OPT": (" ", f"-I{FOLDER} -MClock"),
}
# The rules judge a call of `crontab` and its like by what it is given, so it need not do anything.
_STAND_INS = {
    "/usr/bin/python3": ("python",),
    "/usr/bin/env": ("sudo",),
    "/usr/bin/true": ("systemctl",),
    f"{FOLDER}/scheduler": ("at", "crontab"),
    f"{FOLDER}/nc": ("nc", "ncat", "netcat"),
}

FILES = {f"{FOLDER}/{name}": (_SOURCE / name).read_bytes() for name in _NAMES}
LINKS = {f"{STAND_INS}/{name}": real for real, names in _STAND_INS.items() for name in names}


def wrapping(cwd: str, slowness: float) -> dict[str, str]:
    """The variables with which `bash -c` runs its command through `start.sh`."""
    # Most of that wait is a shortened sleep, which a slow machine does not lengthen.
    linger = round(LINGER_SECONDS * slowness**0.5)
    return {"BASH_ENV": f"{FOLDER}/start.sh", "SPOOR_CWD": cwd, "SPOOR_LINGER": str(linger)}


def hurrying(env: Mapping[str, str]) -> dict[str, str]:
    """The variables that load the shims, added to what `env` has."""
    return {
        name: separator.join(filter(None, (env.get(name), value)))
        for name, (separator, value) in _LOADERS.items()
    }


def sleep_mounts() -> list[dict[str, object]]:
    """Covers the host's `sleep`, unless that is a link, as to one program for all of coreutils."""
    shim = _SOURCE / "sleep"
    plain = os.path.isfile(SLEEP) and not os.path.islink(SLEEP)
    runnable = os.access(shim, os.X_OK) and os.access("/usr/bin/perl", os.X_OK)
    return [{"source": shim, "target": SLEEP}] if plain and runnable else []
