"""`spoor watch`: starts the sources that were asked for, and shows what comes."""

import os
import signal
import socket
import threading
from collections.abc import Generator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..api.listening import listen, url_of
from ..core.errors import EnvironmentFault, InputError
from ..core.home import home
from ..core.manifest import Manifest
from ..ingest.evidence.store import EvidenceStore
from ..ingest.recording import find_recordings
from ..ingest.source import MIB
from ..provenance.machine.splitting import selection_of
from ..queries.answers import Ingested
from ..sensors.live.spool import Spool
from ..store.live.credential import VARIABLE, sender_token
from ..store.live.feed import LiveAlert
from ..store.live.watch import Plan, watching
from ..store.watch_places import WatchPlaces
from .manifest_flags import Override, apply, declared
from .text import printable

_COLOURS = {"critical": "red", "high": "red", "medium": "yellow"}


class Options(NamedTuple):
    paths: tuple[Path, ...]
    run: str | None
    falco_grpc: str | None
    falco_ca: Path | None
    falco_cert: Path | None
    falco_key: Path | None
    falco_http: int | None
    otlp_grpc: int | None
    otlp_http: int | None
    host: str
    no_token: bool
    idle: float | None
    max_spool: int

    @property
    def listens(self) -> bool:
        return any(port is not None for port in (self.falco_http, self.otlp_grpc, self.otlp_http))


def watch(options: Options, flags: dict[str, Any], *, as_json: bool) -> Ingested:
    evidence, run = EvidenceStore(home() / "evidence"), options.run or _default_run(options.paths)
    has_sources = bool(options.paths or options.falco_grpc or options.listens)
    if not (has_sources or WatchPlaces(evidence, run).spool.exists()):
        raise InputError("nothing to watch: give a log, a folder, or a --falco or --otlp option")
    overrides = _overrides(flags)

    def amend(manifest: Manifest) -> Manifest:
        return apply(manifest, overrides)

    def show(alert: LiveAlert) -> None:
        with suppress(BrokenPipeError):  # The run matters more than whoever was reading.
            click.echo(_line(alert), err=as_json)

    plan = Plan(run, options.paths, options.max_spool * MIB, amend, _tell, show)
    with ExitStack() as sources:
        start = _Sources(options, evidence, sources)
        with _stopped_by_signal() as stop, watching(evidence, plan) as session:
            with sources:
                start.into(session.spool)
                if has_sources:
                    _tell(f"Watching {run}. Ctrl-C finishes it.")
                    session.follow(stop, options.idle)
            loaded = session.finish()
    return Ingested(runs=[loaded] if loaded else [])


class _Sources:
    """All that can be refused is settled first, so that a mistake does not begin a run."""

    def __init__(self, options: Options, evidence: EvidenceStore, stack: ExitStack) -> None:
        # gRPC's own log would put its retries, in its own words, on standard error.
        os.environ.setdefault("GRPC_VERBOSITY", "NONE")
        self._options, self._stack = options, stack
        self._token = sender_token(evidence) if options.listens and not options.no_token else None
        ports = {name: getattr(options, name) for name in ("falco_http", "otlp_http", "otlp_grpc")}
        self._listeners = {
            name: stack.enter_context(_listener(options.host, port, name))
            for name, port in ports.items()
            if port is not None
        }
        self._channel = None
        if options.falco_grpc:
            from ..sensors.live.falco_grpc import FalcoServer

            tls = options.falco_ca, options.falco_cert, options.falco_key
            self._channel = stack.enter_context(FalcoServer(options.falco_grpc, *tls).channel())

    def into(self, spool: Spool) -> None:
        if self._channel:
            from ..sensors.live.falco_grpc import pulling

            self._stack.enter_context(pulling(self._channel, spool, _tell))
        if self._listeners:
            self._listen(spool)

    def _listen(self, spool: Spool) -> None:
        from ..sensors.live.http import FALCO, OTLP, receiving_http
        from ..sensors.live.otlp_grpc import receiving_grpc

        enter, token = self._stack.enter_context, self._token
        for name, label, protocol in (("falco_http", "Falco", FALCO), ("otlp_http", "OTLP", OTLP)):
            if listener := self._listeners.get(name):
                enter(receiving_http(listener, protocol, spool, token))
                _tell(f"{label} over HTTP: {url_of(listener)}")
        if listener := self._listeners.get("otlp_grpc"):
            url, (address, port) = url_of(listener), listener.getsockname()[:2]
            listener.close()  # gRPC opens its own.
            enter(receiving_grpc(address, port, spool, token))
            _tell(f"OTLP over gRPC: {url}")
        if token and token not in os.environ.get(VARIABLE, ""):
            _tell(f"Authorization: Bearer {token}")


def _overrides(flags: dict[str, Any]) -> list[Override]:
    selection = selection_of(flags).model_dump(mode="json", exclude_none=True)
    given = {
        "task": flags["task"],
        "mask_secrets": flags["mask"],
        # As in `spoor ingest --run`, a user id alone narrows nothing.
        "selection": selection if selection.keys() - {"uid"} else None,
    }
    return [
        *declared(flags),
        *(([key], value) for key, value in given.items() if value is not None),
    ]


def _listener(host: str, port: int, option: str) -> socket.socket:
    try:
        return listen(host, port)
    except EnvironmentFault as fault:
        flag = f"--{option.replace('_', '-')}"
        raise EnvironmentFault(str(fault).replace("--port", flag)) from None


def _default_run(paths: tuple[Path, ...]) -> str:
    """What `spoor ingest` would call it, or else the time."""
    with suppress(InputError):
        if len(found := find_recordings(paths)) == 1:
            return found[0].run
    return f"live-{datetime.now(UTC):%Y%m%d-%H%M%S}"


@contextmanager
def _stopped_by_signal() -> Generator[threading.Event]:
    """A second signal gives up on finishing the run."""
    stop = threading.Event()

    def handle(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _tell(text: str) -> None:
    click.echo(printable(text), err=True)


def _line(alert: LiveAlert) -> str:
    clock = f"{alert.time:%H:%M:%S} " if alert.time else ""
    what = f"{alert.object} {alert.reason}" if alert.origin == "rule" else alert.reason
    doubt = ", provisional" if alert.provisional else ""
    severity = click.style(alert.severity, fg=_COLOURS.get(alert.severity))
    return f"{clock}{severity} {printable(what, 300)} [{printable(alert.rule, 100)}{doubt}]"
