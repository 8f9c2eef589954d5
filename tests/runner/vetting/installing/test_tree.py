import io
import os
import tarfile

import pytest

from agentspoor.runner.vetting.installing import tree


def archive_of(path, *entries):
    with tarfile.open(path, "w") as archive:
        for name, kind, value in entries:
            entry = tarfile.TarInfo(name)
            entry.type = kind
            if kind == tarfile.REGTYPE:
                entry.mode, entry.size = value, 2
            else:
                entry.linkname = value
            archive.addfile(entry, io.BytesIO(b"xx"))
    return path


def test_keeps_modes_and_inner_links_only(tmp_path):
    (tmp_path / "outside").mkdir()
    links = {"bin/run": "../lib/a", "up": "..", "root": "/", "lib/top": "..", "lib/top/out": "../x"}
    archive = archive_of(
        tmp_path / "a.tar",
        ("./bin", tarfile.DIRTYPE, ""),
        ("./lib/a", tarfile.REGTYPE, 0o6755),
        *((name, tarfile.SYMTYPE, end) for name, end in links.items()),
        ("by-way-of", tarfile.SYMTYPE, "lib/top/../outside"),
        ("first", tarfile.SYMTYPE, "../outside"),
        ("first/file", tarfile.REGTYPE, 0o644),
        ("hard", tarfile.LNKTYPE, "../a.tar"),
        ("pipe", tarfile.FIFOTYPE, ""),
    )
    tree.unpack(archive, top := tmp_path / "tree")
    paths = [os.path.join(at, n) for at, folders, files in os.walk(top) for n in folders + files]
    assert all(os.path.realpath(path).startswith(str(top)) for path in paths)
    assert sorted(os.listdir(top)) == ["bin", "by-way-of", "first", "lib"]
    assert (top / "bin/run").stat().st_mode & 0o7777 == 0o755
    assert not os.listdir(tmp_path / "outside")


@pytest.mark.parametrize(("name", "room"), [("../escaped", 9), ("large", 1)])
def test_refuses_a_tree_that_leaves_its_folder_or_is_too_large(tmp_path, monkeypatch, name, room):
    monkeypatch.setattr(tree, "MAX_BYTES", room)
    with pytest.raises(tree.BadTree):
        tree.unpack(archive_of(tmp_path / "a.tar", (name, tarfile.REGTYPE, 0o644)), tmp_path / "t")
    assert [path.name for path in tmp_path.rglob("*")] == ["t"]
