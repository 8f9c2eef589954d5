"""The host programs that a sandbox is made with."""

import shutil

from ...core.errors import EnvironmentFault

PACKAGES = {"bwrap": "bubblewrap", "strace": "strace", "mount": "mount"}


def find(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        package = PACKAGES.get(name, "util-linux")
        raise EnvironmentFault(f"the sandbox needs {name}: sudo apt-get install {package}")
    return path
