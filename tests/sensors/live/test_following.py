"""However a log grows, rotates or is missed for a while, its copy holds each line once."""

import gzip
import json
import os
import random
import shutil

import pytest

from agentspoor.core.errors import InputError
from agentspoor.sensors.live import files as files_module
from agentspoor.sensors.live.files import Files, Trails, check_paths
from agentspoor.sensors.live.spool import Spool, SpoolFull
from support.live import append


@pytest.fixture(autouse=True)
def scan_at_every_poll(monkeypatch):
    monkeypatch.setattr(files_module, "SCAN_SECONDS", 0)


class Rig:
    """`start` knows only what an earlier one left on the disk."""

    def __init__(self, folder, whole_folder=False):
        self.logs, self.folder = folder / "logs", folder / "spool"
        self.logs.mkdir()
        self.folder.mkdir()
        self.log = self.logs / "trace.log"
        self.paths = [self.logs if whole_folder else self.log]
        self.written, self.told = b"", []
        self._offset = 0
        self._saved, self._clock = "{}", 10**18

    def start(self, max_bytes=2**30):
        self.spool, trails = Spool(self.folder, max_bytes), Trails.model_validate_json(self._saved)

        def save():
            self._saved = trails.model_dump_json()

        self.files = Files(self.paths, self.spool, trails, save, self.told.append)
        self.files.poll()

    def write(self, lines=3, path=None):
        first = self.written.count(b"\n")
        data = "".join(f"7 close({n}) = 0\n" for n in range(first, first + lines)).encode()
        if self._offset:
            os.truncate(self.log, self._offset)
        self._offset = 0
        append(path or self.log, data)
        self.written += data
        self._date(path or self.log)

    def _date(self, path):
        self._clock += 10**9
        os.utime(path, ns=(self._clock, self._clock))

    def rotate(self, how):
        for old in sorted(self.logs.glob("trace.log.*"), key=lambda p: -int(p.name.split(".")[2])):
            _, _, number, *suffix = old.name.split(".")
            old.rename(self.logs / ".".join(["trace.log", str(int(number) + 1), *suffix]))
        former = self.logs / ("trace.log.1.gz" if how == "compress" else "trace.log.1")
        self._offset = (self.log.stat().st_size or self._offset) if how == "hole" else 0
        if how in ("copytruncate", "hole"):
            shutil.copy(self.log, former)
        elif how == "compress":
            former.write_bytes(gzip.compress(self.log.read_bytes()))
            self.log.unlink()
        else:
            self.log.rename(former)
        self._date(former)
        self.log.write_bytes(b"")

    def copy(self, name="trace.log"):
        self.files.poll()
        return (self.folder / name).read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("whole_folder", [False, True])
@pytest.mark.parametrize("seed", range(25))
def test_any_order_of_writes_rotations_and_restarts(tmp_path, seed, whole_folder):
    chance, rig = random.Random(seed), Rig(tmp_path, whole_folder)
    rig.write()
    rig.start()
    for _ in range(30):
        match chance.choice(["write", "write", "poll", "restart", "rotate"]):
            case "write":
                rig.write(chance.choice([1, 3, 600]))
            case "poll":
                assert rig.copy() == rig.written
            case "restart":
                rig.start()
            case _:
                rig.rotate(chance.choice(["rename", "copytruncate", "hole", "compress"]))
    assert rig.copy() == rig.written
    assert list(rig.spool.sizes()) == ["trace.log"]
    assert not rig.spool.take_losses()


def test_a_writer_that_goes_on_in_the_renamed_file(tmp_path):
    rig = Rig(tmp_path)
    rig.write()
    rig.start()
    rig.rotate("rename")
    rig.files.poll()
    rig.write(path=rig.logs / "trace.log.1")
    assert rig.copy() == rig.written
    rig.write(path=rig.logs / "trace.log.1")
    rig.write()
    assert rig.copy() == rig.written


def test_a_file_that_is_moved_out_of_the_folder_is_read_to_its_end(tmp_path):
    rig = Rig(tmp_path)
    rig.write()
    rig.start()
    rig.write()
    rig.log.rename(tmp_path / "archived")
    rig.write()
    assert rig.copy() == rig.written
    assert not rig.spool.take_losses()


@pytest.mark.parametrize("hole", [0, 20, 5 << 20])
def test_a_line_that_copytruncate_cut_in_two_is_joined(tmp_path, hole):
    rig = Rig(tmp_path)
    append(rig.log, "7 close(1) = 0\n7 clo")
    rig.start()
    rig.rotate("copytruncate")
    os.truncate(rig.log, hole)
    rig.files.poll()
    append(rig.log, "se(2) = 0\n")
    assert rig.copy() == b"7 close(1) = 0\n7 close(2) = 0\n"


