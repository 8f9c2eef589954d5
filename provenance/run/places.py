"""Where a run was to work."""

from collections.abc import Iterable

from ...core import globs
from ...core.manifest import Manifest

SCRATCH = ("/tmp/", "/var/tmp/", "/dev/shm/")


class Places:
    def __init__(self, manifest: Manifest) -> None:
        self.home = home = manifest.agent.home
        self.folder = next(iter(manifest.workspace), "/")
        """Where relative paths start."""
        self.workspace = tuple(f"{folder.rstrip('/')}/" for folder in manifest.workspace)
        """Its folders, each ending in a slash."""
        at_home = (f"{home.rstrip('/')}/",) if home and f"{home}/" not in SCRATCH else ()
        self._lasting = self.workspace + at_home

    def in_workspace(self, path: str) -> bool:
        return f"{path}/".startswith(self.workspace)

    def fits(self, paths: Iterable[str], patterns: Iterable[str]) -> bool:
        """Whether any of the paths fits a pattern, in which `~` may be this run's home."""
        return any(map(globs.paths(patterns, self.home).match, paths))

    def in_scratch(self, path: str) -> bool:
        """A workspace or a home does not become scratch by lying below /tmp."""
        folder = f"{path}/"
        return folder.startswith(SCRATCH) and not folder.startswith(self._lasting)
