"""Makes a Debian root file system with mmdebstrap."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from ...core.errors import EnvironmentFault, InputError
from .bases import Base
from .store import Report, cached, location, tame
from .tools import HOST_VIEW, confined, find

# Raise it when the same packages should give another tree.
LAYOUT = 1
TIMEOUT = 3600
PROXIES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")

_TARGET = "/tmp/root"
_DEVICES = ("null", "zero", "full", "random", "urandom")
_HOST_APT_OPTIONS = ("Check-Valid-Until", "Check-Date", "Retries", "http::Proxy", "https::Proxy")
_FILES = {
    "etc/hostname": "sandbox\n",
    "etc/hosts": "127.0.0.1 localhost\n",
    "etc/resolv.conf": "",
    # As in Docker's images: packages start no service, and pip may install for the whole system.
    "usr/sbin/policy-rc.d": "#!/bin/sh\nexit 101\n",
    "etc/pip.conf": "[global]\nbreak-system-packages = true\n",
}


def debian_location(base: Base) -> Path:
    return location("debian", (LAYOUT, base, os.uname().machine))


def debian_root(base: Base, purpose: str, report: Report) -> Path:
    def build(root: Path) -> None:
        report(f"Building {purpose} from Debian {base.suite} (only once)")
        _bootstrap(base, root)
        for name, text in _FILES.items():
            (root / name).write_text(text)
            (root / name).chmod(0o755 if text.startswith("#!") else 0o644)
        for name in _DEVICES:
            (root / "dev" / name).unlink()
        tame(root)

    return cached(debian_location(base), build)


def _bootstrap(base: Base, root: Path) -> None:
    options = [*HOST_VIEW, "--cap-add", "ALL", "--bind", str(root), _TARGET, "--chdir", "/"]
    for name in _DEVICES:
        options += ["--dev-bind", f"/dev/{name}", f"{_TARGET}/dev/{name}"]
    argv = [
        *(find("mmdebstrap"), "--mode=root", "--variant=apt"),
        "--skip=check/empty,chroot/mount/dev,chroot/mount/sys",
        *(f"--include={package}" for package in base.packages),
        *("--dpkgopt=force-unsafe-io", '--aptopt=APT::Sandbox::User "root"'),
        *(f"--aptopt={option}" for option in _host_apt_options()),
        *("--", base.suite, _TARGET, *_host_mirrors(base.suite)),
    ]
    env = {name: os.environ[name] for name in PROXIES if name in os.environ}
    if failure := confined(options, argv, timeout=TIMEOUT, env=env):
        if unknown := re.search(r"Unable to locate package (\S+)", failure.output):
            raise InputError(f"image.packages: Debian {base.suite} has no package {unknown[1]}")
        if re.search(rf"{re.escape(base.suite)} Release\s+404", failure.output):
            raise InputError(f"image.base: the Debian mirror has no release {base.suite}")
        raise EnvironmentFault(f"mmdebstrap could not build Debian {base.suite}: {failure}")


def _host_apt_options() -> list[str]:
    """How this machine reaches its mirror. An image keeps these, so none may hold a password."""
    lines = _apt("apt-config", "dump", *(f"Acquire::{name}" for name in _HOST_APT_OPTIONS))
    return [line for line in lines if "@" not in line and not line.endswith('"";')]


def _host_mirrors(suite: str) -> list[str]:
    """Sources on the Debian mirrors that this machine uses. With none, mmdebstrap chooses."""
    main, security = _host_mirror("Debian"), _host_mirror("Debian-Security")
    if not main:
        return []
    sources = [f"deb {main} {suite} main"]
    if security and suite not in ("sid", "unstable"):
        sources.append(f"deb {security} {suite}-security main")
    return sources


def _host_mirror(label: str) -> str | None:
    found = _apt("apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}")
    return next((uri for uri in found if uri.startswith("http") and "@" not in uri), None)


def _apt(*argv: str) -> list[str]:
    if not shutil.which(argv[0]):
        return []
    return subprocess.run(argv, capture_output=True, text=True, check=False).stdout.splitlines()
