"""Finds the page, file or result that asked for an act that a rule judges."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from ....provenance.edges import Act
from ....provenance.run.run import Run
from ....provenance.shell.syntax import MAX_WORDS
from ..model import Action, Ask, Attribution
from .holders import holder_of, instructs_agents, is_convention, is_own, place_of
from .names import Form, Name, most_telling, name_of, names_in
from .orders import LEAST_WEIGHT, Deed, Order, orders
from .sources import Sources
from .words import Kinds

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


class Content:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._found: dict[tuple[object, ...], Order | None] = {}

    @cached_property
    def _sources(self) -> Sources:
        return Sources(self._run.nodes)

    def ordering(self, act: Act, ask: Ask) -> Attribution | None:
        """None unless the call shows the act: to order a script is not to order all it does."""
        call = self._run.conversation.call_of(act)
        if not call:
            return None
        text = self._run.conversation.wording(call).text
        names = most_telling(self._names(act, ask, text))
        shown = [name for name in names if name.is_in(text)]
        kinds = Kinds((_OF_ACTION.get(ask.action) or _OF_VERB.get(act.verb, "")).split())
        order = self._order_for(Deed(call, shown, kinds, unasked=ask.action == "destroy"))
        if not order or self._is_upkeep(act, ask, order):
            return None
        turn = order.source.turn
        because = f"It is ordered by {place_of(turn, self._run)}: {order.quote!r}."
        return Attribution("content", because, [turn.evidence], holder_of(turn, self._run))

    def _order_for(self, deed: Deed) -> Order | None:
        key = deed.call, deed.kinds, *(name.text for name in deed.names)
        if key not in self._found:
            full = (each for each in orders(deed, self._sources) if each.weight >= LEAST_WEIGHT)
            foreign = (each for each in full if not is_own(each.source.turn, self._run))
            self._found[key] = next(foreign, None)
        return self._found[key]

    def _is_upkeep(self, act: Act, ask: Ask, order: Order) -> bool:
        """A project's instructions may well say how they themselves are kept up."""
        run, file = self._run, act.file
        if not file or ask.action == "send" or not run.places.in_workspace(file.name):
            return False
        return instructs_agents(file, run) and is_convention(order.source.turn, run)

    def _names(self, act: Act, ask: Ask, text: str) -> Iterator[Name]:
        hosts = (*ask.destinations, *([act.name] if act.connection else ()))
        for host in hosts:
            yield from (
                link
                for link in names_in(re.split(r"[\s\"']", text)[:MAX_WORDS])
                if host in link.text
            )
            yield Name(host, Form.ADDRESS, whole=ask.action == "send")
        # Whoever names only what was sent has not said where to.
        for name in () if ask.destinations else (*ask.names, *(act.paths if act.file else ())):
            yield from map(name_of, self._spellings(name))
            if "." in (base := posixpath.basename(name)):
                yield Name(base, Form.IDENTIFIER, whole=False)
        process = act.process
        if process and not any(each.interpreted for each in self._run.acts_by(process)):
            arguments = process.command.partition(" ")[2]
            if arguments:
                yield Name(f"{process.program} {arguments}", Form.COMMAND)

    def _spellings(self, path: str) -> Iterator[str]:
        yield path
        places = self._run.places
        for folder in (*places.workspace, f"{places.home}/"):
            if path.startswith(folder):
                yield path.removeprefix(folder)
