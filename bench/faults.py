"""Kills the loader and Neo4j at seeded moments, then sets a crowd on one store.

python bench/faults.py [--moments 100] [--server-kills 20] [--seed 1]

It ends with an AssertionError at the first broken promise. The tests run a short form of it.
"""

import argparse
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from agentspoor import cli
from agentspoor.cli.main import main as spoor_main
from agentspoor.graph import gate, hidden, hidden_write
from agentspoor.graph.server.managed import ManagedServer
from agentspoor.store.upkeep.verify import verify
from harness import Figure, report, scratch_store

DEMO = Path(cli.__file__).parent / "demo"
EARLIER, VICTIM = "fault-earlier", "fault-victim"
TOKEN = "the-token-of-the-fault-suite"
COUNTS = [
    "MATCH (r:Run {id: $run}) RETURN count(r.verdict)",
    "MATCH (:Run {id: $run})-[:CONTAINS|RAISED]->(n) RETURN count(labels(n)[0])",
    "MATCH (:Run {id: $run})-[:CONTAINS]->()-[e]->() WHERE e.grade IS NOT NULL RETURN count(e)",
    "MATCH (p:Process) WHERE p.run = $run AND p.seq >= 0 RETURN count(p)",
]
UNLABELLED = "MATCH ()-[e:READ]->() RETURN count(e)"
ABSENT = (0,) * len(COUNTS)
QUERY = """{ runs(filter: {task: "crowd"}) { nodes {
  id verdict eventCount alertCount star { hosts { key value } } alerts { nodes { rule object } }
} } }"""

# Commands are forked from a process that has imported them, so that kills land in their work.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["agentspoor.store.store", "agentspoor.store.loading"])


def _command(arguments, variables, large):
    if large:
        hidden.LARGE_EVENTS, hidden_write.PART = 0, 500
    os.environ.clear()
    os.environ.update(variables)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.argv = ["spoor", *arguments]
    spoor_main()


def start(*arguments, large=False):
    """With `large`, the command takes the way of a large run, through hidden nodes."""
    process = _processes.Process(target=_command, args=(arguments, dict(os.environ), large))
    process.start()
    return process


def status(process):
    process.join()
    return process.exitcode


def loading(run, task):
    return "ingest", str(DEMO / "plant-2"), "--run", run, "--task", task


def shape(store, run):
    """Counted by several statements, as an answer is."""
    return store.database.read(lambda tx: tuple(tx.run(q, run=run).single()[0] for q in COUNTS))


@contextmanager
def repeating(ask, threads, pause):
    """Calls `ask(n)` from each thread until the block ends. Yields the list of answers."""
    done, answered = threading.Event(), []

    def repeat(number):
        answered.append(ask(number))
        while not done.wait(random.uniform(0, 2 * pause)):
            answered.append(ask(number))

    with ThreadPoolExecutor(threads) as pool:
        asking = [pool.submit(repeat, number) for number in range(threads)]
        try:
            yield answered
        finally:
            done.set()
        for each in asking:
            each.result()


class Killer:
    def __init__(self, store, seed):
        self.store, self.random = store, random.Random(seed)
        self.commands = {
            "ingest": loading(VICTIM, "faults"),
            "rebuild": ("rebuild", VICTIM),
            "rm": ("rm", VICTIM, "--yes"),
        }
        self.seconds, self.outcomes = {}, Counter()
        self.large = False
        assert status(start(*loading(EARLIER, "faults"))) == 0
        self.whole = shape(store, EARLIER)
        assert all(self.whole)
        self.reads = set()
        for name in self.commands:
            self._finish(name)
            self.reads.add(self._hunt())

    def strike(self, target):
        """Kills the `loader` or the `server` within a command, which is then given again.

        False if the command ended before its moment.
        """
        present = shape(self.store, VICTIM) == self.whole
        name = self.random.choice(["rebuild", "rm", "rm"]) if present else "ingest"
        moment = self.random.random() * self.seconds[name]
        server, self.large = ManagedServer().state(), self.random.random() < 0.5
        with repeating(self._look, 1, 0.02) as looks:
            process, began = start(*self.commands[name], large=self.large), time.monotonic()
            process.join(moment)
            if not (hit := process.is_alive()):
                self.seconds[name] = time.monotonic() - began
            elif target == "server":
                os.kill(server.pid, signal.SIGKILL)
            else:
                process.kill()
            assert status(process) in ((0, 3) if target == "server" else (0, -signal.SIGKILL))
        self.outcomes["reads meanwhile"] += len(looks)
        assert name != "rebuild" or set(looks) == {self.whole}, "a rebuild hid the run"
        if hit:
            self.outcomes[f"kills of the {target}"] += 1
            self.outcomes["left whole" if self._look(0) == self.whole else "left absent"] += 1
            self.outcomes["left hidden nodes"] += self.store.database.read(hidden.any_hidden)
            # A hunt sweeps, so only some kills are followed by one.
            assert self.random.random() < 0.5 or self._hunt() in self.reads, "a hunt met half a run"
            self._finish(name, timed=target == "loader")
        return hit

    def _hunt(self):
        return gate.query(self.store.database, UNLABELLED).rows[0][0]

    def _look(self, _):
        seen = shape(self.store, VICTIM)
        assert seen in (self.whole, ABSENT), f"half a run: {seen} of {self.whole}"
        return seen

    def _finish(self, name, timed=True):
        began, before = time.monotonic(), shape(self.store, VICTIM)
        gone = name == "rm" and not self.store.evidence.record(VICTIM)
        assert status(start(*self.commands[name], large=self.large)) in ((0, 2) if gone else (0,))
        assert not self.store.database.read(hidden.any_hidden)
        after = shape(self.store, VICTIM)
        if timed and (after != before or name == "rebuild"):
            self.seconds[name] = time.monotonic() - began
        assert after == (ABSENT if name == "rm" else self.whole)
        assert shape(self.store, EARLIER) == self.whole
        checked = verify(self.store, quick=True)
        assert checked.passed, checked


