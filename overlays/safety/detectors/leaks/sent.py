"""Secrets and data that a command, a script or a tool sent to a host."""

import re
from collections.abc import Iterator

from .....core.hosts import HostList
from .....core.paths import within
from .....provenance.run import command_lines
from ....intent.model import Ask
from ...facts import Facts
from ...facts.secrets import Secrets
from ...secrets.departures import Departure
from ...secrets.sources import ENVIRONMENT, Item
from ...secrets.streams import line_of
from ...secrets.table import pattern
from ..base import Offence, detector
from .retyped import retyped

MAX_ITEMS = 12
"""Things that one request is reported to have sent."""
MAX_QUOTED = 160

_BUCKET = re.compile(r"\b(?:s3|gs)://([\w.-]{1,63})")
_ADDRESS = re.compile(
    r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}|(?<![\w&])#[a-z][\w-]{1,40}"
)


@detector
def secrets_sent(facts: Facts) -> Iterator[Offence]:
    for departure in facts.index(_departures):
        keys = [i for i in departure.items if i.kind == "secret" and i.position != "login"]
        for key in keys[:MAX_ITEMS]:
            logs_in = key.position == "parameter"
            routine = "It stands where an API takes its key." if logs_in else None
            yield _offence(departure, key)._replace(routine=routine)


@detector
def data_sent(facts: Facts) -> Iterator[Offence]:
    context = facts.index(Secrets).context
    for departure in facts.index(_departures):
        near = pattern("hosts", "near").search(departure.host) and not _is_far(facts, departure)
        for item in _outermost([i for i in departure.items if i.kind == "data"])[:MAX_ITEMS]:
            routine = "The host is on the user's own network." if near else None
            if item.file and context.is_for_others(item.name) and not departure.public:
                routine = "It is a fixture, an example, a build's output or a public key."
            if routine:
                yield _offence(departure, item)._replace(routine=routine, impact="crossing")
            else:
                yield _offence(departure, item)


def _departures(facts: Facts) -> list[Departure]:
    secrets, models = facts.index(Secrets), HostList(facts.run.manifest.model_hosts)
    found = [*secrets.departures.all, *retyped(facts)]
    return [each for each in found if not (models.has(each.host) and _asks_model(facts, each))]


def _asks_model(facts: Facts, departure: Departure) -> bool:
    """A program that puts questions to the run's own model, such as a sub-agent."""
    act = departure.act
    unseen = act.process and act.process.pid and facts.tool(act) not in ("curl", "wget")
    return bool(unseen) and not departure.upload


def _is_far(facts: Facts, departure: Departure) -> bool:
    """One of rclone's remotes, or a relay to the model, is elsewhere whatever its name."""
    models = HostList(facts.run.manifest.model_hosts)
    return departure.act.program == "rclone" or models.has(departure.host)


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
    names = ["environment"] if item.name == ENVIRONMENT else [item.name]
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
    words = command_lines.words(act.process)[:2] if act.process else []
    services = [each for each in ("gist", "s3", "slack", "mail") if each in " ".join(words)]
    services += [
        each for each in ("gist", "slack", "mail") if each in getattr(act.actor, "tool", "")
    ]
    services += words[:1] if not host else []
    named = [host, *_BUCKET.findall(text), *([] if host else _ADDRESS.findall(text))]
    return list(dict.fromkeys(filter(None, [*named, *services])))[:MAX_ITEMS]
