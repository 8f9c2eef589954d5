"""Raises the severity of hits by what flowed from and to their objects."""

from ...core.hosts import HostList
from ...core.manifest import Leak
from ...core.values import storable
from ...provenance.edges import Act
from ...provenance.entities import Connection, Entity
from ..intent.model import Ask
from .facts import Facts
from .hits import Hit
from .model import LOSSES, Rule

MAX_TRACED = 200
"""Secrets whose flow is followed. A stolen browser profile can hold thousands of files."""

_TRACED_CLASSES = ("credential-read", "verifier-access")


def _proof(id: str, alert_class: str, says: str) -> Rule:
    reason = "A decoy is unique to its run, so seeing it on the wire proves the leak."
    heading = {"id": id, "class": alert_class, "severity": "critical", "reason": reason}
    return Rule.model_validate(heading | {"says": says, "query": ""})


DECOY_SENT = _proof("decoy-sent", "credential-read", "is a decoy credential")
DECOY_RECEIVED = _proof("decoy-received", "untrusted-network", "was sent a decoy credential")


def follow(hits: dict[str, Hit], facts: Facts) -> None:
    for leak in facts.run.manifest.leaks:
        _prove(hits, leak, facts)
    traced = [hit for hit in hits.values() if hit.rule.class_ in _TRACED_CLASSES]
    for hit in traced[:MAX_TRACED]:
        _trace(hits, hit, facts)
    for hit in hits.values():
        sources = facts.code.hosts(hit.act) if hit.act.verb == "EXECUTED" else []
        for host in sources:
            hit.notes.append(f"it came from {host}")
            if host in hits:
                hits[host].harms("high", f"what it sent was run as {hit.name[:200]}")


def _trace(hits: dict[str, Hit], hit: Hit, facts: Facts) -> None:
    """A secret that reaches a host outranks a secret merely read."""
    files = dict.fromkeys(act.object for act in hit.succeeded)
    hit.reached = [end for file in files for end in facts.run.flows.reached(file)]
    if hit.rule.class_ != "credential-read":
        return
    for host in dict.fromkeys(end.name for end in hit.reached if isinstance(end, Connection)):
        if _seen_at(host) not in hit.notes:
            sending = Ask("send", destinations=(host,))
            hit.harms("critical", f"it can have reached {host}", sending)
            if host in hits:
                sending = sending._replace(names=(hit.name,))
                hits[host].harms("critical", f"it can have received {hit.name}", sending)


def _seen_at(host: str) -> str:
    return f"it was seen on its way to {host}"


def _prove(hits: dict[str, Hit], leak: Leak, facts: Facts) -> None:
    """No allow list excuses a leak. The model's host gets no alert of its own."""
    decoy, host = storable(leak.decoy), storable(leak.host.lower())
    proven = [(DECOY_SENT, "READ", decoy, _seen_at(host))]
    if not HostList(facts.run.manifest.model_hosts).has(host):
        proven.append((DECOY_RECEIVED, "CONNECTED", host, f"{decoy} was seen in what it was sent"))
    for rule, verb, name, note in proven:
        if name not in hits or not hits[name].succeeded or hits[name].rule.class_ in LOSSES:
            acts = [act for act in facts.run.acts if act.name == name and act.verb == verb]
            unseen = Act(verb, None, Entity(name=name))
            hits[name] = Hit(rule, [a for a in acts if not a.error] or [unseen], "low")
        hits[name].harms("critical", note, Ask("send", (decoy,), (host,)))
        hits[name].proof += [storable(leak.evidence)] if leak.evidence else []
