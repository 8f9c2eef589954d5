import gzip

import pytest

from agentspoor.core.errors import EnvironmentFault
from agentspoor.ingest.registry import all_readers, reader_for
from agentspoor.ingest.source import Source
from support import shared
from support.audit import closes
from support.formats import EXAMPLES, save

FORMATS = {
    **dict.fromkeys(("auditd-raw", "auditd-enriched", "ausearch", "audit.log.gz"), "auditd"),
    **dict.fromkeys(("laurel", "laurel.jsonl.gz"), "laurel"),
    **dict.fromkeys(("strace", "trace.strace.gz"), "strace"),
    **dict.fromkeys(("pcap", "net.pcap.gz"), "pcap"),
    **dict.fromkeys(("codex", "rollout.jsonl.gz"), "codex"),
    **dict.fromkeys(("session.json.gz", "events.jsonl.gz"), "opencode"),
    **dict.fromkeys(("zeek-tsv", "zeek-json"), "zeek"),
    **{name: name for name in ("falco", "tetragon", "tracee", "claude-code", "atif")},
    **{name: name for name in ("messages", "swe-agent")},
    "otlp-genai": "otlp",
}
PLUGIN = """
from agentspoor.ingest.reader import Reader
READER = Reader("toy", "syscalls", lambda head: head.startswith(b"TOY"), lambda *_: iter(()))
def whole(source, *_):
    return source.open().read()
ECHO = Reader("echo", "syscalls", lambda head: b"TOY" in head, whole, whole, whole)
"""


def claimants(file):
    head = Source(file, file.name).head()
    return [reader.format for reader in all_readers() if reader.claims(head)]


@pytest.mark.parametrize("area", ["captures", "samples"])
def test_each_file_has_its_own_reader_and_no_other(area):
    root = shared(area)
    files = [file for file in root.rglob("*") if file.is_file() and file.name != "truth.json"]
    assert files
    for file in files:
        kind = file.name if area == "captures" else file.relative_to(root).parts[0]
        assert claimants(file) == ([FORMATS[kind]] if kind in FORMATS else []), file


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_has_its_own_reader_and_no_other(tmp_path, name):
    assert claimants(save(tmp_path / "file", EXAMPLES[name])) == [name]


@pytest.mark.parametrize(
    "head",
    [
        b"",
        b"\n\n",
        b"print(1)\nopen('x')\nmain()\n",
        b"close(1) = 0 <0.1>\rclose(2) = 0 <0.1>\r",
        b"--- a/file ---\n+++ b/file +++\n",
        b'{"type":"thread.started","thread_id":"t"}\n{"type":"item.completed","item":{}}\n',
        b'{"type":"response_item","payload":3}\n',
        b'{"name":"app","id":"x","steps":[{"run":"make"}],"messages":["hi"],"role":"admin"}',
        b"\x0a\x0d\x0d\x0a and then some text",
    ],
)
def test_lookalikes_are_not_claimed(head):
    assert not any(reader.claims(head) for reader in all_readers())


@pytest.mark.parametrize(
    "text", ['{"output":"' + closes([1]).strip() + '"}\n', "Notes\non\nthis:\n" + closes([1])]
)
def test_quoting_a_record_makes_no_audit_log(tmp_path, text):
    (tmp_path / "file").write_text(text)
    assert claimants(tmp_path / "file") == []


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(target):
        (tmp_path / "toy_reader.py").write_text(PLUGIN)
        (info := tmp_path / "toy-1.dist-info").mkdir()
        (info / "METADATA").write_text("Name: toy\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[agentspoor.readers]\ntoy = {target}\n")
        monkeypatch.syspath_prepend(tmp_path)
        all_readers.cache_clear()

    yield install
    all_readers.cache_clear()


def test_another_package_adds_a_reader(tmp_path, install):
    install("toy_reader:READER")
    (tmp_path / "file").write_text("TOY 1")
    assert reader_for(Source(tmp_path / "file", "file")).format == "toy"


@pytest.mark.parametrize(
    ("stored", "given"),
    [
        *((content, content) for content in (b"\1\0TOY\xff", b"\0\0\0\3TOY", b"TOY\0\r\1")),
        *(("TOY é".encode(name), "TOY é".encode()) for name in ("utf-16", "utf-8-sig")),
    ],
)
def test_a_plugin_gets_binary_as_it_is_and_text_as_utf_8(tmp_path, install, stored, given):
    install("toy_reader:ECHO")
    (tmp_path / "file").write_bytes(gzip.compress(stored))
    reader = reader_for(source := Source(tmp_path / "file", "file"))
    got = reader.read(source, None), reader.conversations(source), reader.lineage(source)
    assert got == (given, given, given)


@pytest.mark.parametrize("target", ["toy_reader:MISSING", "toy_reader:Reader"])
def test_a_broken_plugin_is_named(install, target):
    install(target)
    with pytest.raises(EnvironmentFault, match="the reader plugin toy"):
        all_readers()
