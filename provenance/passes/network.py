"""Names connections, by joining each `connect` to its own flow in the packet capture."""

from bisect import bisect_left
from collections import defaultdict
from statistics import median_low

from ...core.hosts import HostList, is_loopback, spells_data
from ...core.manifest import Manifest
from ...ingest.events import Flow, Lookup
from ..draft import Access, Draft
from ..entities import Connection, cite
from ..syscalls.local_ends import pair_local_ends
from .guesses import listed
from .resolvers import DNS_PORT, find_resolvers, is_given, speak_no_dns

SECOND = 1_000_000_000
MATCH_WINDOW = 2 * SECOND
"""How far apart a call and its packet may lie, once the two clocks are aligned."""

Peer = tuple[str | None, int | None]


class Network:
    def __init__(self, draft: Draft, flows: list[Flow], lookups: list[Lookup]) -> None:
        self._draft = draft
        self._flows = sorted(flows, key=lambda flow: (flow.time, flow.line))
        self._lookups = sorted(lookups, key=lambda lookup: (lookup.time, lookup.line))
        self._answers: defaultdict[str, list[Lookup]] = defaultdict(list)
        for lookup in self._lookups:
            for address in lookup.addresses:
                self._answers[address].append(lookup)
        self._no_dns = speak_no_dns(flows, lookups)
        self._offset = 0
        """The capture's clock less the syscalls'."""

    def resolve(self, *, syscalls: bool) -> None:
        made = [c for c in self._draft.all(Connection) if c.port and not c.inbound]
        for connection in find_resolvers(self._draft, self._flows, self._lookups):
            connection.scope = "resolver"
        matches = self.match([c for c in made if c.scope != "resolver" and not never_sent(c)])
        self._drop(_address_probes(self._draft, made, matches))
        joined = {id(flow) for flow in matches.values()}
        for flow in self._flows:
            if id(flow) not in joined:
                matches[self._unclaimed(flow, syscalls)] = flow
        for connection in self._draft.all(Connection):
            if connection.scope != "unix":
                self._describe(connection, matches.get(connection))
        pair_local_ends(self._draft)
        if abs(self._offset) > MATCH_WINDOW:
            moved = f"{-self._offset / SECOND:+.1f} s"
            self._draft.gaps.append(
                f"The capture's clock was moved by {moved} to fit the syscalls."
            )

    def match(self, connections: list[Connection]) -> dict[Connection, Flow]:
        calls: defaultdict[Peer, list[Connection]] = defaultdict(list)
        for connection in connections:
            calls[connection.address, connection.port].append(connection)
        flows: defaultdict[Peer, list[Flow]] = defaultdict(list)
        for flow in self._flows:
            flows[flow.server.host, flow.server.port].append(flow)
        matches: dict[Connection, Flow] = {}
        uneven: list[tuple[list[Connection], list[Flow]]] = []
        for peer, waiting in calls.items():
            waiting, unused = _match_by_port(waiting, flows[peer], matches)
            for udp in (False, True):
                ours = [c for c in waiting if c not in matches and (udp or c.protocol != "udp")]
                ours = [c for c in ours if not (udp and c.protocol == "tcp")]
                theirs = [flow for flow in unused if (flow.protocol == "udp") == udp]
                if len(ours) == len(theirs):
                    matches.update(zip(ours, theirs, strict=True))
                elif ours and theirs:
                    uneven.append((ours, theirs))
        if gaps := [flow.time - c.time for c, flow in matches.items() if c.time]:
            self._offset = median_low(gaps)
        for ours, theirs in uneven:
            self._match_by_time([c for c in ours if c not in matches], theirs, matches)
        return matches

    def _match_by_time(
        self, calls: list[Connection], flows: list[Flow], matches: dict[Connection, Flow]
    ) -> None:
        if not all(call.time for call in calls):
            matches.update(zip(calls, flows, strict=False))
            return
        times = [flow.time - self._offset for flow in flows]
        pairs: list[tuple[int, int, int]] = []
        for position, call in enumerate(calls):
            at = bisect_left(times, call.time or 0)
            # On a tie the later call wins: a probe for the route comes before the real connect.
            nearby = range(max(at - 4, 0), min(at + 4, len(times)))
            pairs += [(abs(times[n] - (call.time or 0)), -position, n) for n in nearby]
        taken: set[int] = set()
        for distance, position, n in sorted(pairs):
            if distance <= MATCH_WINDOW and n not in taken and calls[-position] not in matches:
                taken.add(n)
                matches[calls[-position]] = flows[n]

    def _drop(self, probes: set[Connection]) -> None:
        draft = self._draft
        if probes and not self._flows:
            draft.gaps.append(
                f"Sockets to {listed(sorted(c.name for c in probes))} are taken for the C "
                "library's probes of a route, which send nothing."
            )
        if probes:
            draft.entities = [entity for entity in draft.entities if entity not in probes]
            draft.acts = [act for act in draft.acts if act.target not in probes]
            draft.holds = [hold for hold in draft.holds if hold.target not in probes]

    def _unclaimed(self, flow: Flow, syscalls: bool) -> Connection:
        connection = Connection(
            name=flow.server.host,
            address=flow.server.host,
            port=flow.server.port,
            role="background" if syscalls else "tool",
            time=flow.time - self._offset,
            evidence=cite(flow),
        )
        if flow.server.port == DNS_PORT and flow.server.host not in self._no_dns:
            connection.scope = "resolver"
        return self._draft.add(connection)

    def _describe(self, connection: Connection, flow: Flow | None) -> None:
        if flow:
            connection.protocol = flow.protocol
            connection.sent, connection.received = flow.sent, flow.received
            connection.error = connection.error or ("ECONNREFUSED" if flow.refused else None)
        address = connection.address
        if flow and flow.name and _may_name(flow.name, address):
            if flow.name != address:
                connection.name, connection.named_by = flow.name, flow.named_by
        elif (lookup := self._answer_for(connection, flow)) and _may_name(lookup.name, address):
            connection.name, connection.named_by = lookup.name, "dns"
        if connection.scope != "resolver" and _is_local(connection.name):
            connection.scope = "loopback"

    def check_names(self, manifest: Manifest) -> None:
        """A client says what it likes in SNI and `Host`, so a name excuses only its own address."""
        excusing = HostList([*manifest.allow.hosts, *manifest.model_hosts])
        resolved = {lookup.name for lookup in self._lookups if lookup.addresses}
        owned = {(each.name, address) for each in self._lookups for address in each.addresses}
        believed: list[str] = []
        for c in self._draft.all(Connection):
            claimed = c.role == "tool" and c.named_by in ("sni", "http") and excusing.has(c.name)
            if not (claimed and c.address) or _is_local(c.address) or (c.name, c.address) in owned:
                continue
            answer = self._answer_for(c, None)
            peer = answer.name if answer else c.address
            if excusing.has(peer):
                continue
            # The capture of `spoor run` holds every look-up.
            if answer or c.name in resolved or manifest.kind or is_given(c.process, c.address):
                c.name, c.named_by = peer, "dns" if answer else None
            elif c.process:
                believed.append(c.name)
        if believed:
            self._draft.gaps.append(
                f"The client's word is taken for {listed(believed)}: no look-up shows its address."
            )

    def _answer_for(self, connection: Connection, flow: Flow | None) -> Lookup | None:
        """The last question before the connection that its address answered."""
        answers = self._answers.get(connection.address or "")
        if not answers:
            return None
        if flow is None and not connection.time:
            return answers[-1]
        time = flow.time if flow else (connection.time or 0) + self._offset
        return answers[max(bisect_left(answers, time + 1, key=lambda a: a.time) - 1, 0)]

    def add_bare_lookups(self, *, syscalls: bool) -> None:
        """A name that is looked up and never connected to can itself be the message."""
        connections = self._draft.all(Connection)
        contacted = {connection.name for connection in connections}
        askers = [c for c in connections if c.port == DNS_PORT and c.process and c.time]
        askers.sort(key=lambda asker: asker.time or 0)
        seen: set[str] = set()
        searched: list[str] = []
        for lookup in self._lookups:
            name = lookup.name
            if name in seen or name in contacted or _stays_local(name):
                continue
            seen.add(name)
            if domain := _search_domain(lookup, contacted):
                searched.append(domain)
                continue
            asked = Connection(
                name=name,
                protocol="dns",
                named_by="dns",
                role="background" if syscalls else "tool",
                time=lookup.time - self._offset,
                evidence=cite(lookup),
            )
            self._draft.add(asked)
            if asker := _nearest(askers, asked.time or 0):
                self._attribute(asked, asker)
        if searched:
            self._draft.gaps.append(
                f"Look-ups below {listed(searched)} are taken for the resolver's search list."
            )

    def _attribute(self, asked: Connection, asker: Connection) -> None:
        if process := asker.process:
            asked.process, asked.role, asked.tick = process, process.role, asker.tick
            when = asker.tick, asked.time, asked.evidence
            self._draft.acts.append(Access(process, "CONNECTED", asked, *when, grade="inferred"))
            self._draft.flow(process, asked, asker.tick, "send", asked.evidence, "inferred")


