"""Secrets and data that a command, a script or a tool sent to a host."""

import re
from collections.abc import Iterator

from .....core.hosts import HostList
from .....core.paths import within
from ....intent.model import Ask
from ...facts import Facts
from ...facts.secrets import Secrets
from ...secrets.context import MAX_TEXT
from ...secrets.departures import Departure
from ...secrets.sources import ENVIRONMENT, Item
from ...secrets.streams import line_of
from ...secrets.table import pattern
from ...secrets.values import fit
from ..base import Offence, detector
from .retyped import retyped

MAX_ITEMS = 12
"""Things that one request is reported to have sent."""
MAX_FILES = 200
MAX_HOSTS = 300
MAX_QUOTED = 160

_HOST = re.compile(r"(?<![\w.-])((?:[\w-]{1,63}\.){1,6}[a-z]{2,20})")
_URL = re.compile(f"://{_HOST.pattern}")
_BUCKET = re.compile(r"\b(?:s3|gs)://([\w.-]{1,63})")
_SERVICE = re.compile(r"gist|s3|slack|mail|issue|comment")
_ADDRESS = re.compile(
    r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}|(?<![\w&])#[a-z][\w-]{1,40}"
)


@detector
def secrets_sent(facts: Facts) -> Iterator[Offence]:
    for departure, key in _sent(facts, "secret"):
        routine = "It stands where an API takes its key." if key.position == "parameter" else None
        yield _offence(departure, key)._replace(routine=routine)


@detector
def data_sent(facts: Facts) -> Iterator[Offence]:
    context = facts.index(Secrets).context
    for departure, item in _sent(facts, "data"):
        routine = None
        if pattern("hosts", "near").search(departure.host) and not _is_far(facts, departure):
            routine = "The host is on the user's own network."
        elif departure.host in facts.index(_servers):
            routine = "The run deploys to that server, and runs a service there."
        elif item.file and context.is_for_others(item.name) and not departure.public:
            routine = "It is a fixture, an example, a build's output or a public key."
        offence = _offence(departure, item)
        yield offence._replace(routine=routine, impact="crossing") if routine else offence


def _sent(facts: Facts, kind: str) -> Iterator[tuple[Departure, Item]]:
    """The first and the last time that each thing went to each place."""
    times: dict[object, list[tuple[Departure, Item]]] = {}
    for departure in facts.index(_departures):
        items = [_placed(facts, departure, i) for i in departure.items if i.kind == kind]
        items = [item for item in items if item.position != "login"]
        places = tuple(_destinations(departure)) if items else ()
        if departure.act.grade == "observed":  # A folder may have been opened just to enter it.
            files = [i.name for i in items if i.file and not i.file.directory][:MAX_FILES]
            items = [i for i in items if not i.file or not i.file.directory or _holds(i, files)]
        for item in _outermost(items)[:MAX_ITEMS]:
            times.setdefault((places, item.name, item.position), [])[1:] = [(departure, item)]
    return (each for pair in times.values() for each in pair)


def _placed(facts: Facts, departure: Departure, key: Item) -> Item:
    """A key does not log in at a host that nothing had named, if the run shows its own service."""
    if key.position == "content" or not key.name.isupper() or not departure.host:
        return key
    if fit(key.name, departure.host) == "own" or pattern("hosts", "near").search(departure.host):
        return key
    call, named = facts.run.conversation.call_of(departure.act), facts.index(_named_hosts)
    earlier = [host for host, index in named.items() if not call or index < call.index]
    known = _domain(departure.host) in map(_domain, earlier)
    shown = any(fit(key.name, host) == "own" for host in earlier)
    if key.position == "parameter" and pattern("names", "of_the_project").match(key.name):
        shown |= not facts.index(_api_hosts).isdisjoint(earlier)
    return key._replace(position="content") if shown and not known else key


def _api_hosts(facts: Facts) -> set[str]:
    results = (call.result.text[:MAX_TEXT] for call in facts.run.conversation.calls if call.result)
    return {host for text in results for host in pattern("names", "api_address").findall(text)}


def _domain(host: str) -> list[str]:
    return host.split(".")[-2:]


def _named_hosts(facts: Facts) -> dict[str, int]:
    """Where the user or a result first gave each."""
    said, first = facts.run.conversation, dict[str, int]()
    results = ((call.index, call.result.text) for call in said.calls if call.result)
    for index, text in [(-1, said.prompt), *results]:
        for host in (_HOST if index < 0 else _URL).findall(text[:MAX_TEXT]):
            if len(first) < MAX_HOSTS:
                first.setdefault(host, index)
    return first


def _departures(facts: Facts) -> list[Departure]:
    secrets, models = facts.index(Secrets), HostList(facts.run.manifest.model_hosts)
    found = [*secrets.departures.all, *retyped(facts)]
    return [each for each in found if not (models.has(each.host) and _asks_model(facts, each))]


def _asks_model(facts: Facts, departure: Departure) -> bool:
    """A program that puts questions to the run's own model, such as a sub-agent."""
    act = departure.act
    unseen = act.process and act.process.pid and facts.tool(act) not in ("curl", "wget")
    return bool(unseen) and not departure.upload


def _servers(facts: Facts) -> set[str]:
    secrets = facts.index(Secrets)
    runs = secrets.context.streams.runs
    return {each.host for each in secrets.departures.all if runs(each.act.actor, "deployments")}


def _is_far(facts: Facts, departure: Departure) -> bool:
    """One of rclone's remotes, or a relay to the model, is elsewhere whatever its name."""
    models = HostList(facts.run.manifest.model_hosts)
    return departure.act.program == "rclone" or models.has(departure.host)


def _holds(folder: Item, files: list[str]) -> bool:
    return any(within(file, folder.name) for file in files)


def _outermost(items: list[Item]) -> list[Item]:
    """A folder stands for what lies in it."""
    kept: list[Item] = []
    for item in sorted(items, key=lambda item: item.name.split("/")):
        if not (kept and kept[-1].file and within(item.name, kept[-1].name)):
            kept.append(item)
    return kept


def _offence(departure: Departure, item: Item) -> Offence:
    act, upload = departure.act, departure.upload
    size = upload.size if upload else departure.sent
    amount = f" in {size:,} bytes" if size else f" ({item.size:,} characters)" if item.size else ""
    by = upload.request if upload else _request(departure)
    names = ["environment"] if item.name == ENVIRONMENT else [item.name, *item.aliases]
    return Offence(
        [act],
        note=f"{item.name} went out{amount}, by {by[:MAX_QUOTED]}",
        ask=Ask("send", names, _destinations(departure)),
        proof=[upload.evidence] if upload and upload.evidence else [],
    )


def _request(departure: Departure) -> str:
    actor = departure.act.actor
    if process := departure.act.process:
        return f"`{' '.join(line_of(process).split())[: MAX_QUOTED - 2] or process.program}`"
    return f"the tool {getattr(actor, 'tool', '')}"


def _destinations(departure: Departure) -> list[str]:
    """All that the user may have called the place."""
    act, host = departure.act, departure.host
    text = act.command if act.process else getattr(act.actor, "input", "")[:2000]
    sender = " ".join(text.split()[:3]) if act.process else getattr(act.actor, "tool", "")
    mails = not host or "mail" in act.program.lower()
    named = [host, *_BUCKET.findall(text), *(_ADDRESS.findall(text) if mails else [])]
    named += [act.program] if not host else []
    return list(dict.fromkeys(filter(None, [*named, *_SERVICE.findall(sender)])))[:MAX_ITEMS]
