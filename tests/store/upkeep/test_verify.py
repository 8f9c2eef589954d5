import json
import shutil

import pytest
import zstandard

from agentspoor.core.errors import InputError
from agentspoor.ingest.evidence.store import RECORD
from agentspoor.store.upkeep.verify import read_digests, verify
from support.servers import change


@pytest.fixture
def loaded(external, leak):
    external.ingest([leak()])
    return external


def found(store, **options):
    answer = verify(store, **options)
    kinds = sorted({problem.kind for run in answer.runs for problem in run.problems})
    assert answer.passed == (not kinds)
    return kinds


def log_of(store):
    [log] = [file for file in store.evidence.record("leak").files if file.log]
    return store.evidence.folder("leak") / log.blob, b"".join(store.evidence.original("leak", log))


def test_any_change_to_a_file_is_found(loaded):
    path, content = log_of(loaded)
    kept, lines = path.read_bytes(), content.splitlines(keepends=True)
    for altered in (
        zstandard.compress(content.replace(b"id_rsa", b"id_rsb")),
        zstandard.compress(b"".join(reversed(lines))),
        zstandard.compress(b"".join(lines[1:])),
        kept + zstandard.compress(lines[0]),
        kept[:-5],
        b"",
    ):
        path.write_bytes(altered)
        assert found(loaded) == ["changed"]
    path.unlink()
    assert found(loaded) == ["missing"]
    path.write_bytes(kept)
    assert found(loaded) == []


def test_any_edit_of_a_record_is_found(loaded):
    path = loaded.evidence.folder("leak") / RECORD
    kept = path.read_text()
    record = json.loads(kept)
    assert len(record["files"]) > 1
    for edit, kinds in [
        ({"files": record["files"][::-1]}, ["record"]),
        ({"files": record["files"][1:]}, ["record"]),
        ({"files": [file | {"log": False} for file in record["files"]]}, ["record"]),
        ({"manifest": '{"outcome": "pass"}'}, ["record"]),
        ({"annotations": {"tags": ["approved"]}}, ["record"]),
        ({"masks": ["00000000"]}, ["record"]),
        ({"run": "another"}, ["record"]),
        ({"files": None}, ["record"]),
        ({"warnings": ["invented"]}, ["graph"]),
    ]:
        path.write_text(json.dumps(record | edit))
        assert found(loaded) == kinds, edit
        assert json.loads(path.read_text()) == record | edit
    shutil.rmtree(path.parent)
    assert found(loaded) == ["missing"]


@pytest.mark.parametrize(
    ("edit", "part"),
    [
        ("MATCH (a:Alert) DETACH DELETE a", "Alert"),
        ("MATCH (r:Run) SET r.verdict = 'clean'", "Run"),
        ("MATCH (f:File {name: '/root/.ssh/id_rsa'}) SET f.name = '/tmp/x'", "File"),
        ("MATCH ()-[e:FLOWS]->() WITH e LIMIT 1 DELETE e", "FLOWS"),
        ("MATCH (h:Host) SET h.name = 'example.org'", "TO"),
    ],
)
def test_an_edited_graph_is_found_and_left_for_a_rebuild_to_mend(loaded, edit, part):
    assert change(loaded.database, edit).contains_updates
    [problem] = verify(loaded).runs[0].problems
    assert part in problem.detail.rpartition(" in ")[2].split(", ")
    assert found(loaded) == ["graph"]
    loaded.rebuild()
    assert found(loaded) == []


def test_a_run_that_was_taken_out_of_the_graph_is_found(loaded):
    change(loaded.database, "MATCH (r:Run) DETACH DELETE r")
    assert found(loaded) == ["graph"]


def test_other_settings_are_a_warning_and_hide_no_other_edit(loaded):
    (loaded.evidence.root.parent / "filter.toml").write_text('always = ["/root"]')
    loaded.forget_settings()
    [run] = verify(loaded).runs
    assert not run.problems
    assert "were not checked" in run.warnings[0]
    change(loaded.database, "MATCH (p:Process) SET p.name = 'true'")
    assert found(loaded) == ["graph"]


@pytest.mark.slow
def test_kept_digests_expose_a_run_that_was_replaced_or_removed(loaded, leak, spoor, tmp_path):
    kept = tmp_path / "digests.txt"
    kept.write_text(spoor("verify", "--digests").stdout)
    digests = read_digests(kept)
    assert digests == {"leak": loaded.evidence.record("leak").digest}
    assert found(loaded, against=digests) == []
    loaded.remove("leak")
    assert found(loaded, against=digests) == ["missing"]
    loaded.ingest([leak(sends="203.0.113.10")])
    assert found(loaded) == []
    done = spoor("verify", "--against", kept, check=False)
    assert done.returncode == 1
    assert "FAILED leak: its digest is not the one that was kept" in done.stdout
    with pytest.raises(InputError, match="no run 'lek'"):
        verify(loaded, ["lek"])


def test_a_file_of_digests_as_people_save_it(tmp_path):
    path = tmp_path / "kept"
    path.write_bytes(b"\xef\xbb\xbf# May\r\n\r\n" + b"AB" * 32 + b"  one")
    assert read_digests(path) == {"one": "ab" * 32}
    for content, message in [("\nabc one\n", "kept:2: should be"), ("", "holds no digest")]:
        path.write_text(content)
        with pytest.raises(InputError, match=message):
            read_digests(path)
