"""Finds the processes that only bear the name of a harness, or of one of its helpers."""

from collections import defaultdict

from ...core.manifest import Manifest
from ...core.paths import HOME, is_temporary, within
from ..draft import Access, Draft
from ..entities import File, Process


class Impostors:
    def __init__(self, draft: Draft, manifest: Manifest) -> None:
        # Programs are installed in a home, though it may be the workspace too.
        projects = (f for f in manifest.workspace if f != "/" and not HOME.fullmatch(f.rstrip("/")))
        self._untrusted = [*projects, *(each.root for each in manifest.skills.values())]
        self._writes: defaultdict[str, list[Access]] = defaultdict(list)
        for act in draft.acts:
            if act.verb == "WROTE" and not act.error and isinstance(act.target, File):
                self._writes[act.target.name].append(act)

    def planted(self, process: Process, trusted: set[Process]) -> bool:
        """A process of the run that is not trusted wrote its program before it started."""
        writes = (act for path in _code(process) for act in self._writes.get(path, ()))
        return any(act.tick <= process.tick and act.actor not in trusted for act in writes)

    def local(self, process: Process) -> bool:
        """Its program lies where the code under test does, and not where programs are installed."""
        return any(
            is_temporary(path) or any(within(path, folder) for folder in self._untrusted)
            for path in _code(process)
        )


def _code(process: Process) -> list[str]:
    script = process.operand if process.program in ("node", "bun") else None
    return [*filter(None, [process.binary and process.binary.name, script])]
