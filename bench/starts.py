"""The managed server's start, and the size of its store."""

import subprocess
import sys
import time
from statistics import median
from unittest import mock

import neo4j

from agentspoor.core.home import home
from agentspoor.graph.server import aot, launch
from agentspoor.graph.server.instance import USERNAME
from agentspoor.graph.server.managed import ManagedServer
from harness import Figure


def size_at_rest():
    """Bytes in SPOOR_HOME after a clean stop, which checkpoints."""
    ManagedServer().stop()
    return sum(path.stat().st_blocks * 512 for path in home().rglob("*") if path.is_file())


def _first_answer(instance, java, options):
    began = time.perf_counter()
    server = launch.Launch(instance, java, options)
    try:
        if not server.wait_until_ready(lambda: False):
            raise RuntimeError(instance.read_log())
        with neo4j.GraphDatabase.driver(
            server.state.uri, auth=(USERNAME, instance.password())
        ) as driver:
            driver.execute_query("RETURN 1")
        return time.perf_counter() - began
    finally:
        server.stop()


def tuned_against_plain(instance, java):
    """From launch to a first answer. Untuned means none of our -XX options."""
    cache = aot.cache_file(instance.version, java)
    if not cache.exists():
        subprocess.run([sys.executable, "-P", "-m", aot.__name__, instance.version], check=True)
    instance.create()
    instance.ensure_password()
    plain = [option for option in launch.JAVA_OPTIONS if not option.startswith("-XX")]
    rounds = []
    for _ in range(4):
        with mock.patch.object(launch, "JAVA_OPTIONS", plain):
            untuned = _first_answer(instance, java, [])
        rounds.append((untuned, _first_answer(instance, java, [f"-XX:AOTCache={cache}"])))
    untuned, tuned = map(median, zip(*rounds[1:], strict=True))
    figure = f"{tuned / untuned:.2f} ({tuned:.1f} s against {untuned:.1f} s)"
    return Figure("a later start, against an untuned one", figure, "at most 0.65")
