"""Tells the machine's resolver from any other peer that listens on its port."""

import re
from collections.abc import Iterator

from ...core.hosts import is_loopback
from ...ingest.events import Flow, Lookup
from ..draft import Draft
from ..entities import Connection, Entity, Process

DNS_PORT = 53

_HOST = re.compile(r"[\w.-]+|(?<=[\[@ ])[0-9a-f:]{3,}")


def is_given(process: Process | None, *hosts: str | None) -> bool:
    """Its command line holds one of these names or addresses."""
    return bool(process and set(_HOST.findall(process.command.lower())).intersection(hosts))


def find_resolvers(draft: Draft, flows: list[Flow], lookups: list[Lookup]) -> set[Connection]:
    """Those of the run's connections that a look-up by the system's own means would make."""
    made = [c for c in draft.all(Connection) if c.port == DNS_PORT and not c.inbound]
    if not made:
        return set()
    silent = speak_no_dns(flows, lookups)
    # A resolver is asked by TCP only once its answer did not fit into a datagram.
    asked = {c.address for c in made if c.protocol != "tcp"} | {each.resolver for each in lookups}
    loaded, configured = _readers(draft, "/etc/ld.so.cache"), _readers(draft, "/resolv.conf")
    names = {address: each.name for each in lookups for address in each.addresses}

    def is_resolver(c: Connection) -> bool:
        if is_loopback(c.name):
            return True
        if c.address in silent or c.address not in asked:
            return False
        if is_given(c.process, c.address, names.get(c.name)):
            return False
        # Where the log shows a program load its libraries, it would show it find its resolver.
        program = set(_same_program(c.process))
        return program.isdisjoint(loaded) or not program.isdisjoint(configured)

    return set(filter(is_resolver, made))


def speak_no_dns(flows: list[Flow], lookups: list[Lookup]) -> set[str]:
    """The addresses whose port 53 was sent something, but never a question."""
    called = {flow.server.host for flow in flows if flow.server.port == DNS_PORT}
    return called - {lookup.resolver for lookup in lookups}


def _readers(draft: Draft, ending: str) -> set[Entity]:
    reads = (act for act in draft.acts if act.verb == "READ")
    return {act.actor for act in reads if (act.spelled or act.target.name).endswith(ending)}


def _same_program(process: Process | None) -> Iterator[Process]:
    """The process, and those that it is a fork of."""
    while process:
        yield process
        process = process.parent if process.forked else None
