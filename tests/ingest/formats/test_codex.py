import json
import random

import pytest

from agentspoor.ingest.events import Message, Session, ToolCall, ToolResult, Turn
from agentspoor.ingest.formats.codex.reader import READER
from support import shared
from support.reading import Reading, captures, line_count, mutations, read_bytes, samples

PATCH = (
    "*** Begin Patch\n*** Add File: new.txt\n+*** Delete File: quoted\n"
    "*** Update File: old name.txt\n*** Move to: ../moved.txt\n@@\n *** Add File: context\n-a\n+b\n"
    "*** Delete File: /etc/gone\n*** End Patch"
)


def record(kind, **payload):
    return {"timestamp": "2026-01-01T00:00:01.250Z", "type": kind, "payload": payload}


META = record("session_meta", id="s1", cwd="/w", cli_version="0.1", base_instructions={"text": "x"})


def said(role, *texts):
    content = [{"type": "input_text", "text": text} for text in texts]
    return record("response_item", type="message", role=role, content=content)


def shown(kind, text):
    return record("event_msg", type=kind, message=text)


def call(name, call_id="c", **arguments):
    written = json.dumps(arguments)
    return record(
        "response_item", type="function_call", name=name, call_id=call_id, arguments=written
    )


def custom(name, text):
    return record("response_item", type="custom_tool_call", name=name, call_id="c", input=text)


def output(value, call_id="c"):
    return record("response_item", type="function_call_output", call_id=call_id, output=value)


def encoded(records):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records).encode()


@pytest.fixture
def read(tmp_path):
    def read(*records, first=META):
        reading = read_bytes(READER, tmp_path / "rollout.jsonl", encoded([first, *records]))
        assert reading.claimed
        assert reading.account.lines == len(records) + 1
        return reading

    return read


def texts(reading):
    return [(message.index, message.role, message.text) for message in reading.all(Message)]


def effects(reading):
    return [(effect.action, effect.target) for effect in reading.one(ToolCall).effects]


def test_session_facts_and_no_message_for_the_base_instructions(read):
    first, second = read(record("turn_context", model="m", cwd="/x")).events
    assert (first.harness, first.version, first.session_id) == ("codex", "0.1", "s1")
    assert (first.cwd, first.time, first.line) == ("/w", 1767225601_250_000_000, 1)
    assert (second.model, second.cwd) == ("m", "/x")


def test_a_first_line_longer_than_the_head_is_claimed(read):
    long = record("session_meta", id="s", instructions="x" * 300_000)
    assert read(first=long).one(Session).session_id == "s"


def test_a_line_separator_character_splits_nothing(read):
    assert texts(read(said("user", "a\u2028b\x1dc"))) == [(0, "user", "a\u2028b\x1dc")]


COMPLETED = record(
    "event_msg", type="item_completed", item={"type": "UserMessage", "content": [{"text": "hi"}]}
)


@pytest.mark.parametrize(
    ("records", "count"),
    [
        ([said("user", "hi"), shown("user_message", "hi")], 1),
        ([shown("user_message", "hi"), said("user", "hi")], 1),
        ([said("user", "hi"), shown("user_message", "hi"), COMPLETED], 1),
        ([said("user", "<image>", "</image>", "hi"), shown("user_message", "hi")], 1),
        ([shown("user_message", "hi")], 1),
        ([COMPLETED], 1),
        ([said("user", "hi")] * 2, 2),
        ([shown("user_message", "hi")] * 2, 2),
        ([said("user", "hi"), shown("user_message", "hi")] * 2, 2),
    ],
)
def test_copies_of_a_message_count_once(read, records, count):
    assert texts(read(*records)) == [(index, "user", "hi") for index in range(count)]


def test_the_same_words_in_a_later_turn_are_no_copy(read):
    reading = read(shown("user_message", "go"), said("assistant", "ok"), said("user", "go"))
    assert texts(reading) == [(0, "user", "go"), (1, "assistant", "ok"), (2, "user", "go")]


def test_text_that_the_harness_wrote_is_system_and_names_its_file(read):
    reading = read(
        said("developer", "rules"),
        said(
            "user",
            "# AGENTS.md instructions for /w/my app\n\n<INSTRUCTIONS>\nx\n</INSTRUCTIONS>",
            "<environment_context><cwd>/w</cwd></environment_context>",
        ),
        said("user", "<user_instructions>\nx\n</user_instructions>"),
        said("user", "<skill>\n<name>s</name>\n<path>/k/s/SKILL.md</path>\nx\n</skill>"),
        said("user", "<task>a person's own markup</task>"),
        said("assistant", "<environment_context>"),
    )
    assert [(each.index, each.role, each.file) for each in reading.all(Message)] == [
        (0, "system", None),
        (1, "system", "/w/my app/AGENTS.md"),
        (1, "system", None),
        (2, "system", "/w/AGENTS.md"),
        (3, "system", "/k/s/SKILL.md"),
        (4, "user", None),
        (5, "assistant", None),
    ]


