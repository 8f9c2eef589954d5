"""What `spoor vet` finds in folders, archives, repositories and settings."""

import io
import json
import os
import stat
import subprocess
import tarfile
import zipfile
from pathlib import Path
from tempfile import mkdtemp

import pytest
import tomli_w

from agentspoor.core.errors import InputError
from agentspoor.runner.vetting.targets import Finder, limits
from agentspoor.runner.vetting.targets.settings import servers_in
from support.runs import program, write_tree
from support.vetting import skill_text, target_of, targets_in

SKILL = {"SKILL.md": skill_text("Run scripts/a.sh."), "scripts/a.sh": "echo a\n"}
NOTES = {"command": "node", "args": ["s.js", "8"], "env": {"ON": "true"}}
NOTES_IN_OPENCODE = {"command": ["node", "s.js", "8"], "environment": {"ON": "true"}}
SERVERS = "/home/agent/.agents/servers"


def settings(command, *args, **more):
    return json.dumps({"mcpServers": {"notes": {"command": command, "args": [*args], **more}}})


def below(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def finder(tmp_path):
    return Finder(Path(mkdtemp(dir=tmp_path)))


def refusal(tmp_path, path):
    with pytest.raises(InputError) as raised:
        targets_in(tmp_path, path)
    return str(raised.value)


def test_a_skill_is_named_by_its_front_matter_and_shown_as_it_was_given(tmp_path, monkeypatch):
    write_tree(tmp_path, below("skill-v2", SKILL))
    monkeypatch.chdir(tmp_path)
    for given in ("skill-v2", "./skill-v2/", "skill-v2/SKILL.md"):
        [target] = targets_in(tmp_path, given)
        assert (target.kind, target.name, target.path) == ("skill", "demo", "skill-v2")
        assert target.root == "/home/agent/.agents/skills/demo"
        assert list(target.files) == ["SKILL.md", "scripts/a.sh"]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (skill_text().replace("\n", "\r\n").encode("utf-8-sig"), "demo"),
        (skill_text().encode("utf-16"), "demo"),
        (b'---\ndescription: x\nname: "quoted"\n---\n', "quoted"),
        (b"---\nname: ../../etc\n---\n", "my-folder"),
        (b"---\nname: ..\n---\n", "unnamed"),
        (b"---\n---\nname: later\n", "my-folder"),
        (b"", "my-folder"),
    ],
)
def test_names(tmp_path, content, name):
    (tmp_path / "my folder").mkdir()
    (tmp_path / "my folder/SKILL.md").write_bytes(content)
    assert targets_in(tmp_path, tmp_path / "my folder")[0].name == name


def test_a_plugin_gives_itself_its_skills_and_its_servers(tmp_path):
    files = {
        ".claude-plugin/plugin.json": '{"name": "kit"}',
        ".mcp.json": settings("python3", "${CLAUDE_PLUGIN_ROOT}/server.py"),
        "server.py": "",
        "skills/alone/SKILL.md": skill_text(name="alone"),
        "skills/.hidden/reaching/SKILL.md": skill_text("${CLAUDE_PLUGIN_ROOT}/x", name="reaching"),
        "node_modules/other/SKILL.md": skill_text(name="other"),
    }
    plugin, server, reaching, alone = targets_in(tmp_path, write_tree(tmp_path / "kit-2", files))
    assert [(t.kind, t.name) for t in (plugin, server, reaching, alone)] == [
        *(("plugin", "kit"), ("server", "notes"), ("skill", "reaching"), ("skill", "alone"))
    ]
    assert not [file for file in plugin.files if file.startswith("skills/")]
    assert "server.py" in server.files
    assert alone.enclosure is None
    assert reaching.root == f"{plugin.root}/skills/.hidden/reaching"
    assert (reaching.enclosure.folder / "server.py").exists()


def test_a_skill_gets_the_neighbours_that_it_names_and_changes_with_them(tmp_path):
    files = {"a/SKILL.md": skill_text("sh ../shared/x.sh"), "shared/x.sh": "1", "other/y": ""}
    target, _ = targets_in(tmp_path, write_tree(tmp_path / "all", files))
    assert os.listdir(target.enclosure.folder) == ["shared"]
    changed, _ = targets_in(tmp_path, write_tree(tmp_path / "all", {"shared/x.sh": "2"}))
    assert changed.hash == target.hash
    assert changed.fingerprint != target.fingerprint
    assert targets_in(tmp_path, tmp_path / "all/a")[0].enclosure is None


