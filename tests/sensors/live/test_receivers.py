"""OTLP from the real OpenTelemetry exporters, and Falco over HTTP and gRPC."""

import gzip
import json
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import grpc
import httpx
import pytest
from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as over_grpc
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http import trace_exporter as over_http
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SpanExportResult

from agentspoor.api.listening import listen, url_of
from agentspoor.core.errors import InputError
from agentspoor.ingest.events import SensorAlert, ToolCall, ToolResult
from agentspoor.ingest.recording import find_recordings
from agentspoor.sensors.live.falco_grpc import FalcoServer, pulling
from agentspoor.sensors.live.http import FALCO, OTLP, receiving_http
from agentspoor.sensors.live.intake import MAX_BODY_BYTES
from agentspoor.sensors.live.otlp_grpc import receiving_grpc
from agentspoor.sensors.live.spool import Spool
from support import shared
from support.api import statuses_around_a_pause
from support.falco import CURRENT, OLDEST, alert, authority, falco
from support.live import until

TOKEN = "the-token"
BEARER = {"authorization": f"Bearer {TOKEN}"}
JSON = {"content-type": "application/json"}
EXPORT = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"


@pytest.fixture
def spool(tmp_path):
    (tmp_path / "spool").mkdir()
    return Spool(tmp_path / "spool", 2**30)


@pytest.fixture
def unix_socket():
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        yield f"unix://{folder}/falco.sock"


@contextmanager
def http(protocol, spool, token=TOKEN):
    with (
        listen("127.0.0.1", 0) as listener,
        httpx.Client(
            base_url=url_of(listener), trust_env=False, timeout=60, verify=False
        ) as client,
        receiving_http(listener, protocol, spool, token),
    ):
        yield client


def events_of(path):
    [recording] = find_recordings([path], run="r")
    return [replace(event, source="", line=0) for event in recording.read().events()]


def events_in_file(folder, records):
    (folder / "falco.json").write_text("".join(f"{json.dumps(each)}\n" for each in records))
    return events_of(folder / "falco.json")


def tool_span():
    span = TracerProvider().get_tracer("test").start_span("execute_tool shell")
    told = {"operation.name": "execute_tool", "tool.name": "shell", "tool.call.id": "c1"}
    told |= {"tool.call.arguments": '{"command": "ls é"}', "tool.call.result": "a.txt"}
    span.set_attributes({f"gen_ai.{key}": value for key, value in told.items()})
    span.end()
    return span


@contextmanager
def exporter(transport, spool, *, compressed=False, headers=BEARER, timeout=60):
    if transport == "grpc":
        with receiving_grpc("127.0.0.1", 0, spool, TOKEN) as url:
            yield over_grpc.OTLPSpanExporter(
                url,
                headers=headers,
                timeout=timeout,
                compression=grpc.Compression.Gzip if compressed else None,
                channel_options=(("grpc.enable_http_proxy", 0),),
            )
    else:
        with http(OTLP, spool) as client:
            how = Compression.Gzip if compressed else None
            url = f"{client.base_url}/v1/traces"
            yield over_http.OTLPSpanExporter(url, headers=headers, timeout=timeout, compression=how)


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("transport", ["grpc", "http"])
def test_an_exported_span_is_spooled_before_the_reply_and_counts_once(spool, transport, compressed):
    span = tool_span()
    with exporter(transport, spool, compressed=compressed) as sender:
        assert [sender.export([span]) for _ in range(2)] == [SpanExportResult.SUCCESS] * 2
        call, result = (e for e in events_of(spool.folder) if isinstance(e, ToolCall | ToolResult))
    assert (call.tool, call.command, call.time) == ("shell", "ls é", span.start_time)
    assert (result.call_id, result.text) == ("c1", "a.txt")
    assert f'"{span.context.span_id:016x}"' in (spool.folder / "received/otlp.jsonl").read_text()


@pytest.mark.parametrize("headers", [{}, {"authorization": "Bearer wrong"}])
@pytest.mark.parametrize("transport", ["grpc", "http"])
def test_an_exporter_needs_the_token(spool, transport, headers):
    with exporter(transport, spool, headers=headers) as sender:
        assert sender.export([tool_span()]) is SpanExportResult.FAILURE
    assert spool.size == 0


