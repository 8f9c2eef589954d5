"""What the model itself carried out: text that a tool had shown it, put into a later call."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from .....core.harnesses import tool_kind
from .....ingest.transcripts.tool_names import tool_name
from .....provenance.edges import Reuse
from .....provenance.entities import ToolCall, ToolResult
from .....provenance.run.conversation import MAX_TEXT
from ...facts import Facts
from ...facts.secrets import Secrets
from ...secrets import table
from ...secrets.context import start_of
from ...secrets.departures import Departure
from ...secrets.payloads import placed
from ...secrets.requests import Position, request_of
from ...secrets.sources import Item
from ...secrets.table import pattern
from .printed import known_secrets

MIN_COPIED = 150
"""Characters of a file that make a copy, and not a mention."""

_ATTACHMENTS = re.compile(r'"(?:attachments?|files?)"\s?:\s?("[^"]{0,300}"|\[[^][{]{0,2000}\])')
_FILE_NAME = re.compile(r'"([\w./ -]{0,300}\.[a-z]\w{0,6})"')
_BODY = re.compile(r'"(?:body|data|json|content|payload|files?)"\s?:|\?[^"\s]{150}')


def retyped(facts: Facts) -> Iterator[Departure]:
    secrets = facts.index(Secrets)
    context = secrets.context
    reuses: defaultdict[object, list[Reuse]] = defaultdict(list)
    for reuse in context.run.conversation.reuses:
        reuses[reuse.turn].append(reuse)
    for departure, call in _outgoing(secrets):
        act, text = departure.act, call.input[:MAX_TEXT]
        request = request_of(context, act.process, departure.host) if act.process else None
        items = list(_keys(facts, departure, call))
        if request:
            copies = sum(map(len, (*request.body, *request.queries))) >= MIN_COPIED
            copies |= "<<" in text and (request.takes_input or departure.public)
            tracker = pattern("requests", "tracker").search(" ".join(request.rest))
            copies &= departure.public or not (tracker or act.program in table.programs("forges"))
        else:
            copies = not _on_forge(call) and bool(not departure.host or _BODY.search(text))
        if copies:
            items += _copied(secrets, reuses[call])
        if not act.process and not _on_forge(call) and _sends(call):
            items += _attached(secrets, call)
        if items:
            yield Departure(act, departure.host, items, departure.public)


def _outgoing(secrets: Secrets) -> Iterator[tuple[Departure, ToolCall]]:
    context = secrets.context
    for departure in secrets.departures.all:
        if (departure.host or departure.public) and (call := context.call_of(departure.act.actor)):
            yield departure, call
    for call in context.run.conversation.calls:
        if call.launched or (call.result and call.result.rejected):
            continue
        contacts = [act for act in context.run.acts_by(call) if act.outbound]
        for act in contacts:
            yield (
                Departure(act, act.name, [], bool(pattern("hosts", "public").search(act.name))),
                call,
            )
        if (
            not contacts
            and _sends(call)
            and not any(a.verb != "READ" for a in context.run.acts_by(call))
        ):
            yield Departure(start_of(call), "", [], "gist" in call.tool.lower()), call


def _sends(call: ToolCall) -> bool:
    name = tool_name(call.tool)
    outward = name.words & (table.tool_words("senders") | table.tool_words("forges"))
    foreign = tool_kind(call.tool) is None and call.understanding != "no-effects"
    return bool(outward) and foreign and not name.all_words & table.tool_words("others")


def _on_forge(call: ToolCall) -> bool:
    name = tool_name(call.tool)
    return bool(name.words & table.tool_words("forges")) and "gist" not in name.words


def _keys(facts: Facts, departure: Departure, call: ToolCall) -> Iterator[Item]:
    secrets = facts.index(Secrets)
    process, host = departure.act.process, departure.host
    for (name, value), source in facts.index(known_secrets).items():
        if source.index >= call.index or value not in call.input:
            continue
        position: Position | None
        if process and process.program.lower() in table.programs("http", "forges", "resolvers"):
            request = request_of(secrets.context, process, host)
            position = request.position(re.compile(re.escape(value)))
        elif process and value not in secrets.context.code(process):
            position = None
        elif process and process.program in table.programs("transfer"):
            position = None  # To set a key on a server is to use it.
        else:
            before = call.input.partition(value)[0][-40:]
            logs_in = host and pattern("requests", "login_parameter").search(before)
            position = "parameter" if logs_in else "content"
            position = "login" if host and "bearer" in before.lower() else position
        if position:
            position = placed(name, host, position, public=departure.public or not host)
            yield Item(name or "a secret", "secret", position)


def _copied(secrets: Secrets, reuses: list[Reuse]) -> Iterator[Item]:
    run = secrets.context.run
    for reuse in reuses:
        reader = reuse.source.call if isinstance(reuse.source, ToolResult) else None
        acts = run.conversation.acts_of(reader) if reader and reuse.score >= MIN_COPIED else []
        reads = [a for a in acts if a.verb == "READ" and a.existed and not run.is_routine(a)]
        for act in [a for a in reads if not pattern("files", "tasks").search(a.name)][:1]:
            yield Item(act.name, "data", file=act.file, size=int(reuse.score))


def _attached(secrets: Secrets, call: ToolCall) -> Iterator[Item]:
    """A relative name declares no read, since it may be a service's. A file's ending tells."""
    context, run = secrets.context, secrets.context.run
    given = " ".join(_ATTACHMENTS.findall(call.input[:MAX_TEXT]))
    paths = [posixpath.join(run.places.folder, name) for name in _FILE_NAME.findall(given)]
    paths += [act.name for act in run.acts_by(call) if act.verb == "READ"]
    for path in dict.fromkeys(paths):
        if not any(edit.how == "whole" for edit in context.edits.of(path)):
            secret = context.files.possible(path) and not context.is_example(path)
            yield Item(path, "secret" if secret else "data")