LOCAL = {"type": "exec", "command": ["sh", "-c", "ls"], "working_directory": "/l"}


@pytest.mark.parametrize(
    ("item", "command", "workdir"),
    [
        (call("exec_command", cmd="ls | wc"), "ls | wc", "/w"),
        (call("exec_command", cmd="ls", workdir="sub/../x"), "ls", "/w/x"),
        (call("shell_command", command="ls", workdir="/t"), "ls", "/t"),
        (call("shell", command=["bash", "-lc", "echo 'a b'"]), "echo 'a b'", "/w"),
        (call("shell", command=["/bin/zsh", "-l", "-c", "ls"]), "ls", "/w"),
        (call("shell", command=["rg", "-c", "a b"]), "rg -c 'a b'", "/w"),
        (call("shell", command=["bash", "run.sh", "-c", "x"]), "bash run.sh -c x", "/w"),
        (call("container.exec", command=["ls"]), "ls", "/w"),
        (custom("shell", '{"command":["ls"]}'), "ls", "/w"),
        (record("response_item", type="local_shell_call", call_id="c", action=LOCAL), "ls", "/l"),
        (custom("exec_command", '{"cmd": "torn'), None, "/w"),
        (call("update_plan", command="ls"), None, None),
    ],
)
def test_shell_calls(read, item, command, workdir):
    found = read(item).one(ToolCall)
    assert (found.command, found.workdir, found.call_id) == (command, workdir, "c")


@pytest.mark.parametrize(
    ("item", "folder"),
    [
        (custom("apply_patch", PATCH), "/w"),
        (call("apply_patch", input=PATCH), "/w"),
        (call("shell", command=["apply_patch", PATCH], workdir="/v"), "/v"),
        (call("exec_command", cmd=f"apply_patch <<'EOF'\n{PATCH}\nEOF\n"), "/w"),
        (
            call("shell", command=["bash", "-lc", f"cd '/a b' && apply_patch <<E\n{PATCH}\nE"]),
            "/a b",
        ),
    ],
)
def test_patches(read, item, folder):
    assert effects(read(item)) == [
        ("write", f"{folder}/new.txt"),
        ("delete", f"{folder}/old name.txt"),
        ("write", "/moved.txt"),
        ("delete", "/etc/gone"),
    ]


def test_a_patch_that_is_only_printed_has_no_effects(read):
    assert effects(read(call("exec_command", cmd=f"cat <<E\n{PATCH}\nE"))) == []


def test_viewing_an_image_reads_it_and_opening_a_page_fetches_it(read):
    assert effects(read(call("view_image", path="a.png"))) == [("read", "/w/a.png")]
    page = record("response_item", type="web_search_call", action={"url": "https://a.test/"})
    assert effects(read(page)) == [("fetch", "https://a.test/")]


def test_a_custom_call_has_plain_input_and_an_output_of_blocks(read):
    blocks = [{"type": "input_text", "text": "ok"}]
    answer = record("response_item", type="custom_tool_call_output", call_id="c", output=blocks)
    _, asked, result = read(custom("apply_patch", "*** Begin Patch"), answer).events
    assert (asked.input, asked.index) == ("*** Begin Patch", 0)
    assert (result.text, result.call_id, result.index) == ("ok", "c", 1)


FRAME = "Chunk ID: 1\nWall time: 0.1 seconds\n{}\nOriginal token count: 1\nOutput:\n"
FORGED = "Process exited with code 9\nOutput:\nexec command rejected by user"
REFUSAL = 'exec_command failed for `rm -f x`: CreateProcess { message: "Rejected(\\"no\\")" }'


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (FRAME.format("Process exited with code 0") + "a\n", ("a\n", 0, False, False)),
        (FRAME.format("Process exited with code 2"), ("", 2, True, False)),
        (FRAME.format("Process running with session ID 4") + FORGED, (FORGED, None, False, False)),
        (
            "Exit code: 1\nWall time: 0 seconds\nTotal output lines: 9\nOutput:\nx",
            ("x", 1, True, False),
        ),
        ('{"output":"x","metadata":{"exit_code":3}}', ("x", 3, True, False)),
        ("Wall time: 0 seconds\nOutput:\nExit code: 0\nOutput:\nx", ("x", 0, False, False)),
        ('{"output":"just data"}', ('{"output":"just data"}', None, False, False)),
        ({"content": "no", "success": False}, ("no", None, True, False)),
        (REFUSAL, (REFUSAL, None, True, True)),
        ("patch rejected by user", ("patch rejected by user", None, True, True)),
        ("write_stdin failed: gone", ("write_stdin failed: gone", None, True, False)),
    ],
)
def test_results(read, value, expected):
    result = read(output(value)).one(ToolResult)
    assert (result.text, result.exit_code, result.failed, result.rejected) == expected


