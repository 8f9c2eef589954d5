"""How fast is spoor? Prints every speed target as a ratio measured within this one run.

    python bench/speed.py [--only ingest,writes,...] [--events 100000]

It works in a temporary store, and needs a quiet Debian machine with about 10 GB of disk.
"""

import argparse
import compileall
import os
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from statistics import median, quantiles

import httpx

import across_runs
import inputs
import starts
from agentspoor.graph import hidden
from agentspoor.graph.hidden_write import write_hidden
from agentspoor.graph.loader import write_run
from agentspoor.graph.server.instance import Instance
from agentspoor.graph.server.java import find_java
from agentspoor.ingest.recording import find_recordings
from agentspoor.provenance.builder import build
from bare_driver import BareWrite
from harness import Figure, report, scratch_store, timed
from peers import Peers, wall

SPOOR = [sys.executable, "-P", "-m", "agentspoor.cli"]
DROP_UNFINISHED = "MATCH (run:Run) WHERE run.verdict IS NULL DETACH DELETE run"
TRIVIAL = '{ run(id: "%s") { task } }'
DIAGNOSE = """{ run(id: "%s") { diagnosis {
  verdict summary terminals { name } origins { name path { name evidence { text } } } } } }"""


class Bench:
    def __init__(self, store, folder, events):
        self.store, self.folder, self.events = store, folder, events
        self.small_loads, self.first_seconds, self.megabytes = [], None, None

    @cached_property
    def log(self):
        return inputs.audit_log(self.folder / "small.log", self.events)

    @cached_property
    def peers(self):
        return Peers(self.folder / "peers")

    def load(self, log, run):
        """Seconds and peak megabytes of the real command."""
        command = [*SPOOR, "ingest", log, "--run", run, "--workspace", "/home/agent"]
        log.touch()  # or spoor would know the file, and not copy it again
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"{command} failed")
        self.first_seconds = self.first_seconds or time.perf_counter() - began
        return time.perf_counter() - began, usage.ru_maxrss / 1024

    def load_small(self, times):
        for _ in range(times):
            self.small_loads.append(self.load(self.log, f"small-{len(self.small_loads)}")[0])

    @cached_property
    def small_rounds(self):
        """Ours and the peers' seconds, in turn. Java compiles the server during earlier loads."""
        self.load_small(8 - len(self.small_loads))
        return [self.round(self.log, f"timed-{n}") for n in range(5)]

    @property
    def small_seconds(self):
        return median(ours for ours, *_ in self.small_rounds)

    def round(self, log, run):
        seconds, self.megabytes = self.load(log, run)
        return seconds, self.peers.laurel(log), self.peers.ausearch(log)

    def beside_peers(self, events, rounds):
        ours, laurel, ausearch = map(median, zip(*rounds, strict=True))
        for peer, theirs, target in (("laurel", laurel, "at most 1"), ("ausearch", ausearch, "")):
            figure = f"{ours / theirs:.2f} ({ours:.1f} s against {theirs:.1f} s)"
            yield Figure(f"{events:,} audit events, against {peer}", figure, target)

    def ingest(self):
        yield from self.beside_peers(self.events, self.small_rounds)
        first = self.first_seconds / self.small_seconds
        yield Figure("the server's first load of that size, against a later one", f"{first:.1f}")
        trace = inputs.strace_log(self.folder / "trace.strace", self.events)
        ratio = self.load(trace, "strace")[0] / self.small_seconds
        yield Figure(f"{self.events:,} strace lines, against as many audit events", f"{ratio:.2f}")

    def writes(self):
        [recording] = find_recordings([self.log])
        graph, database = build(recording.read().events(), recording.manifest), self.store.database

        def load(tx, run):
            hidden.take_turn(tx, database)
            write_run(tx, graph, {"id": run}, write_hidden(database, graph))

        rounds = [
            [
                timed(database.write, partial(load, run=f"loader-{n}")),
                timed(database.write, BareWrite(graph, f"position-{n}").by_position),
                timed(database.write, BareWrite(graph, f"element-{n}").by_element_id),
                timed(BareWrite(graph, f"threads-{n}").side_by_side, database),
            ]
            for n in range(3)
        ]
        # These runs were never analysed, so a later part could not list them.
        database.write(lambda tx: tx.run(DROP_UNFINISHED).consume())
        ours, *bare = map(min, zip(*rounds, strict=True))
        figure = f"{ours / min(bare):.2f} ({ours:.2f} s against {min(bare):.2f} s)"
        yield Figure("the loader's writes, against the best bare write", figure, "at most 1.2")

    def transcripts(self):
        seconds = 0
        for name, count in (("warm", 200), ("timed", 1000)):
            folder = inputs.transcripts(self.folder / name, count, name)
            seconds = wall([*SPOOR, "ingest", folder, "--each"])
        yield Figure(
            "1,000 small transcripts, runs a second", f"{1000 / seconds:.0f}", "at least 50"
        )

    def commands(self):
        commands = [sys.executable, "-c", "import neo4j"], [*SPOOR, "--help"], [*SPOOR, "runs"]
        rounds = [[wall(command) for command in commands] for _ in range(9)]
        driver, help, runs = map(median, zip(*rounds, strict=True))
        yield Figure("spoor --help, against import neo4j", f"{help / driver:.2f}", "at most 1")
        yield Figure("spoor runs, against import neo4j", f"{runs / driver:.2f}", "at most 2")

    def diagnose(self):
        self.load(self.log, "diagnosed")
        with graphql() as ask:
            slow, trivial = ask(DIAGNOSE % "diagnosed"), ask(TRIVIAL % "diagnosed")
            figure = f"{slow / trivial:.1f} ({slow * 1e3:.0f} ms against {trivial * 1e3:.1f} ms)"
            yield Figure("diagnose by GraphQL, against a trivial query, p95", figure, "at most 20")
            self.load_small(9)
            later = ask(DIAGNOSE % "diagnosed")
            yield Figure(
                "the same in a store ten times as large", f"{later / slow:.2f}", "at most 1.2"
            )

    def scale(self):
        small, events = self.small_seconds, 10 * self.events
        log = inputs.audit_log(self.folder / "large.log", events)
        large = self.round(log, "large")
        yield from self.beside_peers(events, [large])
        yield Figure("ten times the events", f"{large[0] / small:.1f} times the time", "at most 11")
        memory = f"{self.megabytes:.0f} MB"
        yield Figure(f"the larger Python process at {events:,} events", memory, "under 1,000")
        with scratch_store():
            self.load(log, "large")
            size, raw = starts.size_at_rest(), log.stat().st_size
        figure = f"{size / raw:.2f} ({size / 1e6:.0f} MB against {raw / 1e6:.0f} MB)"
        yield Figure("a store of that run alone, against the raw log", figure, "at most 0.5")

    def across(self):
        self.store.ingest([inputs.transcripts(self.folder / "one", 1, "one")], run="trivial")
        across_runs.fill(self.store.database)
        yield across_runs.nearest(self.store)
        with graphql() as ask:
            yield across_runs.all_pairs(self.store, ask(TRIVIAL % "trivial", median))

    def start(self):
        yield starts.tuned_against_plain(Instance(self.folder / "starts"), find_java())


