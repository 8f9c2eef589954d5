"""Archives that a broken or tampered tar could send out of an environment."""

import io
import subprocess
import tarfile

import pytest

from agentspoor.runner.kinds import Kind, Limits
from agentspoor.runner.transfer.diff import write_diff
from agentspoor.runner.transfer.snapshot import Copier, Snapshot
from support import program
from support.runs import write_tree


def snapshot(path, files):
    with tarfile.open(path, "w", format=tarfile.GNU_FORMAT) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
            else:
                entry.type, entry.linkname = content
                archive.addfile(entry)
    return Snapshot(path, Limits())


def copy_all(taken, folder, limits=None):
    copier = Copier(limits or Limits())
    for path in taken.files:
        copier.copy(taken, path, folder, path)
    return copier.refused


def test_no_name_or_link_leads_out_of_the_folder(tmp_path):
    outside = write_tree(tmp_path / "outside", {"secret": "secret"})
    files = {
        "a/../../../escaped": b"x",
        "link": (tarfile.SYMTYPE, str(outside)),
        "link/secret": b"overwritten",
        "hard": (tarfile.LNKTYPE, str(outside / "secret")),
        "d/" * 2000 + "deep": b"x",
        "n" * 300: b"x",
    }
    refused = copy_all(snapshot(tmp_path / "a.tar", files), tmp_path / "run/files")
    assert len(refused) == 3
    written = {str(p.relative_to(tmp_path)) for p in tmp_path.rglob("*") if p.is_file()}
    assert written == {"a.tar", "outside/secret", "run/files/link/secret"}
    assert (outside / "secret").read_text() == "secret"


def test_files_past_the_total_are_named_and_smaller_ones_still_fit(tmp_path):
    taken = snapshot(tmp_path / "a.tar", {"a": b"x" * 700_000, "b": b"x" * 700_000, "c": b"x"})
    refused = copy_all(taken, tmp_path / "out", Limits(collect_mb=1))
    assert refused == {"/b": "past limits.collect_mb"}


@pytest.mark.parametrize(("length", "kept"), [(0, []), (100, []), (3000, ["/first"])])
def test_a_torn_archive_keeps_its_whole_files(tmp_path, length, kept):
    path = tmp_path / "a.tar"
    snapshot(path, {"first": b"x", "second": b"x" * 5000})
    path.write_bytes(path.read_bytes()[:length])
    torn = Snapshot(path, Limits())
    assert (list(torn.files), torn.whole) == (kept, False)


def test_a_huge_header_is_not_read(tmp_path):
    taken = snapshot(tmp_path / "a.tar", {"first": b"x", "n" * 2_000_000: b"x"})
    assert (list(taken.files), taken.whole) == (["/first"], False)


@pytest.mark.slow
def test_the_diff_applies_with_patch(tmp_path):
    old = {"edit.txt": "a\nb\n", "gone.txt": "x\n", "same.txt": "s\n"}
    new = {"edit.txt": "a\nc", "sub/new file.txt": "n\n", "same.txt": "s\n"}
    sides = [
        snapshot(tmp_path / name, {f"workspace/{k}": v.encode() for k, v in files.items()})
        for name, files in (("old.tar", old), ("new.tar", new | {".git/index": "i\n"}))
    ]
    assert write_diff(*sides, Kind(), tmp_path, tmp_path / "patch")
    repo = write_tree(tmp_path / "repo", old)
    subprocess.run([program("patch"), "-sp1", "-i", tmp_path / "patch"], cwd=repo, check=True)
    files = (path for path in repo.rglob("*") if path.is_file())
    assert {str(path.relative_to(repo)): path.read_text() for path in files} == new