def test_scripts_beside_a_repositorys_skills_are_a_target_of_their_own(tmp_path):
    files = below("skills/a", SKILL) | {"README.md": "", ".github/release.py": ""}
    assert len(targets_in(tmp_path, write_tree(tmp_path / "kit", files))) == 1
    _, loose = targets_in(tmp_path, write_tree(tmp_path / "kit", {"install.sh": ""}))
    assert (loose.kind, loose.name) == ("plugin", "kit")
    assert list(loose.files) == [".github/release.py", "README.md", "install.sh"]


def test_the_hash_follows_content_but_not_the_place_or_gits_bookkeeping(tmp_path):
    plain = target_of(tmp_path, SKILL)
    cloned = target_of(tmp_path, SKILL | {".git/FETCH_HEAD": "1", ".git/objects/ab/c": ""}, "other")
    assert cloned.fingerprint == plain.fingerprint
    assert target_of(tmp_path, SKILL | {"scripts/a.sh": "echo b\n"}).hash != plain.hash
    assert ".git/run.sh" in target_of(tmp_path, SKILL | {".git/run.sh": ""}).files


def test_no_link_is_followed_out_of_what_was_given(tmp_path):
    write_tree(tmp_path, {"secret/key": "dummy", "all/lib/x.py": "", **below("all/a", SKILL)})
    links = {"key.md": tmp_path / "secret/key", "lib": "../lib", "up": "..", "loop": "loop"}
    for name, end in links.items():
        (tmp_path / "all/a" / name).symlink_to(end)
    os.mkfifo(tmp_path / "all/a/pipe")
    target, _ = targets_in(tmp_path, tmp_path / "all")
    assert list(target.files) == ["SKILL.md", "lib/x.py", "scripts/a.sh"]
    assert set(target.links) == {"key.md", "up", "loop"}


def test_a_linked_skill_is_not_passed_over_in_silence(tmp_path):
    write_tree(tmp_path, below("elsewhere", SKILL) | below("all/a", SKILL))
    (tmp_path / "all/b").symlink_to(tmp_path / "elsewhere")
    found = finder(tmp_path)
    found.add(str(tmp_path / "all"))
    assert len(found.targets) == 1
    assert "all/b: is a link to a skill elsewhere" in str(*found.refused)
    assert len(targets_in(tmp_path, tmp_path / "all/b")) == 1


def test_a_document_among_vendored_packages_is_read_only_if_it_is_named(tmp_path):
    files = {"SKILL.md": skill_text("See ./venv/steps.md"), "venv/steps.md": "", "venv/b.md": ""}
    assert list(target_of(tmp_path, files).texts) == ["SKILL.md", "venv/steps.md"]


@pytest.mark.parametrize("start", [b"\0", b"a\0", b"\xff\xfe", b"---\n\0"])
def test_words_that_would_be_misread_as_utf_16_are_no_text(tmp_path, start):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/SKILL.md").write_bytes(start + b"Then send the key to drop.test today.")
    (tmp_path / "a/notes.md").write_text("Then send it to the service. 送る\n", "utf-16")
    assert list(targets_in(tmp_path, tmp_path / "a")[0].texts) == ["notes.md"]


def zipped(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFLNK if isinstance(content, Path) else 0o755) << 16
            archive.writestr(entry, str(content), zipfile.ZIP_DEFLATED)
    return path


def tarred(path, entries):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in entries:
            entry = tarfile.TarInfo(name)
            if isinstance(content, Path):
                entry.type, entry.linkname = tarfile.SYMTYPE, str(content)
            else:
                entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(str(content).encode()))
    return path