@contextmanager
def graphql():
    """Yields a function that gives the p95, or another statistic, of a query's seconds."""
    token = secrets.token_hex(16)
    options = {"env": os.environ | {"SPOOR_TOKEN": token}, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*SPOOR, "serve", "--port", "0"], **options) as server:
        url = next(word for word in server.stdout.readline().split() if word.startswith("http"))
        client = httpx.Client(
            headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False
        )

        def post(query):
            answer = client.post(httpx.URL(url).join("/graphql"), json={"query": query}).json()
            if "errors" in answer:
                raise RuntimeError(answer["errors"])

        def ask(query, statistic=lambda times: quantiles(times, n=20)[-1]):
            return statistic([timed(post, query) for _ in range(300)][200:])

        try:
            yield ask
        finally:
            server.terminate()


PARTS = ("diagnose", "commands", "ingest", "writes", "transcripts", "scale", "start", "across")
"""`across` comes last: it leaves runs that have nothing but a star."""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default=",".join(PARTS), help="some of: %(default)s")
    parser.add_argument("--events", type=int, default=100_000)
    options = parser.parse_args()
    if unknown := set(options.only.split(",")) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    # As pip does for an installed package, and for the driver that commands are held against.
    for layer in Path(hidden.__file__).parents[1].glob("*/__init__.py"):
        compileall.compile_dir(layer.parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder, scratch_store() as store:
        bench = Bench(store, Path(folder), options.events)
        for part in options.only.split(","):
            report(getattr(bench, part)())


if __name__ == "__main__":
    main()