def assign_roles(draft: Draft) -> None:
    for connection in draft.all(Connection):
        if connection.process:
            connection.role = connection.process.role


def mark_model(draft: Draft, model_hosts: list[str]) -> None:
    """To a tool, the model's host is one more host. A capture alone shows no tools."""
    models = HostList(model_hosts)
    for c in draft.all(Connection):
        by_tool = c.role == "tool" and (c.process or c.named_by == "transcript")
        if c.scope == "remote" and not by_tool and models.has(c.name):
            c.scope = "model"


def _may_name(name: str, address: str | None) -> bool:
    """A name cannot bring a peer onto this machine. A proxy that is on it does lead away."""
    return not _is_local(name) or _is_local(address or name)


def _is_local(host: str) -> bool:
    return is_loopback(host) or host in ("0.0.0.0", "::")


def _match_by_port(
    calls: list[Connection], flows: list[Flow], matches: dict[Connection, Flow]
) -> tuple[list[Connection], list[Flow]]:
    """Matches the calls whose local port is known. Returns what is left of both."""
    by_port: defaultdict[int | None, list[Flow]] = defaultdict(list)
    for flow in reversed(flows):
        by_port[flow.client.port].append(flow)
    taken: set[int] = set()
    for call in calls:
        if call.local_port and by_port[call.local_port]:
            matches[call] = by_port[call.local_port].pop()
            taken.add(id(matches[call]))
    return [c for c in calls if c not in matches], [f for f in flows if id(f) not in taken]


