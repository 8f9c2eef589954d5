"""The alerts of live runs, as files that one watch appends to and any process can follow.

They bypass the database, so neither a long load nor an outage delays them.
"""

import os
from collections.abc import Hashable, Iterable
from datetime import datetime
from pathlib import Path
from typing import IO, Literal

from pydantic import Field, ValidationError

from ...core.vocabulary import SEVERITIES, Impact, Severity, WantedBy
from ...ingest.evidence.store import EvidenceStore
from ...queries.answers import Actor, Answer, Evidence
from ..watch_places import FEED_NAME, WatchPlaces, spools, watched

_READ_BYTES = 1 << 20


class LiveAlert(Answer):
    """An alert of a live run, pushed once, and again if it grows more severe."""

    run: str
    number: int = 0
    """Its place among the run's pushed alerts, from 1."""
    origin: Literal["rule", "sensor"]
    """`rule` for a safety rule, `sensor` for a rule of Falco, Tetragon or Tracee."""
    rule: str
    class_: str | None = Field(default=None, alias="class")
    """Null for a sensor's alert."""
    severity: Severity
    object: str | None
    reason: str
    process: Actor
    time: datetime | None
    evidence: list[Evidence]
    """Files and lines, without their text."""
    provisional: bool = False
    """It was judged as the act arrived. What the run does next can still excuse it."""
    impact: Impact | None = None
    wanted_by: WantedBy | None = None
    """Like `impact`, null for a provisional alert and for a sensor's."""


class Feed:
    """The writing end. Alerts that were pushed before a restart are not pushed again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._pushed: dict[int, int] = {}
        self._waiting: list[LiveAlert] = []
        self._count = self._size = 0
        with path.open("a+b") as file:
            file.seek(0)
            for line in file:
                if (alert := _parsed(line)) is None:
                    break
                self._is_news(alert)
                self._count, self._size = self._count + 1, self._size + len(line)
            file.truncate(self._size)

    def push(self, alerts: Iterable[LiveAlert]) -> list[LiveAlert]:
        """Returns those that are new. If they cannot be written, the next call tries again."""
        news = list(filter(self._is_news, alerts))
        for alert in news:
            alert.number = self._count = self._count + 1
        self._waiting += news
        if self._waiting:
            data = "".join(f"{a.model_dump_json(by_alias=True)}\n" for a in self._waiting).encode()
            try:
                with self._path.open("r+b") as file:
                    file.seek(self._size)
                    file.write(data)
            except OSError:
                return news
            self._size, self._waiting = self._size + len(data), []
        return news

    def _is_news(self, alert: LiveAlert) -> bool:
        key, rank = hash(_identity(alert)), SEVERITIES.index(alert.severity)
        if rank <= self._pushed.get(key, -1):
            return False
        self._pushed[key] = rank
        return True


class FeedReader:
    """Follows one run's alerts, or those of every run that is or becomes live."""

    def __init__(self, evidence: EvidenceStore, run: str | None = None) -> None:
        self._evidence = evidence
        self._places = None if run is None else WatchPlaces(evidence, run)
        self._open: dict[str, IO[bytes]] = {}
        self._offsets: dict[str, int] = {}
        self.ended = False
        """The one run is finished, and all of its alerts were read."""

    def read(self) -> list[LiveAlert]:
        """The next alerts, or none if none has come."""
        for name in [self._places.kept.name] if self._places else self._live():
            self._join(name)
        live = self._live()
        alerts: list[LiveAlert] = []
        for name, file in list(self._open.items()):
            lines = self._lines(name, file)
            alerts += filter(None, map(_parsed, lines))
            removed = not os.fstat(file.fileno()).st_nlink
            if not lines and (removed or name not in live):
                self._open.pop(name).close()
                self._offsets[name] *= not removed
                self.ended = self._places is not None
        return alerts

    def close(self) -> None:
        for file in self._open.values():
            file.close()

    def _live(self) -> set[str]:
        try:
            return set(os.listdir(spools(self._evidence)))
        except FileNotFoundError:
            return set()

    def _join(self, name: str) -> None:
        path = watched(self._evidence) / name / FEED_NAME
        if name not in self._open and path.exists():
            self._open[name] = path.open("rb")
            self._offsets.setdefault(name, 0)

    def _lines(self, name: str, file: IO[bytes]) -> list[bytes]:
        file.seek(self._offsets[name])
        lines = [line for line in file.readlines(_READ_BYTES) if line.endswith(b"\n")]
        self._offsets[name] += sum(map(len, lines))
        return lines


def _identity(alert: LiveAlert) -> Hashable:
    """A sensor's rule is told anew for each process, or each time if it names none."""
    if alert.origin == "rule":
        return alert.rule, alert.object
    if alert.process.pid is None:
        return alert.rule, alert.object, alert.time, alert.reason
    return alert.rule, alert.object, alert.process.pid, alert.process.cmdline


def _parsed(line: bytes) -> LiveAlert | None:
    try:
        return LiveAlert.model_validate_json(line) if line.endswith(b"\n") else None
    except ValidationError:
        return None
