"""Slices from Neo4j against a brute-force reference, on random opens, closes, forks and renames."""

import itertools
import random

import pytest

from support.flows import reachable
from support.traces import Trace

FOREVER = float("inf")


class World:
    """Writes a trace, and beside it the intervals that the design defines."""

    def __init__(self, seed):
        self.draw, self.trace = random.Random(seed), Trace()
        self.now, self.intervals = 0, []
        self.names = (f"/work/f{n}" for n in itertools.count())
        self.files = [next(self.names) for _ in range(8)]
        self.every_file = list(self.files)
        self.tables = {self.trace.start(None, "sh"): {}}

    def hold(self, pid, fd, path, mode):
        ends = (path, pid) if mode == "r" else (pid, path)
        self.intervals.append([*ends, self.now, FOREVER])
        self.tables[pid][fd] = path, mode, self.intervals[-1]

    def release(self, pid, fd):
        self.tables[pid].pop(fd)[2][3] = self.now

    def open(self, pid):
        path, mode = self.draw.choice(self.files), self.draw.choice("ra")
        fd = next(fd for fd in itertools.count(3) if fd not in self.tables[pid])
        self.trace.open(pid, path, mode, fd)
        self.hold(pid, fd, path, mode)

    def close(self, pid):
        if self.tables[pid]:
            fd = self.draw.choice(list(self.tables[pid]))
            self.trace.close(pid, fd)
            self.release(pid, fd)

    def fork(self, pid):
        child = self.trace.fork(pid)
        self.tables[child] = {}
        self.intervals.append([pid, child, self.now, self.now])
        for fd, (path, mode, _) in self.tables[pid].items():
            self.hold(child, fd, path, mode)

    def exit(self, pid):
        if len(self.tables) > 1:
            self.trace.exit(pid)
            for fd in list(self.tables[pid]):
                self.release(pid, fd)
            del self.tables[pid]

    def rename(self, pid):
        old, new = self.files.pop(self.draw.randrange(len(self.files))), next(self.names)
        self.files.append(new)
        self.every_file.append(new)
        self.trace.call(pid, f'rename("{old}", "{new}") = 0')
        self.intervals += [[old, new, self.now, self.now], [pid, new, self.now, self.now]]
        for holder, table in self.tables.items():
            for fd, (path, mode, _) in list(table.items()):
                if path == old:
                    self.release(holder, fd)
                    self.hold(holder, fd, new, mode)

    def play(self, steps):
        moves = [self.open] * 4 + [self.close] * 7 + [self.fork, self.fork, self.exit, self.rename]
        for self.now in range(steps):
            self.draw.choice(moves)(self.draw.choice(list(self.tables)))
        return self


@pytest.mark.parametrize("seed", range(12))
def test_slices_equal_the_reference(seed, store, load):
    world = World(seed).play(70)
    run = load(world.trace)
    files = {end for interval in world.intervals for end in interval[:2]} & set(world.every_file)
    downstream = {file: reachable(world.intervals, file) & files for file in files}
    assert any(1 < len(found) < len(files) for found in downstream.values())
    for file in files:
        forward, backward = (store.slice(run, file, forward=way).nodes for way in (True, False))
        assert {node.name for node in forward} & files == downstream[file]
        assert {node.name for node in backward} & files == {
            f for f in files if file in downstream[f]
        }