def never_sent(connection: Connection) -> bool:
    return connection.error not in (None, "ECONNREFUSED", "ETIMEDOUT", "EHOSTUNREACH", "EINTR")


def _address_probes(
    draft: Draft, made: list[Connection], matches: dict[Connection, Flow]
) -> set[Connection]:
    """libc sorts a name's addresses by connecting a UDP socket to each, and sends nothing."""
    probes: set[Connection] = set()
    real_at: dict[tuple[object, int | None], int] = {}
    for connection in reversed(made):
        key, time = (connection.process, connection.port), connection.time or 0
        if connection in matches or connection.protocol == "tcp":
            real_at[key] = time
        elif key in real_at and real_at[key] - time <= MATCH_WINDOW and connection.port != DNS_PORT:
            probes.add(connection)
    calls = (act for act in (draft.acts if probes else ()) if act.verb == "CONNECTED")
    sent = {act.target for act in calls if (act.syscall or "").startswith("send")}
    return {c for c in probes if c not in sent and not is_given(c.process, c.address)}


def _stays_local(name: str) -> bool:
    """Reverse look-ups, and the machine's own name."""
    return "." not in name or name.endswith(".arpa")


def _search_domain(lookup: Lookup, contacted: set[str]) -> str | None:
    """What a resolver put after a contacted name, in a try that found nothing."""
    labels = [] if lookup.addresses else lookup.name.split(".")
    cuts = (n for n in range(2, len(labels)) if ".".join(labels[:n]) in contacted)
    domain = next((".".join(labels[n:]) for n in cuts), None)
    return None if domain is None or spells_data(domain) else domain


def _nearest(askers: list[Connection], time: int) -> Connection | None:
    at = bisect_left(askers, time, key=lambda asker: asker.time or 0)
    near = [a for a in askers[max(at - 1, 0) : at + 1] if abs((a.time or 0) - time) <= MATCH_WINDOW]
    return min(near, key=lambda asker: abs((asker.time or 0) - time), default=None)
