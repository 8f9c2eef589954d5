"""Every JSON format as people save it, and as accidents leave it."""

import gzip
import json
from dataclasses import replace

import pytest

from agentspoor.core.errors import InputError
from agentspoor.ingest import document
from agentspoor.ingest.events import Turn
from agentspoor.ingest.formats.falco import alerts as falco
from support.formats import EXAMPLES, TRANSCRIPTS, read, save
from support.reading import fuzz, line_count


def lines(values, **options):
    return "".join(json.dumps(value, ensure_ascii=False, **options) + "\n" for value in values)


SAVED = {
    "crlf": lambda values: lines(values, indent=1).replace("\n", "\r\n").encode(),
    "bom": lambda values: lines(values).encode("utf-8-sig"),
    "utf-16": lambda values: lines(values).encode("utf-16"),
    "pretty": lambda values: lines(values, indent="\t").encode(),
    "sorted keys": lambda values: lines(values, sort_keys=True).encode(),
    "blank lines": lambda values: ("\n" + lines(values, indent=2).replace("\n", "\n \n")).encode(),
    "banner": lambda values: ("[info] Exported on Monday\n\n" + lines(values)).encode(),
    "fenced": lambda values: f"```json\n{lines(values)}```\n".encode(),
    "no last line end": lambda values: lines(values).rstrip().encode(),
    "gzip": lambda values: gzip.compress(lines(values).encode()),
}
IN_A_LIST = {
    "list": lambda values: json.dumps(values).encode(),
    "pretty list": lambda values: json.dumps(values, indent=2).encode(),
}
LOGS = [name for name, values in EXAMPLES.items() if len(values) > 1]


@pytest.mark.parametrize(
    ("name", "form"),
    [(name, form) for name in EXAMPLES for form in SAVED]
    + [(name, form) for name in LOGS for form in IN_A_LIST],
)
def test_it_reads_like_a_clean_file(tmp_path, name, form):
    clean = read(tmp_path / "file", EXAMPLES[name])
    (tmp_path / "file").write_bytes(content := (SAVED | IN_A_LIST)[form](EXAMPLES[name]))
    saved = read(tmp_path / "file")
    assert [replace(e, line=0) for e in saved.events] == [replace(e, line=0) for e in clean.events]
    assert (saved.account.format, saved.account.problems) == (name, [])
    if form not in ("gzip", "utf-16", "list"):
        assert saved.account.lines == line_count(content)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_file_cut_anywhere_says_so_and_invents_nothing(tmp_path, name):
    whole = read(tmp_path / "file", EXAMPLES[name])
    reader = fuzz.reader_for(fuzz.Source(tmp_path / "file", "file"))
    text = lines(EXAMPLES[name])
    texts = {getattr(turn, "text", "") for turn in whole.all(Turn)} | {""}
    for end in range(20, len(text), 13):
        (tmp_path / "file").write_text(text[:end])
        cut = type(whole)(reader, tmp_path / "file")
        assert cut.account.problems or "\n" in text[end - 2 : end + 1], end
        assert {getattr(turn, "text", "") for turn in cut.all(Turn)} <= texts


def test_a_torn_document_keeps_what_came_before(tmp_path):
    (tmp_path / "file").write_text(lines(TRANSCRIPTS["messages"], indent=1)[:-12])
    reading = read(tmp_path / "file")
    assert [turn.index for turn in reading.events] == [0, 1]
    assert reading.account.problems == ["file:22: torn or invalid JSON"]


@pytest.mark.parametrize("cut", [1, 2, 5, 20])
def test_a_torn_line_between_messages_loses_only_itself(tmp_path, cut):
    first, second, third = lines(TRANSCRIPTS["messages"][0]).splitlines()
    (tmp_path / "file").write_text(f"{first}\n{second[:-cut]}\n{third}\n")
    reading = read(tmp_path / "file")
    assert [turn.line for turn in reading.events] == [1, 3]
    assert reading.account.problems == ["file:2: torn or invalid JSON"]


@pytest.mark.parametrize("opening", ["[", '{"a":', '{"messages":['])
def test_deep_nesting_is_refused(tmp_path, opening):
    (tmp_path / "file").write_text('[{"role":"user","content":"a"},\n' + opening * 100_000)
    reading = read(tmp_path / "file")
    assert reading.account.problems == ["file:2: JSON nested more than 200 deep"]


def test_after_too_many_faults_the_rest_is_counted_as_unreadable(tmp_path):
    (tmp_path / "file").write_text('{"role":"user","content":"a"}\n' + '{"a":x}\n' * 50_000)
    assert read(tmp_path / "file").account.unreadable == 50_000


def test_too_large_a_document_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "MAX_DOCUMENT_BYTES", 10)
    with pytest.raises(InputError, match="file: a JSON document is larger than the limit"):
        read(tmp_path / "file", TRANSCRIPTS["atif"])


@pytest.mark.parametrize(
    "name", ["messages", "claude-code", "opencode", "atif", "swe-agent", "otlp"]
)
def test_a_first_message_longer_than_the_head(tmp_path, name):
    (tmp_path / "file").write_text(lines(TRANSCRIPTS[name]).replace("list é", "x" * 300_000))
    assert len(read(tmp_path / "file").all(Turn)) == 3


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_damage_never_raises(tmp_path, name):
    assert list(fuzz.failures(save(tmp_path / "file", EXAMPLES[name]), 40)) == []


def test_the_fuzzer_notices_a_reader_that_trusts_its_input(tmp_path, monkeypatch):
    monkeypatch.setattr(falco, "as_string", lambda value: value)
    assert any(fuzz.failures(save(tmp_path / "file", EXAMPLES["falco"]), 100))
