"""What the benchmarks share: a store of their own, and a table of figures."""

import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from agentspoor.graph.server.managed import ManagedServer
from agentspoor.store.store import Store


class Figure(NamedTuple):
    what: str
    measured: str
    target: str = ""


def share(what, hits, target=""):
    hits = list(hits)
    return Figure(what, f"{sum(hits)} of {len(hits)} ({sum(hits) / len(hits):.1%})", target)


@contextmanager
def scratch_store(home=None):
    """A store in `home`, or in a temporary folder that goes away with its server."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ))
        os.environ["SPOOR_HOME"] = str(home or stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ.pop("NEO4J_URI", None)
        if home is None:
            stack.callback(ManagedServer().stop)
        yield stack.enter_context(Store.open())


@contextmanager
def in_background(record, named, jobs):
    """Calls `record(each, folder)` in order. Gives each one's future by its name."""
    with (
        tempfile.TemporaryDirectory(prefix="spoor-bench-") as folder,
        ThreadPoolExecutor(jobs) as pool,
    ):
        try:
            yield {each.name: pool.submit(record, each, Path(folder)) for each in named}
        finally:
            pool.shutdown(cancel_futures=True)


def report(figures):
    for figure in figures:
        target = f"  (target: {figure.target})" if figure.target else ""
        print(f"{figure.what:<62}{figure.measured}{target}", flush=True)


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began
