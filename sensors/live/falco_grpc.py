"""A client of Falco's outputs API. Each alert is spooled as Falco's JSON output would give it."""

import ssl
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import grpc
import orjson
from google.protobuf.message import DecodeError

from ...core.errors import InputError
from .intake import MAX_BODY_BYTES
from .messages import FalcoOutput
from .spool import Spool, SpoolFull

POLL_SECONDS = 0.05
RETRY_SECONDS = 0.5
DRAIN_SECONDS = 3

# Both give what is queued and then end. The second is its name up to Falco 0.23.
_METHODS = ("/falco.outputs.service/get", "/falco.output.service/subscribe")
_PRIORITIES = ("Emergency", "Alert", "Critical", "Error", "Warning", "Notice", "Informational")
_SOURCES = {0: "syscall", 1: "k8s_audit", 2: "internal"}
_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_receive_message_length", MAX_BODY_BYTES),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2000),
]


@dataclass(frozen=True)
class FalcoServer:
    address: str
    """A Unix socket's path, with or without `unix://`, or HOST:PORT."""
    ca: Path | None = None
    certificate: Path | None = None
    key: Path | None = None

    def channel(self) -> grpc.Channel:
        """Raises InputError for settings that can never work. Connects only when it is used."""
        if self.address.startswith("unix:") or "/" in self.address:
            target = "unix:" + self.address.removeprefix("unix:")
            return grpc.insecure_channel(target, _OPTIONS)
        host, _, port = self.address.rpartition(":")
        if not (host and port.isdecimal()):
            raise InputError(f"--falco-grpc {self.address}: give a socket's path or HOST:PORT")
        return grpc.secure_channel(self.address, self._credentials(), _OPTIONS)

    def _credentials(self) -> grpc.ChannelCredentials:
        if not (self.ca and self.certificate and self.key):
            raise InputError("Falco over TCP needs --falco-ca, --falco-cert and --falco-key")
        # gRPC would report these faults only as a connection that fails.
        try:
            context = ssl.create_default_context(cafile=self.ca)
            context.load_cert_chain(self.certificate, self.key, password="")
        except OSError as error:
            files = f"{self.ca}, {self.certificate} and {self.key}"
            raise InputError(f"{files} are not a CA, a certificate and its key: {error}") from None
        pems = (path.read_bytes() for path in (self.ca, self.key, self.certificate))
        return grpc.ssl_channel_credentials(*pems)


@contextmanager
def pulling(channel: grpc.Channel, spool: Spool, tell: Callable[[str], None]) -> Generator[None]:
    client = _Client(channel, spool, tell)
    thread = threading.Thread(target=client.run, name="falco", daemon=True)
    thread.start()
    try:
        yield
    finally:
        client.stopping.set()
        thread.join(DRAIN_SECONDS)
        channel.close()
        thread.join()


class _Client:
    def __init__(self, channel: grpc.Channel, spool: Spool, tell: Callable[[str], None]) -> None:
        self._spool, self._tell = spool, tell
        self._calls: list[Callable[[bytes], Iterator[bytes]]] = [
            channel.unary_stream(method) for method in _METHODS
        ]
        self._trouble: str | None = None
        self.stopping = threading.Event()

    def run(self) -> None:
        last = False
        while not last:
            last = self.stopping.wait(RETRY_SECONDS if self._trouble else POLL_SECONDS)
            try:
                self._drain()
                self._report(None)
            except grpc.RpcError as error:
                self._report(self._explain(error))
            except OSError as error:
                self._report(f"the spool cannot be written: {error.strerror}")
            except ValueError:
                if not self.stopping.is_set():  # Else the channel was closed.
                    raise

    def _drain(self) -> None:
        taken = 0
        try:
            for message in self._calls[0](b""):
                taken += 1
                self._keep(message)
        except (grpc.RpcError, OSError):
            if taken:
                self._spool.count_loss("Falco's stream broke off, and alerts in it may be missing")
            raise
        finally:
            if taken:
                self._spool.sync_falco()

    def _keep(self, message: bytes) -> None:
        """While the spool is full nothing more is read, so the alerts wait in Falco's queue."""
        try:
            line = orjson.dumps(as_record(message), option=orjson.OPT_APPEND_NEWLINE)
        except (DecodeError, ValueError, OverflowError, OSError):
            self._spool.count_loss("An alert from Falco was dropped, as it could not be decoded")
            return
        while True:
            try:
                self._spool.add_falco(line, sync=False)
                return
            except SpoolFull:
                if self.stopping.is_set():
                    self._spool.count_loss("An alert from Falco was dropped, as the spool was full")
                    return
                self.stopping.wait(RETRY_SECONDS)

    def _explain(self, error: Any) -> str:
        if error.code() is grpc.StatusCode.UNIMPLEMENTED:
            self._calls.reverse()
            return "it has no outputs API of this version"
        return str(error.details())

    def _report(self, trouble: str | None) -> None:
        if bool(trouble) != bool(self._trouble) and not self.stopping.is_set():
            self._tell(f"Falco: {trouble}; trying again" if trouble else "Falco: connected")
        self._trouble = trouble


def as_record(message: bytes) -> dict[str, object]:
    alert = FalcoOutput.FromString(message)
    second = datetime.fromtimestamp(alert.time.seconds, UTC)
    return {
        "hostname": _text(alert.hostname),
        "output": _text(alert.output),
        "priority": dict(enumerate(_PRIORITIES)).get(alert.priority, "Debug"),
        "rule": _text(alert.rule),
        "source": _text(alert.source) or _SOURCES.get(alert.source_number, "plugin"),
        "tags": [_text(tag) for tag in alert.tags],
        "time": f"{second:%Y-%m-%dT%H:%M:%S}.{alert.time.nanos:09}Z",
        "output_fields": dict(sorted((_text(f.key), _text(f.value)) for f in alert.output_fields)),
    }


def _text(raw: bytes) -> str:
    return raw.decode(errors="backslashreplace")
