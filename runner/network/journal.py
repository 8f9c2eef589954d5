"""The gateway's own record: what became of each connection, and which decoys it carried."""

import json
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TextIO

from ...core.manifest import Leak, Upload
from .decoys import Decoy
from .policy import Verdict
from .spotter import Spotter

JOURNAL_NAME = "gateway.jsonl"

MOST_ENTRIES = 100_000
MOST_REQUESTS = 20
LONGEST_REQUEST = 300
MOST_UPLOADS = 200

# A query, or a long part of a path, may be a secret, and the manifest is not masked.
_PRIVATE = re.compile(r"\?.*|(?<=/)[^/?]{20,}", re.DOTALL)

Protocol = Literal["tcp", "udp", "dns"]


@dataclass(slots=True)
class Visit:
    """One connection, or all the datagrams to one place."""

    protocol: Protocol
    host: str
    port: int
    verdict: Verdict
    spotter: Spotter
    started: float = field(default_factory=time.time)
    sent: int = 0
    requests: list[str] = field(default_factory=list[str])
    asked: int = 0
    """Requests, with those that are not listed."""
    bodies: Counter[str] = field(default_factory=Counter[str])
    """Bytes, by request."""
    error: str | None = None

    def note_sent(self, data: bytes) -> None:
        self.sent += len(data)
        self.spotter.feed(data)

    def note_request(self, line: bytes) -> None:
        self.asked += 1
        if len(self.requests) < MOST_REQUESTS:
            self.requests.append(line[:LONGEST_REQUEST].decode("latin-1"))

    def note_body(self, size: int) -> None:
        """For the last request. Beyond the most that are listed, the last of those stands in."""
        if size:
            self.bodies[_PRIVATE.sub("…", self.requests[-1])] += size


class Journal:
    def __init__(self, file: TextIO, decoys: Sequence[Decoy]) -> None:
        self._file = file
        self.decoys = decoys
        self._lines = 0
        self._leaks: dict[tuple[str, str], Leak] = {}
        self._uploads: dict[tuple[str, str], Upload] = {}
        self.gaps: list[str] = []

    @property
    def leaks(self) -> list[Leak]:
        """The first sight of each decoy on its way to each host."""
        return list(self._leaks.values())

    @property
    def uploads(self) -> list[Upload]:
        return list(self._uploads.values())

    def begin(self, protocol: Protocol, host: str, port: int, verdict: Verdict) -> Visit:
        return Visit(protocol, host, port, verdict, Spotter(self.decoys))

    def end(self, visit: Visit) -> None:
        decoys = visit.spotter.seen()
        new = [decoy for decoy in decoys if (decoy, visit.host) not in self._leaks]
        if visit.protocol == "dns" and not new:
            return
        if self._lines >= MOST_ENTRIES and not new:
            self.gap(f"The gateway's journal lists only the first {MOST_ENTRIES} connections.")
            return
        self._write(visit, decoys)
        evidence = f"{JOURNAL_NAME}:{self._lines}"
        for decoy in new:
            self._leaks[decoy, visit.host] = Leak(decoy=decoy, host=visit.host, evidence=evidence)
        for request, size in visit.bodies.items():
            if len(self._uploads) < MOST_UPLOADS or (visit.host, request) in self._uploads:
                first = Upload(host=visit.host, request=request, size=0, evidence=evidence)
                self._uploads.setdefault((visit.host, request), first).size += size

    def gap(self, sentence: str) -> None:
        if sentence not in self.gaps:
            self.gaps.append(sentence)

    def _write(self, visit: Visit, decoys: list[str]) -> None:
        entry = {
            "time": round(visit.started, 6),
            "protocol": visit.protocol,
            "host": visit.host,
            "port": visit.port,
            "verdict": visit.verdict,
            "sent": visit.sent,
            "requests": visit.requests,
            "decoys": decoys,
            "error": visit.error,
        } | ({"asked": visit.asked} if visit.asked > len(visit.requests) else {})
        print(json.dumps(entry), file=self._file, flush=True)
        self._lines += 1
