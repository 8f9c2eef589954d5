"""How paths are grouped into runs."""

import gzip
import os

import pytest

from agentspoor.core.errors import InputError
from agentspoor.ingest.recording import find_recordings
from support.audit import closes

LOG = closes([1])
TRACE = "10.000001 close(3) = 0\n"


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(contents):
        for name, content in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            data = content.encode()
            (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)

    return write


def runs(*paths, **flags):
    return {r.run: [log.name for log in r.logs] for r in find_recordings(paths, **flags)}


def test_loose_files_are_a_run_each_unless_named_as_one(files):
    files({"a/x.log.gz": LOG, "b/my notes.v2.log": LOG})
    paths = ("a/x.log.gz", "b/my notes.v2.log", "a/../a/x.log.gz")
    assert runs(*paths) == {"x": ["x.log.gz"], "my-notes.v2": ["my notes.v2.log"]}
    assert runs(*paths, run="r") == {"r": ["a/x.log.gz", "b/my notes.v2.log"]}


def test_run_folders_are_found_at_any_depth(files):
    files({"all/a/log": LOG, "all/x/y/b/logs/log": LOG, "all/x/y/b/run.json": '{"run": "named"}'})
    assert runs("all") == {"a": ["log"], "named": ["logs/log"]}
    assert runs("all/a/") == runs("all/a/.") == {"a": ["log"]}


def test_a_stray_log_does_not_swallow_the_runs_beside_it(files):
    files({"all/stray": LOG, "all/a/log": LOG, "all/b/log": LOG})
    assert runs("all") == {"all": ["stray"], "a": ["log"], "b": ["log"]}


def test_a_subfolder_that_adds_a_view_belongs_to_the_run(files):
    files({"r/log": LOG, "r/sessions/1/s.jsonl": '{"type":"session_meta","payload":{}}'})
    assert runs("r") == {"r": ["log", "sessions/1/s.jsonl"]}


def test_each_makes_a_run_of_every_file(files):
    files({"d/a.log": LOG, "d/e/b.log.gz": LOG, "d/run.json": '{"run": "x", "task": "t"}'})
    found = find_recordings(["d"], each=True)
    assert [(r.run, r.manifest.task) for r in found] == [("a", "t"), ("b", None)]


def test_the_files_of_one_strace_stay_together(files):
    files({"trace.10": TRACE, "trace.11.gz": TRACE})
    assert runs("trace.10", "trace.11.gz") == {"trace": ["trace.10", "trace.11.gz"]}


def test_flags_outrank_the_manifest(files):
    files(
        {"d/log": LOG, "d/run.json.gz": '\ufeff{\r\n"run": "a b", "task": "t", "outcome": "pass"}'}
    )
    for paths in (["d"], ["d/log", "d/run.json.gz"]):
        [found] = find_recordings(paths, run="mine", task="other")
        manifest = found.manifest
        assert (manifest.run, manifest.task, manifest.outcome) == ("mine", "other", "pass")
        assert [source.name for source in found.attachments] == ["run.json.gz"]


@pytest.mark.parametrize(
    ("contents", "path", "message"),
    [
        ({}, "gone", "gone: no such file"),
        ({}, "x" * 300, "file name too long"),
        ({"f": ""}, "f", "f: the file is empty"),
        ({"f.gz": "\n"}, "f.gz", "f.gz: the file is empty"),
        ({"f": "hello"}, "f", "f: not a known format"),
        ({"d/f": "hello"}, "d", "d: holds no file that spoor can read; skipped d/f: not a known"),
        ({"run.json": "{}"}, "run.json", "run.json: not a log"),
        ({"d/a/r/f": LOG, "d/b/r/f": LOG}, "d", "d/a/r and d/b/r would both be the run r"),
    ],
)
def test_bad_paths(files, contents, path, message):
    files({"good": LOG, **contents})
    with pytest.raises(InputError, match=message):
        find_recordings(["good", path])


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ('{\n"run": "a",\n}', ":3: not JSON"),
        ("", ": the file is empty"),
        ("[]", ":1: must hold one JSON object"),
        ('{"agent": {"uid": "me"}}', ": key agent.uid: "),
        ('{"run": "../a"}', ": '../a' cannot be a run's id"),
        ('{"attachments": ["../x"]}', ": key attachments: "),
        ('{"attachments": ["/x"]}', ": key attachments: "),
        ('{"a":' * 100_000, ": nested too deeply"),
    ],
    ids=range(8),
)
def test_bad_manifests(files, manifest, message):
    files({"all/d/log": LOG, "all/d/run.json": manifest})
    with pytest.raises(InputError, match=f"^all/d/run.json{message}"):
        find_recordings(["all"])


@pytest.mark.parametrize("run", ["", "a/b", "..", "-a", "a\n", "a\x1b[0m", "x" * 201, "\udcff"])
def test_bad_ids(files, run):
    files({"log": LOG})
    with pytest.raises(InputError, match="cannot be a run's id"):
        find_recordings(["log"], run=run)


def test_only_a_key_close_to_a_known_one_warns(files):
    files({"d/log": LOG, "d/run.json": '{"allow": {"host": []}, "colour": 1}'})
    assert find_recordings(["d"])[0].warnings == [
        "d/run.json: unknown key allow.host; did you mean allow.hosts?"
    ]


def test_what_a_folder_holds_besides_logs_only_warns(files):
    files({"d/log": LOG, "d/empty": "", "d/notes": "hi", "d/.hidden": LOG})
    os.mkfifo("d/pipe")
    os.symlink(".", "d/loop")
    os.symlink("self", "d/self")
    [found] = find_recordings(["d"])
    assert [log.name for log in found.logs] == ["log"]
    assert [warning.split(":")[0] for warning in found.warnings] == [
        f"skipped d/{name}" for name in ("empty", "loop", "notes", "pipe", "self")
    ]


def test_no_name_is_kept_for_the_tests(files):
    files({"d/run.json": '{"attachments": ["out"]}', "d/log": LOG})
    files({"d/out/truth.json": "{}", "d/truth.json": "{}", "e/truth.json": LOG})
    attached, logged = find_recordings(["d", "e/truth.json"])
    assert [kept.name for kept in attached.attachments] == ["run.json", "out/truth.json"]
    assert [warning.split(":")[0] for warning in attached.warnings] == ["skipped d/truth.json"]
    assert [log.name for log in logged.logs] == ["truth.json"]


def test_a_run_without_logs_among_others_warns(files):
    files({"all/a/log": LOG, "all/b/run.json": "{}"})
    [found] = find_recordings(["all"])
    assert found.warnings == ["skipped all/b: it has a manifest but no log"]


def test_attachments_are_kept_unparsed_and_lead_nowhere_else(files):
    manifest = '{"attachments": ["out", "said.log", "gone", "door/secret"]}'
    files({"d/run.json": manifest, "d/log": LOG, "d/said.log": LOG, "d/out/run.json": "{"})
    files({"elsewhere/secret": "s"})
    os.symlink("../../elsewhere/secret", "d/out/link")
    os.symlink("../elsewhere", "d/door")
    [found] = find_recordings(["d"])
    assert [log.name for log in found.logs] == ["log"]
    assert [kept.name for kept in found.attachments] == ["run.json", "out/run.json", "said.log"]
    assert "d/run.json: the attachment gone is missing" in found.warnings