def test_a_copy_that_has_the_logs_hole_is_continued(tmp_path):
    rig = Rig(tmp_path)
    append(rig.log, bytes(9000))
    rig.write()
    shutil.copy(rig.log, rig.folder)
    rig.start()
    rig.write()
    assert rig.copy() == bytes(9000) + rig.written
    assert list(rig.spool.sizes()) == ["trace.log"]
    assert not rig.spool.take_losses()


def test_truncation_without_a_copy_is_counted_as_a_gap(tmp_path):
    rig = Rig(tmp_path)
    rig.write()
    rig.start()
    rig.log.write_bytes(b"")
    rig.write(9)
    assert rig.copy() == rig.written
    lost = "trace.log was replaced, and its last lines may be missing"
    assert rig.spool.take_losses() == {lost: 1}


@pytest.mark.parametrize("whole_folder", [False, True])
def test_earlier_rotations_belong_to_a_folder_but_not_to_a_named_log(tmp_path, whole_folder):
    rig = Rig(tmp_path, whole_folder)
    rig.write()
    rig.rotate("compress")
    earlier = len(rig.written)
    rig.write()
    rig.start()
    assert rig.copy() == rig.written[0 if whole_folder else earlier :]


def test_a_log_may_appear_later(tmp_path):
    rig = Rig(tmp_path)
    rig.start()
    rig.write()
    assert rig.copy() == rig.written


def test_a_full_spool_leaves_the_log_for_later(tmp_path):
    rig = Rig(tmp_path)
    rig.write()
    rig.start(max_bytes=len(rig.written))
    rig.write()
    rig.rotate("rename")
    rig.write()
    rig.files.finish()
    assert rig.spool.take_losses() == {"The end of trace.log was not read: the spool is full": 1}
    rig.start()
    assert rig.copy() == rig.written


def test_a_folder_gives_its_logs_and_manifest_and_nothing_else(tmp_path):
    rig = Rig(tmp_path, whole_folder=True)
    rig.start()
    (rig.logs / "run.json").write_text('{"task": "t", "attachments": ["made.strace"]}')
    (rig.logs / "notes.txt").write_text("no log\n")
    (rig.logs / "threads").mkdir()
    for name in ("threads/t.7", "threads/t.8", "made.strace", ".hidden"):
        rig.write(path=rig.logs / name)
    rig.files.finish()
    assert sorted(rig.spool.sizes()) == ["threads/t.7", "threads/t.8"]
    assert rig.files.manifest.task == "t"
    assert (rig.folder / "made.strace").exists()
    assert rig.told == [f"skipped {rig.logs}/notes.txt: not a known format"]


def test_a_folder_that_holds_the_spool_does_not_feed_on_it(tmp_path):
    rig = Rig(tmp_path)
    rig.paths = [tmp_path]
    rig.write()
    rig.start()
    rig.files.finish()
    assert list(rig.spool.sizes()) == ["logs/trace.log"]


def test_a_transcript_that_is_written_anew_replaces_its_copy(tmp_path):
    rig = Rig(tmp_path)
    messages = [{"role": "user", "content": "hello"}]
    rig.log.write_text(json.dumps(messages))
    rig.start()
    rig.log.write_text(json.dumps([*messages, {"role": "assistant", "content": "yes?"}]))
    assert rig.copy() == rig.log.read_bytes()


def test_rotated_captures_stay_apart(tmp_path):
    rig, header = Rig(tmp_path), b"\xd4\xc3\xb2\xa1\2\0\4\0"
    append(rig.log, header + b"first")
    rig.start()
    rig.rotate("rename")
    append(rig.log, header + b"second")
    assert (rig.copy(), rig.copy("trace.log.1")) == (header + b"first", header + b"second")


def test_the_spool_forgets_a_request_that_a_crash_tore(tmp_path):
    Spool(tmp_path, 2**20).add_traces(b"whole\n" + b"torn" * 50_000)
    spool = Spool(tmp_path, 12)
    spool.add_traces(b"next\n")
    with pytest.raises(SpoolFull):
        spool.add_traces(b"more\n")
    assert (tmp_path / "received/otlp.jsonl").read_bytes() == b"whole\nnext\n"


def test_paths_that_cannot_be_followed(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "run.json").write_text("{")
    for name, cause in {"pipe": "not a regular", "no/log": "neither it", "": "not JSON"}.items():
        with pytest.raises(InputError, match=cause):
            check_paths([tmp_path / name])
