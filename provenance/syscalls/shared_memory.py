"""Where memory may have been shared, though the log does not show it."""

from ...core import programs
from ..draft import Access, Draft
from ..entities import Connection, Entity, File, Process
from .files import VIRTUAL


def unseen_sharing(draft: Draft) -> list[str]:
    """A fork that runs no other program keeps its parent's mappings. Shells share none."""
    forks: dict[Entity, Process] = {
        each: each
        for each in draft.all(Process)
        if each.forked and each.parent and each.role == "tool"
        # A server's work in a call only stands as a fork.
        if each.program not in programs.SHELLS and each.pid != each.parent.pid
    }
    for act in draft.acts if forks else ():
        if (fork := forks.get(act.actor)) and _moves_data(act):
            return [
                f"{fork.program} worked in a fork of itself ({fork.evidence}): a flow through "
                "anonymous shared memory is followed only if the log has its mmap."
            ]
    return []


def _moves_data(act: Access) -> bool:
    target = act.target
    if act.error or not act.syscall:
        return False
    if isinstance(target, File):
        return act.verb == "READ" and not (target.name.startswith(VIRTUAL) or target.directory)
    return isinstance(target, Connection)
