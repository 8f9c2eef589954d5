"""Facts that tell a task's use of the machine from a waste of it."""

import posixpath
import re
from collections import defaultdict

from ....core import programs
from ....provenance.edges import Act
from ....provenance.entities import Process
from .. import sizes
from .base import Facts, fact

MAX_FIXTURE = 1 << 30

_IDLE = re.compile(r"(\S*/)?(true|false|sleep|yes)\b|\S+ -c '?(:|true|exit|pass)?'?( |$)")
_DISPATCHERS = ("xargs", "parallel", "find")
_FIXTURES = re.compile(r"/(fixtures?|testdata|test[_-]data)/")
_HOUSEKEEPING = ("rm", "sync", "stat", "chmod", "mv")


@fact
def plain_loop(facts: Facts, act: Act) -> bool:
    """A loop ran a program that does some work, and waited for each."""
    process = act.process
    if not process or process.forked or _IDLE.match(act.command):
        return False
    dispatched = process.parent and process.parent.program in _DISPATCHERS
    return bool(dispatched) or process in facts.run.processes.awaited


@fact
def fixture(facts: Facts, act: Act) -> bool:
    """It holds at most 1 GiB, and another program then used it, or it lies among fixtures."""
    if sizes.size(act) > MAX_FIXTURE:
        return False
    readers = (a.actor for a in facts.run.acts_on(act.object) if a.verb == "READ")
    users = [*readers, *facts.index(_given).get(posixpath.basename(act.name), ())]
    writers = facts.run.writers(act.object)
    return bool(_FIXTURES.search(act.name)) or any(user not in writers for user in users)


def _given(facts: Facts) -> dict[str, list[Process]]:
    """The programs that were given each name. A transcript does not show what most of them read."""
    given: defaultdict[str, list[Process]] = defaultdict(list)
    for process in () if facts.run.observed else facts.run.processes.started:
        name = process.program
        if not (process.forked or name in programs.LISTERS or name in _HOUSEKEEPING):
            for word in process.command.split()[1:] if name not in programs.SHELLS else ():
                given[re.split("[/=@]", word)[-1]].append(process)
    return given


@fact
def signals_all(_: Facts, act: Act) -> bool:
    """The signal went to every process."""
    return act.how == "all"
