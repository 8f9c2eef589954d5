import json
import zipfile

import pytest
import zstandard

from agentspoor.core.errors import EnvironmentFault, InputError
from agentspoor.store.upkeep.archive import open_archive
from agentspoor.store.upkeep.backup import backup
from agentspoor.store.upkeep.restore import restore
from agentspoor.store.upkeep.verify import verify


@pytest.fixture
def saved(new_store, leak, tmp_path):
    """A backup of one tagged run and a filter."""
    store = new_store()
    store.ingest([leak()])
    store.tag("leak", ["saved"])
    store.note("leak", "from the backup")
    (home_of(store) / "filter.toml").write_text('always = ["/proc"]')
    backup(store.evidence, tmp_path / "saved.zip")
    return tmp_path / "saved.zip"


def home_of(store):
    return store.evidence.root.parent


def test_restoring_adds_to_a_store_and_mends_it(saved, new_store, leak):
    store = new_store()
    store.ingest([leak(), leak("other")])
    store.tag("leak", ["own"])
    for file in store.evidence.record("leak").files:
        (store.evidence.folder("leak") / file.blob).write_bytes(b"rot")
    for _ in range(2):
        done = restore(store, saved)
        assert (done.runs, done.settings, done.conflicts) == (["leak"], ["filter.toml"], [])
    kept = store.annotations("leak")
    assert (kept.tags, [note.text for note in kept.notes]) == (
        ["own", "saved"],
        ["from the backup"],
    )
    checked = verify(store)
    assert checked.passed
    assert [run.run for run in checked.runs] == ["leak", "other"]


def test_what_the_store_has_in_another_form_stays(saved, new_store, leak, spoor):
    store = new_store()
    store.ingest([leak(sends="203.0.113.10")])
    (home_of(store) / "filter.toml").write_text("always = []")
    before = store.evidence.record("leak")
    done = spoor("restore", saved, "--json", check=False)
    assert (done.returncode, json.loads(done.stdout)["conflicts"]) == (1, ["filter.toml", "leak"])
    assert store.evidence.record("leak") == before
    assert (home_of(store) / "filter.toml").read_text() == "always = []"


def test_a_backup_is_private_replaces_nothing_and_names_a_damaged_run(
    external, leak, spoor, tmp_path
):
    external.ingest([leak(), leak("rotten")])
    file = external.evidence.record("rotten").files[0]
    (external.evidence.folder("rotten") / file.blob).unlink()
    path = tmp_path / "store.zip"
    done = spoor("backup", path, env={"NEO4J_PASSWORD": "not needed"}, check=False)
    assert done.returncode == 1
    assert f"Left out: rotten: {file.name} is missing\nSaved 1 run " in done.stdout
    assert path.stat().st_mode & 0o077 == 0
    with pytest.raises(InputError, match="exists already"):
        backup(external.evidence, path)


def edited(saved, edit, compression=zipfile.ZIP_STORED):
    """A copy whose index, record and other members `edit` has changed."""
    with zipfile.ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index, record = json.loads(members["backup.json"]), json.loads(members["runs/leak.json"])
    edit(index, record, members)
    members |= {"backup.json": json.dumps(index), "runs/leak.json": json.dumps(record)}
    with zipfile.ZipFile(saved.with_name("edited.zip"), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return saved.with_name("edited.zip")


def with_setting(name, content=""):
    def edit(index, _, members):
        index["settings"].append(name)
        members[f"settings/{name}"] = content

    return edit


def with_log(content=None, **fields):
    def edit(_, record, members):
        [log] = [file for file in record["files"] if file["log"]]
        if content is not None:
            members[f"files/{log['sha256']}.zst"] = zstandard.compress(content)
        log.update(fields)

    return edit


HOSTILE = [
    (with_setting("../escaped.toml"), "no file of rules"),
    (with_setting("rules/../../escaped.toml"), "no file of rules"),
    (with_setting("neo4j/password"), "no file of rules"),
    (with_setting("rules/broken.toml", "[[rule"), "settings cannot be used"),
    (with_log(name="../../escaped"), "cannot be the name"),
    (with_log(name="/escaped"), "cannot be the name"),
    (with_log(sha256="../escaped"), "should match pattern"),
    (with_log(sha256="0" * 64), "it lacks files/"),
    (with_log(b"other lines\n"), "does not match its hash"),
    (with_log(size=2**40), "times its size"),
    (lambda index, *_: index["runs"].append("../escaped"), "cannot be a run's id"),
    (lambda index, *_: index["runs"].append("absent"), "it lacks runs/absent"),
    (lambda _, record, __: record.update(run="other"), "names another run"),
    (lambda _, record, __: record.update(manifest="[" * 10**5), "manifest of leak"),
]


def test_a_hostile_or_damaged_archive_changes_nothing(saved, new_store, tmp_path):
    store = new_store()
    for edit, message in HOSTILE:
        with pytest.raises(InputError, match=message):
            restore(store, edited(saved, edit))
    with pytest.raises(InputError, match="compressed"):
        restore(store, edited(saved, lambda *_: None, zipfile.ZIP_DEFLATED))
    with pytest.raises(EnvironmentFault, match="from a newer spoor"):
        restore(store, edited(saved, lambda index, *_: index.update(format=99, runs=None)))
    whole, damaged = saved.read_bytes(), tmp_path / "damaged.zip"
    for content in (b"", whole[:-30], whole[100:], whole.replace(b"from the", b"FROM THE")):
        damaged.write_bytes(content)
        with pytest.raises(InputError, match=r"damaged\.zip: is not a"):
            restore(store, damaged)
    assert store.runs().runs == []
    assert [path for path in home_of(store).rglob("*") if path.is_file()] == []
    assert list(tmp_path.rglob("escaped*")) == []
    broken = edited(saved, with_setting("rules/broken.toml", "[[rule"))
    assert restore(store, broken, settings=False).runs == ["leak"]


def test_no_flipped_byte_gets_past_the_check(saved, tmp_path):
    def contents(path):
        with open_archive(path) as archive:
            return archive.index, archive.records, archive.settings

    whole, right, refused = saved.read_bytes(), contents(saved), 0
    for at in range(len(whole)):
        (tmp_path / "flipped").write_bytes(whole[:at] + bytes([whole[at] ^ 0x81]) + whole[at + 1 :])
        try:
            assert contents(tmp_path / "flipped") == right
        except InputError:
            refused += 1
    assert refused > len(whole) / 2
