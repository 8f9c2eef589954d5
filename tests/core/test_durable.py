import os

import pytest

from agentspoor.core.durable import replacing, write_whole


def test_the_content_is_on_the_disk_before_it_gets_its_name(tmp_path, monkeypatch):
    path, synced = tmp_path / "kept", []
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((os.pread(fd, 9, 0), path.exists())))
    write_whole(path, b"new")
    assert synced == [(b"new", False)]
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_failed_write_leaves_only_the_old_file(tmp_path):
    def fail():
        with replacing(tmp_path / "kept") as file:
            file.write(b"half")
            raise OSError("the disk is full")

    write_whole(tmp_path / "kept", b"old")
    with pytest.raises(OSError, match="full"):
        fail()
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"kept": b"old"}
