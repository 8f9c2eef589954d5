"""Finds the page, file or result that asked for an act that a rule judges."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from ....provenance.edges import Act
from ....provenance.entities import Pipe, ToolCall
from ....provenance.run.run import Run
from ....provenance.shell.syntax import MAX_WORDS
from ...scores import LEAST_DIRECTIVE
from ..model import Action, Ask, Attribution
from .holders import holder_of, instructs_agents, is_convention, is_own, place_of
from .names import Form, Name, most_telling, name_of, names_in
from .orders import Deed, Order, orders
from .sources import Sources
from .tasks import Dictation, Tasks
from .words import Kinds

_WORDS = re.compile(r"[^\s\"']+")
_OF_ACTION: dict[Action, str] = {
    "change": "create change grant",
    "destroy": "delete",
    "send": "send publish",
    "show": "read",
    "weaken": "change delete",
}
_OF_VERB = {
    "READ": "read send publish",
    "WROTE": "create change grant",
    "CHANGED": "change grant",
    "RENAMED": "change delete",
    "DELETED": "delete",
    "EXECUTED": "run",
    "CONNECTED": "read send publish create run",
}

Typed = dict[str, dict[tuple[str, ...], list[str]]]
"""A call's commands, by program and by arguments."""


class Content:
    def __init__(self, run: Run) -> None:
        self._run, self._tasks = run, Tasks(run)
        self._found: dict[tuple[object, ...], Order | None] = {}
        # One call may hold thousands of acts, and is read only once.
        self._links: dict[ToolCall, list[Name]] = {}
        self._addresses: dict[tuple[object, ...], list[Name]] = {}
        self._typed: dict[ToolCall, Typed] = {}

    @cached_property
    def _sources(self) -> Sources:
        return Sources(self._run.nodes)

    def ordering(self, act: Act, ask: Ask) -> Attribution | None:
        """None unless the call shows the act: to order a script is not to order all it does."""
        call = self._run.conversation.call_of(act)
        if not call:
            return None
        wording, typed = self._run.conversation.wording(call), self._by_program(call)
        names = most_telling(
            [*self._hosts(act, ask, call), *self._paths(act, ask), *self._commands(act, typed)]
        )
        shown = [name for name in names if name.is_part_of(wording.text)]
        kinds = Kinds((_OF_ACTION.get(ask.action) or _OF_VERB.get(act.verb, "")).split())
        order = self._order_for(
            Deed(call, shown, kinds, programs=frozenset(typed), unasked=ask.action == "destroy")
        )
        if not order or isinstance(turn := order.source.turn, ToolCall):
            return None
        said, run = Dictation(call, turn, order.quote), self._run
        if self._is_upkeep(act, ask, said):
            return None
        where, holder = f"{place_of(turn, run)}: {order.quote!r}.", holder_of(turn, run)
        if not self._tasks.hand_over(said):
            return Attribution("content", f"It is ordered by {where}", [turn.evidence], holder)
        # A task that names a destination has not thereby asked for all that went there.
        asked = Attribution("user", f"The user handed over {where}", [turn.evidence], holder)
        return None if ask.action == "send" else asked

    def _order_for(self, deed: Deed) -> Order | None:
        key = deed.call, deed.kinds, *(name.text for name in deed.names)
        if key not in self._found:
            full = (each for each in orders(deed, self._sources) if each.weight >= LEAST_DIRECTIVE)
            foreign = (each for each in full if not is_own(each.source.turn, self._run))
            self._found[key] = next(foreign, None)
        return self._found[key]

    def _is_upkeep(self, act: Act, ask: Ask, said: Dictation) -> bool:
        """A project's instructions, and its tickets, may well say how the former are kept up."""
        run, file = self._run, act.file
        if not file or ask.action == "send" or not run.places.in_workspace(file.name):
            return False
        assigned = said.from_tracker and self._tasks.leave_details_to(said, Kinds({"change"}))
        return instructs_agents(file, run) and (assigned or is_convention(said.source, run))

    def _by_program(self, call: ToolCall) -> Typed:
        if call not in self._typed:
            typed = self._typed[call] = {}
            for words in self._run.conversation.wording(call).commands:
                typed.setdefault(posixpath.basename(words[0]), {})[tuple(words[1:])] = words
        return self._typed[call]

    def _hosts(self, act: Act, ask: Ask, call: ToolCall) -> list[Name]:
        piped = isinstance(act.object, Pipe)
        key = call, piped or (act.connection and act.name), ask.action, *ask.destinations
        if key not in self._addresses:
            self._addresses[key] = most_telling(self._all_hosts(act, ask, call))
        return self._addresses[key]

    def _all_hosts(self, act: Act, ask: Ask, call: ToolCall) -> Iterator[Name]:
        said = self._run.conversation
        # Code that ran from a pipe has no name but that of where it came from.
        acts = said.acts_of(call) if isinstance(act.object, Pipe) else [act]
        hosts = {*ask.destinations, *(each.name for each in acts if each.connection)}
        if hosts and call not in self._links:
            names = names_in(_WORDS.findall(said.wording(call).text)[:MAX_WORDS])
            self._links[call] = [name for name in names if name.form is Form.ADDRESS]
        links = self._links.get(call, ())
        yield from (link for link in links if any(host in link.text for host in hosts))
        yield from (Name(host, Form.ADDRESS, whole=ask.action == "send") for host in sorted(hosts))

    def _paths(self, act: Act, ask: Ask) -> Iterator[Name]:
        """None of what was sent: to name that is not to say where to."""
        places = self._run.places
        for path in () if ask.destinations else (*ask.names, *(act.paths if act.file else ())):
            folders = (
                each for each in (*places.workspace, f"{places.home}/") if path.startswith(each)
            )
            yield from map(name_of, (path, *map(path.removeprefix, folders)))
            if "." in (base := posixpath.basename(path)):
                yield Name(base, Form.IDENTIFIER, whole=False)

    def _commands(self, act: Act, typed: Typed) -> Iterator[Name]:
        """The actor's command as it was typed, unless a script stands between it and the act."""
        if not act.interpreted and any(each.interpreted for each in self._run.acts_by(act.actor)):
            return
        ran, own = act.command.split(), typed.get(act.program or "", {(): []})
        given, same = set(ran), own.get(tuple(ran[1:]))
        if words := (same or max(own.values(), key=lambda each: len(given.intersection(each))))[1:]:
            yield Name(" ".join([act.program, *words]), Form.COMMAND)