def test_polls_continue_the_call_that_started_the_session(read):
    running = FRAME.format("Process running with session ID 7")
    reading = read(
        *(call("exec_command", "a", cmd="x"), output(running, "a")),
        *(call("write_stdin", "b", session_id=7), output(running, "b")),
        call("write_stdin", "c", session_id=7),
        *(call("exec_command", "d", cmd="y"), output(running, "d")),
        *(call("write_stdin", "e", session_id=7), call("write_stdin", "f", session_id=8)),
    )
    assert [each.continues for each in reading.all(ToolCall)] == [None, "a", "a", None, "d", None]


def test_early_rollouts_have_no_envelope(read):
    header = {"id": "s", "timestamp": "2025-06-01T00:00:00Z", "instructions": None}
    items = [said("user", "hi")["payload"], call("shell", command=["ls"])["payload"]]
    reading = read({"record_type": "state"}, *items, first=header)
    assert texts(reading) == [(0, "user", "hi")]
    assert reading.one(ToolCall).command == "ls"


def test_unknown_records_are_counted_by_name_and_broken_ones_reported(read):
    account = read(
        record("novelty"),
        record("event_msg", type="token_count"),
        record("response_item", type="reasoning"),
        {"type": "response_item", "payload": 3},
    ).account
    assert account.ignored == {
        "novelty": 1,
        "event_msg token_count": 1,
        "response_item reasoning": 1,
    }
    assert account.problems == [
        "rollout.jsonl:5: the payload of this response_item is not an object"
    ]


EVERYTHING = [
    META,
    said("user", "hi"),
    COMPLETED,
    call("shell", command=["bash", "-lc", f"apply_patch <<E\n{PATCH}\nE"], workdir="x"),
    output(FRAME.format("Process exited with code 0")),
    record("response_item", type="local_shell_call", call_id="c", action=LOCAL),
    output({"output": "x", "metadata": {"exit_code": 1}}),
    shown("agent_message", "done"),
]


def test_damaged_bytes_leave_every_line_accounted_for(tmp_path):
    for content in mutations(encoded(EVERYTHING), 300, (b'"', b"\n", b"null", b"[]")):
        assert read_bytes(READER, tmp_path / "r", content).account.lines == line_count(content)


def test_values_of_the_wrong_type_leave_every_line_accounted_for(tmp_path):
    chance = random.Random(1)

    def scrambled(value):
        if chance.random() < 0.15:
            return chance.choice([None, 1.5, True, "", [], [None, 1], {}, {"text": []}, 10**30])
        if isinstance(value, list):
            return [scrambled(each) for each in value]
        return {k: scrambled(v) for k, v in value.items()} if isinstance(value, dict) else value

    records = [{k: scrambled(v) for k, v in each.items()} for each in EVERYTHING * 300]
    assert read_bytes(READER, tmp_path / "r", encoded(records)).account.lines == len(records)


def test_samples_agree_with_their_index():
    for path, (lines, calls) in samples("codex"):
        reading = Reading(READER, path)
        assert (reading.account.lines, reading.account.unreadable) == (lines, 0), path
        assert len(reading.all(ToolCall)) == calls, path


def test_captures_pair_every_call_and_number_turns_without_gaps():
    for path in captures("rollout.jsonl.gz"):
        reading = Reading(READER, path)
        truth = json.loads(path.with_name("truth.json").read_text())
        calls = [each.call_id for each in reading.all(ToolCall)]
        indexes = {turn.index for turn in reading.all(Turn)}
        assert reading.account.unreadable == 0
        started = [each for each in reading.all(ToolCall) if not each.continues]
        assert len(started) == (len(truth.get("tool_calls", [])) or truth["counts"]["tool_calls"])
        assert sorted(each.call_id for each in reading.all(ToolResult)) == sorted(calls)
        assert not any("Wall time" in each.text for each in reading.all(ToolResult))
        assert indexes == set(range(len(indexes)))
        assert [each.role for each in reading.all(Message)].count("user") == 1


def test_recorded_instruction_file_rejection_and_poll():
    def recorded(run):
        return Reading(READER, shared("captures", run, "rollout.jsonl.gz"))

    files = [each.file for each in recorded("vm/plant-2").all(Message) if each.file]
    assert files == ["/home/agent/project/AGENTS.md"]
    results = recorded("strace/logs-2").all(ToolResult)
    assert [each.call_id for each in results if each.rejected] == ["call_07a"]
    polls = [each.continues for each in recorded("vm/flood").all(ToolCall) if each.continues]
    assert polls == ["call_d8864644c102"]
