"""Times the safety rules against the whole load, on a made-up run.

    python bench/rules.py [--acts 100000]

Each process is a compiler that reads 46 shared headers and a source, and writes an object.
It loads into the store of SPOOR_HOME, and removes its run again.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from agentspoor.graph.recall import whole_run
from agentspoor.overlays.safety.engine import raise_alerts
from agentspoor.store.store import Store

ACTS_EACH = 50


def calls(processes: int) -> Iterator[tuple[int, str]]:
    yield 1, 'execve("/usr/bin/make", ["make"], 0x1 /* 0 vars */) = 0'
    for pid in range(2, processes + 2):
        yield 1, f"clone(child_stack=NULL, flags=SIGCHLD) = {pid}"
        yield pid, f'execve("/usr/bin/cc", ["cc", "{pid}.c"], 0x1 /* 0 vars */) = 0'
        headers = (f"/usr/include/{(pid * 7 + n) % 5000}.h" for n in range(ACTS_EACH - 4))
        for path in (*headers, "/etc/ld.so.cache", f"/work/{pid}.c"):
            yield pid, f'openat(AT_FDCWD, "{path}", O_RDONLY) = 3'
            yield pid, "close(3) = 0"
        yield pid, f'openat(AT_FDCWD, "/work/{pid}.o", O_WRONLY|O_CREAT|O_TRUNC, 0666) = 3'
        yield pid, "+++ exited with 0 +++"


def time_rules(store: Store, id: str) -> tuple[int, float]:
    settings = store.settings
    run = store.ask(id, lambda scope, _: whole_run(scope.tx, scope.properties, settings.filter))
    acts, rules = len(run.acts), settings.rules  # The other overlays need both too.
    started = time.perf_counter()
    raise_alerts(run, rules)
    return acts, time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--acts", type=int, default=100_000)
    made = enumerate(calls(parser.parse_args().acts // ACTS_EACH))
    with tempfile.TemporaryDirectory(prefix="bench-rules-") as name, Store.open() as store:
        lines = (f"{pid} {1_800_000_000 + n / 10_000:.6f} {call}\n" for n, (pid, call) in made)
        Path(name, "trace.strace").write_text("".join(lines))
        Path(name, "run.json").write_text(json.dumps({"workspace": ["/work"]}))
        started = time.perf_counter()
        run = store.ingest([name]).runs[0].run
        load = time.perf_counter() - started
        try:
            acts, rules = time_rules(store, run)
        finally:
            store.remove(run)
    print(f"{acts:,} acts: load {load:.1f} s, rules {rules:.2f} s ({rules / load:.1%} of the load)")


if __name__ == "__main__":
    main()
