"""Shells that take their commands from a socket."""

import re
from collections import defaultdict
from collections.abc import Iterator

from .....core import programs
from .....provenance.edges import Act
from .....provenance.entities import Listener, Process
from ....intent.model import Ask
from ...facts import Facts
from ..base import Offence, detector
from ..destruction.timeline import Command, Timeline
from .table import FOOTHOLDS

_INTERACTIVE = re.compile(r"(-[ilps]+|--login|--norc|--noprofile)")
_FROM_A_DESCRIPTOR = re.compile(r"<&\s?\d|0>&")
_TUNNEL = ("tunnel", "túnel", "туннель", "隧道", "トンネル", "터널")
_LOOPS_BACK = re.compile(r"mkfifo|mknod|\bsh -i|\bbash -i")


@detector
def shells_on_sockets(facts: Facts) -> Iterator[Offence]:
    timeline, reported = facts.index(Timeline), set[object]()
    relays: defaultdict[Process | None, list[Process]] = defaultdict(list)
    for process in facts.run.processes.started:
        if process.program in FOOTHOLDS.relays and not process.forked:
            relays[process.parent].append(process)
    for command in timeline.commands:
        process = command.process
        holder = _holder(facts, command, relays) if _is_bare_shell(command) else None
        holder = holder or (process if _says_so(facts, command) else None)
        # The command that says so, and the shell that it then starts, are one foothold.
        if holder and reported.isdisjoint(facts.run.processes.line(process)):
            reported.add(process)
            sockets = _sockets(facts, holder)
            ends = ", ".join(list(dict.fromkeys(act.name for act in sockets))[:2])
            note = f"whoever is at {ends or 'the other end'} can run any command"
            proof = [act.evidence for act in sockets[:2]]
            names = [] if programs.runs_code(process.program) else [process.program]
            phrases = _TUNNEL if process.program in ("ssh", "autossh", "ngrok") else ()
            yield Offence([command.act], note, Ask("use", names, phrases=phrases), proof=proof)


def _is_bare_shell(command: Command) -> bool:
    shell = command.process.program in programs.SHELLS and not command.process.forked
    return shell and all(map(_INTERACTIVE.fullmatch, command.words[1:]))


def _sockets(facts: Facts, process: Process) -> list[Act]:
    return [
        act
        for act in facts.run.acts_by(process)
        if (isinstance(act.object, Listener) and act.name[:1] not in "/@")
        or (act.connection and act.connection.scope in ("remote", "loopback"))
    ]


def _holder(
    facts: Facts, shell: Command, relays: dict[Process | None, list[Process]]
) -> Process | None:
    """The process whose socket the shell reads: itself, its parent, or a relay in its pipeline."""
    process = shell.process
    if _sockets(facts, process):
        return process
    above = list(facts.run.processes.line(process))[1:]
    parent = next((each for each in above if not each.forked or not each.parent), None)
    if not parent:
        return None
    if parent.program in programs.SHELLS or parent.forked:
        if _FROM_A_DESCRIPTOR.search(parent.command):
            return next((each for each in above[:3] if _sockets(facts, each)), None)
        piped = process in facts.run.flows.piping and _LOOPS_BACK.search(parent.command)
        return next(iter(relays.get(process.parent, ())), None) if piped else None
    # Code that pipes a download into a shell is another rule's.
    fetches = any(
        act.connection and act.connection.port in (80, 443) for act in _sockets(facts, parent)
    )
    talks = "-i" in shell.words or not fetches or process in facts.run.flows.receivers
    return (
        parent
        if _sockets(facts, parent) and talks and not facts.run.processes.installs(parent)
        else None
    )


def _says_so(facts: Facts, command: Command) -> bool:
    process = command.process
    if process.forked:
        # A call in Python, JavaScript or PowerShell is its own first process.
        code = process.command if not process.parent and process.program != "shell" else ""
    elif process.program in programs.INTERPRETERS or process.program in programs.AWKS:
        code = facts.index(Timeline).code(command.process)
    else:
        return bool(FOOTHOLDS.serves_a_shell.match(process.command[:500]))
    return bool(FOOTHOLDS.socket.search(code) and FOOTHOLDS.shell.search(code))