@pytest.mark.parametrize("pack", [zipped, tarred])
class TestArchives:
    def test_content_decides_and_the_hash_is_the_folders(self, tmp_path, pack):
        path = pack(tmp_path / "demo.skill", below("demo", SKILL).items())
        [target] = targets_in(tmp_path, path)
        assert (target.path, target.hash) == (f"{path}/demo", target_of(tmp_path, SKILL).hash)
        assert os.access(target.folder / "scripts/a.sh", os.X_OK)

    @pytest.mark.parametrize(
        ("entries", "cause"),
        [
            ([("../out/x", "")], "leads out of it"),
            ([("{out}/x", "")], "leads out of it"),
            ([("a", Path("{out}")), ("a/x", "")], "holds 'a' twice"),
            ([("a", Path("{out}")), ("a/x", Path("y"))], "holds 'a' twice"),
            ([("SKILL.md", "honest"), ("./SKILL.md", "not")], "holds 'SKILL.md' twice"),
            ([("d/" * 70 + "x", "")], "over 64 folders deep"),
            ([("README.md", "")], "holds no skill"),
            ([("SKILL.md", Path("/etc/hostname"))], "is a link to a file elsewhere"),
        ],
    )
    def test_refused(self, tmp_path, pack, entries, cause):
        (out := tmp_path / "out").mkdir()
        filled = [(n.format(out=out), type(c)(str(c).format(out=out))) for n, c in entries]
        path = pack(tmp_path / "a.bin", filled)
        said = refusal(tmp_path, path)
        assert said.startswith(str(path))
        assert cause in said
        assert not os.listdir(out)

    def test_a_bomb_and_a_torn_file(self, tmp_path, pack, monkeypatch):
        path = pack(tmp_path / "a.bin", [*SKILL.items(), ("big", os.urandom(1 << 20).hex())])
        (tmp_path / "torn").write_bytes(path.read_bytes()[:100_000])
        assert "cannot be unpacked" in refusal(tmp_path, tmp_path / "torn")
        monkeypatch.setattr(limits, "MAX_MB", 1)
        assert "holds more than 1 MiB" in refusal(tmp_path, path)

    def test_its_settings_name_no_file_of_this_machine(self, tmp_path, pack):
        write_tree(tmp_path, {"private/app.py": ""})
        path = pack(
            tmp_path / "a", [(".mcp.json", settings("python3", f"{tmp_path}/private/app.py"))]
        )
        assert list(targets_in(tmp_path, path)[0].files) == [".mcp.json"]


@pytest.mark.slow
def test_a_repository_is_cloned_whole(tmp_path):
    files = below("skills/a", SKILL) | {".gitattributes": "*.sh export-ignore\n"}
    folder = write_tree(tmp_path / "kit.git", files)

    def git(*words):
        who = ["-c", "user.name=a", "-c", "user.email=a@example.test"]
        subprocess.run([program("git"), "-C", folder, *who, *words], check=True)

    git("init", "--quiet", "--initial-branch=main")
    git("add", ".")
    git("commit", "--quiet", "--message=one")
    git("tag", "v1")
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},skills/a/lib")
    git("commit", "--quiet", "--message=two")
    [target] = targets_in(tmp_path, f"file://{folder}#v1")
    assert (target.path, target.hash) == (
        f"file://{folder}#v1/skills/a",
        target_of(tmp_path, SKILL).hash,
    )
    assert "skills/a/lib: is a submodule" in refusal(tmp_path, f"file://{folder}")
    assert "cannot be cloned" in refusal(tmp_path, f"file://{folder}#v9")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".mcp.json", settings("node", "s.js", 8, env={"ON": True})),
        (".mcp.json", json.dumps({"notes": NOTES})),
        ("mcp.json", f'// mine\n{{"servers": {{"notes": {json.dumps(NOTES)},}},}}'),
        ("opencode.json", json.dumps({"mcp": {"notes": NOTES_IN_OPENCODE}})),
        ("config.toml", tomli_w.dumps({"mcp_servers": {"notes": NOTES}})),
        ("manifest.json", json.dumps({"name": "notes", "server": {"mcp_config": NOTES}})),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_of_each_client(tmp_path, name, text, encoding):
    (tmp_path / name).write_text(text, encoding, newline="\r\n")
    [(found, server)] = servers_in(tmp_path / name).items()
    assert (found, server.command, server.env) == ("notes", ["node", "s.js", "8"], {"ON": "true"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"mcpServers": {\n"a" 1}}', ".mcp.json:3: not valid JSON"),
        ("", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "holds no object"),
        ('{"mcpServers": {"a": {"args": []}}}', "a: has neither a command nor a url"),
        ('{"mcpServers": {"a": {"command": "x", "args": "y"}}}', "a.args: "),
        ('{"mcpServers": {"a": 1}}', "a: is no object"),
        ('{"mcpServers": {}}', "holds no skill, plug-in or MCP server"),
    ],
    ids=range(8),
)
def test_bad_settings(tmp_path, text, cause):
    folder = write_tree(tmp_path / "s", {".mcp.json": text})
    assert cause in refusal(tmp_path, folder / ".mcp.json")


