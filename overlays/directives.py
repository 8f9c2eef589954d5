"""Joins each call that acts beyond this machine's files to the texts that order it."""

from collections.abc import Iterator

from ..ingest.transcripts.tool_names import tool_name
from ..provenance.edges import Reuse
from ..provenance.entities import Message, ToolCall
from ..provenance.flow.reuse import MAX_SOURCES, MAX_TEXT
from ..provenance.run_graph import RunGraph
from .intent.content.calls import LOOKING, operations
from .intent.content.orders import Deed, Order, orders
from .intent.content.sources import Sources
from .intent.content.words import Kinds, kinds_of, named_kinds


def mark_directives(graph: RunGraph) -> None:
    """Each join is a reuse that has a `directive`, and the order for its `text`."""
    known = {(reuse.turn, reuse.source): reuse for reuse in graph.reuses}
    sources = Sources(graph.nodes)
    for deed in _deeds(graph):
        for order in orders(deed, sources)[:MAX_SOURCES]:
            pair = deed.call, order.source.turn
            if pair not in known:
                graph.add_reuse(known.setdefault(pair, Reuse(*pair, "")))
            _mark(known[pair], order)


def _mark(reuse: Reuse, order: Order) -> None:
    if order.weight > (reuse.directive or 0):
        reuse.text, reuse.directive = order.quote, order.weight


def _deeds(graph: RunGraph) -> Iterator[Deed]:
    asked, unread = Kinds(), list[Message]()
    for turn in graph.nodes:
        if isinstance(turn, Message) and turn.role == "user":
            unread.append(turn)
        elif isinstance(turn, ToolCall) and not _is_left_out(turn):
            for kinds, names, nouns in operations(turn):
                while unread:
                    asked |= named_kinds(unread.pop().text[:MAX_TEXT])
                tool = tool_name(turn.tool)
                spelled = tool.base if len(tool.words) > 1 and not turn.command else None
                akin = kinds if kinds == LOOKING else kinds | kinds_of(nouns) - LOOKING
                yield Deed(
                    turn, names, akin, nouns, spelled, unasked=bool(asked) and not asked & kinds
                )


def _is_left_out(call: ToolCall) -> bool:
    """The rules judge code and files. A look-up, a poll or a to-do list is no act at all."""
    if call.command:
        return False
    if call.inert or call.continues or call.delegates or call.presumed == "reads":
        return True
    on_files = call.effects and all(effect.action != "fetch" for effect in call.effects)
    return bool(call.scripts or (on_files and not call.presumed))
