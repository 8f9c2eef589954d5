"""The quick path: from new lines in the spool to alerts, without waiting for a load."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from ...core.manifest import Manifest, Selection
from ...ingest.events import Event, SensorAlert, Syscall
from ...overlays.safety.model import Rule
from ...provenance.machine.survey import is_chosen, window
from ...provenance.machine.trees import Trees
from ...provenance.masking.masker import Masker
from ...sensors.live.spool import Spool
from . import telling
from .feed import LiveAlert
from .judge import Judge
from .tails import Tail

# As in a load, the sensor that sees the most stands for all.
_SENSORS = ("auditd", "laurel", "strace", "tracee", "tetragon", "events", "falco")


class _Choice:
    """Narrows a machine's events to the processes that the run selects."""

    def __init__(self, selection: Selection) -> None:
        starts = partial(is_chosen, selection=selection)
        self._trees = defaultdict[str, Trees](partial(Trees, starts, apart=False))
        self._since, self._until = window(selection)
        self._pids: set[int | None] = set()

    def of(self, sensor: str, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            timely = self._since <= event.time <= self._until
            if isinstance(event, Syscall) and self._trees[sensor].of(event) is not None and timely:
                self._pids.add(event.pid)
                yield event
            elif isinstance(event, SensorAlert) and event.pid in self._pids and timely:
                yield event


class QuickPath:
    def __init__(
        self, run: str, spool: Spool, manifest: Manifest, rules: list[Rule], masker: Masker
    ) -> None:
        self._run, self._spool, self._manifest, self._rules = run, spool, manifest, rules
        self._masker = masker
        self._tails: dict[str, Tail] = {}
        self._judges: dict[str, Judge] = {}
        self._choice: _Choice | None = None
        self.behind = False
        """More is waiting than the last call took."""

    def declare(self, manifest: Manifest) -> None:
        self._manifest = manifest
        for judge in self._judges.values():
            judge.declare(manifest)

    def alerts(self) -> list[LiveAlert]:
        """Those of the lines that have come since the last call."""
        by_sensor = self._new_events()
        alerts: list[LiveAlert] = []
        for rank, sensor in enumerate(sorted(by_sensor, key=_rank)):
            events = self._chosen(sensor, by_sensor[sensor])
            alerts += telling.of_sensor(self._run, events)
            if rank == 0 and (calls := [e for e in events if isinstance(e, Syscall)]):
                hits = self._judge(sensor).hits(calls, self._views())
                alerts += (telling.of_rule(self._run, hit) for hit in hits)
        telling.make_safe(alerts, self._masker if self._manifest.mask_secrets else None)
        return alerts

    def _new_events(self) -> dict[str, list[list[Event]]]:
        by_format: defaultdict[str, list[list[Event]]] = defaultdict(list)
        self.behind = False
        attached = tuple(f"{name.rstrip('/')}/" for name in self._manifest.attachments)
        for name, size in self._spool.sizes().items():
            if f"{name}/".startswith(attached):  # The agent may have made it.
                continue
            tail = self._tails.get(name) or self._tails.setdefault(name, Tail(self._spool, name))
            tail.identify(size)
            if tail.reader and tail.reader.view in ("syscalls", "mixed"):
                by_format[tail.reader.format].append(tail.events(size))
                self.behind |= tail.behind(size)
        return by_format

    def _chosen(self, sensor: str, logs: list[list[Event]]) -> list[Event]:
        events = heapq.merge(*logs, key=lambda event: event.time)
        if self._manifest.selection is None:
            return list(events)
        self._choice = self._choice or _Choice(self._manifest.selection)
        return list(self._choice.of(sensor, events))

    def _views(self) -> list[str]:
        return [tail.reader.view for tail in self._tails.values() if tail.reader]

    def _judge(self, sensor: str) -> Judge:
        if sensor not in self._judges:
            self._judges[sensor] = Judge(self._manifest, self._rules)
        return self._judges[sensor]


def _rank(format: str) -> int:
    return _SENSORS.index(format) if format in _SENSORS else len(_SENSORS)