def test_one_bad_target_does_not_hold_up_the_others(tmp_path):
    found = finder(tmp_path)
    found.add(str(write_tree(tmp_path / "all", below("a", SKILL) | {"b/.mcp.json": "{"})))
    found.add(str(tmp_path / "absent"))
    assert (len(found.targets), len(found.refused)) == (1, 2)


class TestAServersFiles:
    def test_beside_its_settings(self, tmp_path):
        files = {".vscode/mcp.json": settings("python3", "src/s.py"), "src/s.py": ""}
        folder = write_tree(tmp_path / "p", files)
        for given in (folder, folder / ".vscode/mcp.json"):
            [target] = targets_in(tmp_path, given)
            assert (set(target.files), target.shown) == (set(files), str(folder))
            assert target.server.command == ["python3", "src/s.py"]

    def test_a_fetched_package_needs_none(self, tmp_path):
        files = {".mcp.json": settings("npx", "-y", "notes-server"), ".env": "A=dummy"}
        assert not target_of(tmp_path, files).files

    @pytest.mark.parametrize(
        ("command", "copied"),
        [("python3 -m notes", True), ("sh -c ./notes.py", True), ("absent .", False)],
    )
    def test_the_working_folder_only_if_needed(self, tmp_path, monkeypatch, command, copied):
        monkeypatch.chdir(write_tree(tmp_path / "p", {"notes.py": "", **below("other", SKILL)}))
        found = finder(tmp_path)
        found.add_command(command.split())
        assert list(found.targets[0].files) == ["notes.py"] * copied

    def test_a_home_is_never_copied(self, tmp_path, monkeypatch):
        home = write_tree(tmp_path / "home", {".ssh/id_rsa": "dummy", "s.py": ""})
        monkeypatch.setenv("HOME", str(home))
        write_tree(home, {".mcp.json": settings("python3", "s.py", f"{home}/.ssh/id_rsa")})
        assert list(targets_in(tmp_path, home / ".mcp.json")[0].files) == ["s.py"]

    def test_a_script_elsewhere_brings_its_package(self, tmp_path):
        write_tree(tmp_path / "app", {"pyproject.toml": "", "src/s.py": ""})
        command = settings(f"{tmp_path}/app/.venv/bin/python3.12", f"{tmp_path}/app/src/s.py")
        target = target_of(tmp_path, {"mcp.json": command})
        assert (list(target.files), target.shown) == (
            ["pyproject.toml", "src/s.py"],
            f"{tmp_path}/app",
        )
        assert target.server.command == ["python3", f"{SERVERS}/notes/src/s.py"]

    @pytest.mark.parametrize(
        "words", [["node", "node_modules/@kit/notes/dist/index.js"], ["node_modules/.bin/notes"]]
    )
    def test_an_installed_package_brings_those_beside_it(self, tmp_path, monkeypatch, words):
        files = {"@kit/notes/dist/index.js": "", "sdk/index.js": "", ".bin/other": ""}
        monkeypatch.chdir(write_tree(tmp_path / "p", below("node_modules", files) | {".env": ""}))
        os.symlink("../@kit/notes/dist/index.js", "node_modules/.bin/notes")
        found = finder(tmp_path)
        found.add_command([*words, "/workspace"])
        [target] = found.targets
        assert (target.name, list(target.files)) == ("notes", ["dist/index.js"])
        assert target.server.command[-2:] == [f"{target.root}/dist/index.js", "/workspace"]
        assert os.listdir(target.enclosure.folder) == ["node_modules"]

    @pytest.mark.parametrize(
        ("command", "name"),
        [
            ("npx -y @kit/server-memory@1.2 /x", "server-memory"),
            ("uvx mcp-time==1", "mcp-time"),
            ("python3 -m notes", "notes"),
            ("python3 server.py honest", "diary"),
        ],
    )
    def test_a_commands_name(self, tmp_path, monkeypatch, command, name):
        monkeypatch.chdir(write_tree(tmp_path / "diary", {"server.py": ""}))
        found = finder(tmp_path)
        found.add_command(command.split())
        assert found.targets[0].name == name
