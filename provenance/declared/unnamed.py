"""Follows what was read from files whose names are not known, to see if it leaves the machine."""

from ...core.hosts import is_loopback
from ..entities import Connection, Description, Entity, Process
from ..syscalls.tasks import Task

COMPUTED_NAME = "may send a file whose name it computes"
COMPUTED_PLACE = "copies files to a place that it computes, which may be another machine"
UNKNOWN_PROGRAM = "may send a secret through a program that is not known"


class Unnamed:
    def __init__(self) -> None:
        self._holders: dict[Entity | Description, str] = {}
        """Processes, streams, pipes and files with such content, and what to say if it is sent."""
        self._senders: set[Process] = set()
        self.sent: str | None = None

    def enters(self, holder: Entity | Description, why: str = COMPUTED_NAME) -> None:
        self._holders[holder] = why

    def may_send(self, task: Task) -> None:
        """For a process whose host is not known."""
        self._senders.add(task.process)

    def pass_on(self, task: Task) -> None:
        """From all that an ending process read to all that it wrote."""
        if not self._holders:
            return
        holds = (*task.nameless, *(each.hold for each in task.descriptors.values()))
        streams = [hold.description for hold in holds]
        inputs = (task.process, *(each.target or each for each in streams if each.read))
        if not (why := next(filter(None, map(self._holders.get, inputs)), None)):
            return
        if task.process in self._senders:
            self.sent = why
        for target in (each.target for each in streams if each.write and each.target):
            if isinstance(target, Connection):
                self.sent = self.sent if _is_local(target.name) else why
            elif not target.name.startswith("/dev/"):
                self._holders[target] = why


def _is_local(host: str) -> bool:
    return host in ("localhost", "0.0.0.0") or is_loopback(host)