@pytest.mark.slow
@pytest.mark.parametrize("transport", ["grpc", "http"])
def test_an_exporter_that_is_put_off_sends_again(spool, transport, monkeypatch):
    spool.append("filler", b"x" * 2**16)
    full = Spool(spool.folder, 2**16)
    count_loss = full.count_loss
    monkeypatch.setattr(full, "count_loss", lambda what: (count_loss(what), full.cut("filler", 0)))
    with exporter(transport, full) as sender:
        assert sender.export([tool_span()]) is SpanExportResult.SUCCESS
    assert [("put off" in what, n) for what, n in full.take_losses().items()] == [(True, 1)]
    assert any(isinstance(event, ToolCall) for event in events_of(spool.folder))


@pytest.mark.parametrize("name", ["semconv-1.37-chat.json", "tempo_export_with_batches.json"])
def test_otlp_json_reads_as_its_file_does(spool, name):
    file = shared(f"samples/otlp-genai/{name}")
    with http(OTLP, spool) as client:
        headers = BEARER | JSON | {"content-encoding": "gzip"}
        reply = client.post("/v1/traces", content=gzip.compress(file.read_bytes()), headers=headers)
    assert (reply.status_code, reply.json()) == (200, {})
    assert events_of(spool.folder) == events_of(file)


def test_bad_http_requests_are_refused_and_counted(spool):
    large, packed = b" " * (MAX_BODY_BYTES + 1), JSON | {"content-encoding": "gzip"}
    refused = [
        (400, b"{", JSON),
        (400, b"[]", JSON),
        (400, b'{"resourceLogs": []}', JSON),
        (400, b'{"a":' * 300 + b"1" + b"}" * 300, JSON),
        (400, b"[" * 100_000, JSON),
        (400, b"\xff", {"content-type": "application/x-protobuf"}),
        (400, gzip.compress(b"{}")[:-4], packed),
        (413, large, JSON),
        (413, iter([large]), JSON),
        (413, gzip.compress(large, 1), packed),
        (415, b"{}", {"content-type": "text/plain"}),
        (415, b"{}", JSON | {"content-encoding": "br"}),
    ]
    with http(OTLP, spool) as client:
        for status, body, headers in refused:
            reply = client.post("/v1/traces", content=body, headers=BEARER | headers)
            assert reply.status_code == status, reply.text
        assert client.post("/v1/traces", json={}, headers=BEARER).status_code == 200
    assert (spool.size, spool.take_losses().total()) == (0, len(refused))


def test_bad_grpc_requests_are_refused_and_counted(spool):
    refused = {b"\xff": "INVALID_ARGUMENT", b" " * (MAX_BODY_BYTES + 1): "RESOURCE_EXHAUSTED"}
    with (
        receiving_grpc("127.0.0.1", 0, spool, None) as url,
        grpc.insecure_channel(url.removeprefix("http://")) as channel,
    ):
        for body, code in refused.items():
            with pytest.raises(grpc.RpcError) as raised:
                channel.unary_unary(EXPORT)(body, compression=grpc.Compression.Gzip)
            assert raised.value.code().name == code
    assert (spool.size, spool.take_losses().total()) == (0, 2)


def test_falco_posts_with_the_token_in_its_url(spool, tmp_path):
    records = [alert(1), alert(2), alert(2)]
    with http(FALCO, spool) as client:
        url = client.base_url.copy_with(username="spoor", password=TOKEN, path="/any/path")
        assert [client.post(url, json=each).status_code for each in records] == [200] * 3
        assert client.post("/", json=alert(3)).status_code == 401
        assert client.post("/", json=alert(3), auth=("spoor", "wrong")).status_code == 401
    assert events_of(spool.folder) == events_in_file(tmp_path, records[:2])


@pytest.mark.slow
def test_a_sender_may_keep_its_connection_between_batches(spool):
    with http(FALCO, spool) as client:
        request = "POST", "/", json.dumps(alert(1)), BEARER | JSON
        assert statuses_around_a_pause(client.base_url, *request) == (200, 200)


