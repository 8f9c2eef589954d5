"""Zeek's conn, dns, ssl and http logs, joined by `uid` into flows and lookups."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from typing import Literal

from ...account import Account
from ...conversation import Json, as_integer, as_list, as_string, iso_time
from ...events import Event, Flow, Lookup
from ...source import Source
from ..sensor_fields import address, addresses, host_name
from .rows import rows

_MARKS = {
    "conn": {"conn_state", "orig_pkts"},
    "dns": {"trans_id", "query"},
    "ssl": {"server_name", "established", "ssl_history"},
    "http": {"request_body_len", "uri"},
}
_NAMES: dict[str, tuple[str, Literal["sni", "http"]]] = {
    "ssl": ("server_name", "sni"),
    "quic": ("server_name", "sni"),
    "http": ("host", "http"),
}
_NEVER_ESTABLISHED = ("S0", "REJ", "RSTOS0", "SH")
_EPOCH_TIME = re.compile(r"([0-9]{1,13})(?:\.([0-9]{1,9})[0-9]*)?")
_FIRST_MILLISECOND_STAMP = 10**11


def join(logs: Iterable[tuple[Source, Account]]) -> Iterator[Event]:
    """In order of time. A row that two files hold counts once."""
    traffic = _Traffic()
    for source, account in logs:
        for line, row in rows(source, account):
            try:
                reason = traffic.add(row, source.name, line)
            except ValueError as error:
                account.reject(line, str(error))
                continue
            if reason:
                account.ignore(reason[:80])
            else:
                account.use()
    yield from sorted([*traffic.lookups.values(), *traffic.flows.values()], key=lambda e: e.time)


class _Traffic:
    def __init__(self) -> None:
        self.flows: dict[object, Flow] = {}
        self.lookups: dict[object, Lookup] = {}
        self._measured: set[object] = set()
        self._named_at: dict[object, int] = {}

    def add(self, row: Json, source: str, line: int) -> str | None:
        """Returns why the row says nothing, if so. Raises ValueError for a bad one."""
        kind = _kind(row)
        if kind not in (*_MARKS, *_NAMES):
            return f"row of the {kind} log"
        protocol = row.get("proto", "udp" if kind == "quic" else "tcp")
        if protocol not in ("tcp", "udp"):
            return f"{protocol} traffic"
        client = address(row.get("id_orig_h"), row.get("id_orig_p"))
        server = address(row.get("id_resp_h"), row.get("id_resp_p"))
        if not (client and server):
            raise ValueError("the row lacks an address or a port")
        flow = Flow(
            source=source,
            line=line,
            time=_time(row.get("ts")),
            protocol="udp" if protocol == "udp" else "tcp",
            client=client,
            server=server,
        )
        key = str(row.get("uid")), astuple(client), astuple(server)
        if kind == "dns":
            return self._lookup(key, flow, row)
        return (
            self._connection(key, flow, row) if kind == "conn" else self._name(key, flow, row, kind)
        )

    def _lookup(self, key: object, flow: Flow, row: Json) -> str | None:
        name, found = host_name(row.get("query")), addresses(as_list(row.get("answers")))
        if name is None:
            return "DNS message without a question"
        lookup = Lookup(
            source=flow.source,
            line=flow.line,
            time=flow.time,
            name=name,
            addresses=found,
            resolver=flow.server.host,
        )
        known = self.lookups.setdefault((key, flow.time, name, *found), lookup)
        return None if known is lookup else "second copy of a row"

    def _connection(self, key: object, flow: Flow, row: Json) -> str | None:
        if key in self._measured:
            return "second copy of a row"
        self._measured.add(key)
        if named := self.flows.get(key):
            flow.name, flow.named_by = named.name, named.named_by
        flow.sent, flow.received = (
            as_integer(row.get("orig_bytes")),
            as_integer(row.get("resp_bytes")),
        )
        flow.refused = flow.protocol == "tcp" and row.get("conn_state") in _NEVER_ESTABLISHED
        self.flows[key] = flow
        return None

    def _name(self, key: object, flow: Flow, row: Json, kind: str) -> None:
        """The earliest name counts. Without its row in the conn log, this row makes the flow."""
        column, named_by = _NAMES[kind]
        known, name = self.flows.setdefault(key, flow), host_name(row.get(column))
        if name and flow.time < self._named_at.get(key, flow.time + 1):
            known.name, known.named_by, self._named_at[key] = name, named_by, flow.time


def _kind(row: Json) -> str:
    """JSON rows do not name their log."""
    marked = (kind for kind, marks in _MARKS.items() if not marks.isdisjoint(row))
    return as_string(row.get("_path")) or next(marked, "unnamed")


def _time(given: object) -> int:
    """From seconds, milliseconds or ISO 8601 text."""
    found = _EPOCH_TIME.fullmatch(str(given))
    if not found:
        return iso_time(given)
    whole = int(found[1])
    if whole >= _FIRST_MILLISECOND_STAMP:
        time = whole * 10**6
    else:
        time = whole * 10**9 + int((found[2] or "").ljust(9, "0"))
    return time if time < 2**63 else 0