def kills(store, moments, server_kills, seed, tell=lambda outcomes: None):
    killer = Killer(store, seed)
    targets = ["server"] * server_kills + ["loader"] * (moments - server_kills)
    killer.random.shuffle(targets)
    for target in targets:
        while not killer.strike(target):
            pass
        tell(killer.outcomes)
    checked = verify(store)
    assert checked.passed, checked
    return killer.outcomes


@contextmanager
def api_process():
    command = [sys.executable, "-P", "-m", "agentspoor.cli", "serve", "--port", "0"]
    variables = os.environ | {"SPOOR_TOKEN": TOKEN}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip().rstrip("/") + "/graphql"
        finally:
            server.kill()


def crowd(store, runs_each, clients=50):
    """Four loaders, a removal, and clients of two API processes. Returns the count of answers.

    All runs are one recording, so every answer must say the same of each run that it lists.
    """
    with ExitStack() as stack:
        urls = [stack.enter_context(api_process()) for _ in range(2)]
        headers = {"Authorization": f"Bearer {TOKEN}"}
        http = stack.enter_context(httpx.Client(headers=headers, timeout=600, trust_env=False))

        def listed(number):
            body = http.post(urls[number % 2], json={"query": QUERY}).json()
            assert "errors" not in body, body
            return {run.pop("id"): run for run in body["data"]["runs"]["nodes"]}

        def ask(number):
            runs = listed(number)
            assert "crowd-kept" in runs
            assert all(run == right for run in runs.values()), (runs, right)

        def load(number):
            # The first run is one that all four want.
            for run in ("crowd-same", *(f"crowd-{number}-{n}" for n in range(runs_each))):
                assert status(start(*loading(run, "crowd"), large=number % 2)) == 0

        for run in ("crowd-kept", "crowd-doomed"):
            assert status(start(*loading(run, "crowd"))) == 0
        right = listed(0)["crowd-kept"]
        assert right["alerts"]["nodes"]
        with repeating(ask, clients, 5) as answers, ThreadPoolExecutor(4) as loaders:
            loaded = loaders.map(load, range(4))
            assert status(start("rm", "crowd-doomed", "--yes")) == 0
            list(loaded)
        remaining = listed(1)
    assert len(remaining) == 2 + 4 * runs_each
    assert "crowd-doomed" not in remaining
    checked = verify(store, remaining)
    assert checked.passed, checked
    return len(answers)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--moments", type=int, default=100)
    parser.add_argument("--server-kills", type=int, default=20, help="how many of the moments")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs-each", type=int, default=5, help="for each loader in the crowd")
    options = parser.parse_args()
    with scratch_store() as store:
        outcomes = kills(
            store,
            options.moments,
            min(options.server_kills, options.moments),
            options.seed,
            lambda so_far: print(dict(so_far), file=sys.stderr),
        )
        report(Figure(what, str(count)) for what, count in sorted(outcomes.items()))
        report([Figure("right answers in the crowd", str(crowd(store, options.runs_each)))])


if __name__ == "__main__":
    main()