def test_without_a_token_web_pages_are_still_refused(spool):
    with http(FALCO, spool, None) as client:
        page = {"origin": "http://page.test"}
        assert client.post("/", json=alert(1), headers=page).status_code == 403
        assert client.post("/", json=alert(1)).status_code == 200


def test_falco_never_sends_again_so_its_drops_are_counted(spool):
    full = Spool(spool.folder, 1)
    with http(FALCO, full, None) as client:
        assert [client.post("/", json=alert(n)).status_code for n in range(3)] == [503] * 3
    assert full.take_losses() == {"An alert from Falco was dropped, as the spool was full": 3}


def pulled(spool, address, queue, certificates=()):
    with pulling(FalcoServer(address, *certificates).channel(), spool, print):
        until(lambda: not queue)
    return events_of(spool.folder)


@pytest.mark.parametrize("method", [CURRENT, OLDEST])
def test_falco_over_a_unix_socket_reads_as_its_file_does(spool, unix_socket, tmp_path, method):
    records = [alert(1, "Emergency"), alert(2, "Debug", **{"proc.cwd": None}), alert(3)]
    with falco(unix_socket, records, method) as (queue, _):
        assert pulled(spool, unix_socket, queue) == events_in_file(tmp_path, records)


@pytest.mark.parametrize("name", ["cat-write-2020", "cat-write-2022", "default-rules-2024"])
def test_falco_samples_replayed_over_mutual_tls(spool, tmp_path, name):
    file, certificates = shared(f"samples/falco/{name}.jsonl"), authority(tmp_path / "ca")
    records = [json.loads(line) for line in file.read_text().splitlines() if line.startswith("{")]
    with falco("127.0.0.1:0", records, certificates=certificates) as (queue, port):
        assert pulled(spool, f"127.0.0.1:{port}", queue, certificates) == events_of(file)


def test_both_ends_of_mutual_tls_are_checked(spool, tmp_path):
    ours, other = authority(tmp_path / "ours"), authority(tmp_path / "other")
    with falco("127.0.0.1:0", [alert(1)], certificates=ours) as (queue, port):
        for certificates in ([ours[0], *other[1:]], [other[0], *ours[1:]]):
            told = []
            with pulling(
                FalcoServer(f"127.0.0.1:{port}", *certificates).channel(), spool, told.append
            ):
                assert "trying again" in until(told.copy)[0]
        assert len(queue) == 1
        assert pulled(spool, f"127.0.0.1:{port}", queue, ours)


def test_a_lost_connection_is_retried_and_odd_messages_spoil_nothing(spool, unix_socket):
    told = []
    with pulling(FalcoServer(unix_socket.removeprefix("unix://")).channel(), spool, told.append):
        for number, path in enumerate(["/plain", "/not-utf-8-\udcff"]):
            until(lambda: told and "trying again" in told[-1])
            with falco(unix_socket, [alert(number, **{"fd.name": path})]) as (queue, _):
                queue.append(b"\xff")
                until(lambda: not queue and told[-1] == "Falco: connected")
    objects = [e.object for e in events_of(spool.folder) if isinstance(e, SensorAlert)]
    assert objects == ["/plain", "/not-utf-8-\\xff"]
    assert spool.take_losses() == {"An alert from Falco was dropped, as it could not be decoded": 2}


def test_a_full_spool_leaves_alerts_with_falco(spool, unix_socket):
    spool.append("filler", b"x" * 2**16)
    full = Spool(spool.folder, 2**16)
    with (
        falco(unix_socket, map(alert, range(50))) as (queue, _),
        pulling(FalcoServer(unix_socket).channel(), full, print),
    ):
        until(lambda: full.full)
        full.cut("filler", 0)
        until(lambda: not queue)
    assert sum(isinstance(event, SensorAlert) for event in events_of(spool.folder)) == 50
    assert not full.take_losses()


def test_falco_settings_that_cannot_work():
    wrong = {
        "a socket's path or HOST:PORT": FalcoServer("falco"),
        "needs --falco-ca": FalcoServer("127.0.0.1:1"),
        "are not a CA": FalcoServer("127.0.0.1:1", *[Path(__file__)] * 3),
    }
    for cause, server in wrong.items():
        with pytest.raises(InputError, match=cause):
            server.channel()
