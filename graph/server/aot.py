"""Java's ahead-of-time cache, which shortens every later start.

A throwaway server is run once, at the lowest priority, to record it. The file gets its name only
when it is whole, so an interrupted attempt costs nothing but time.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import LiteralString, cast

from ...core.durable import put_in_place
from . import jars
from .instance import USERNAME, VERSION, Instance
from .java import Java, find_java
from .launch import JAVA_OPTIONS, Launch, end_strays
from .locks import try_lock

FIRST_JAVA = 25
EXERCISES: list[LiteralString] = [
    "CREATE CONSTRAINT FOR (n:N) REQUIRE n.id IS UNIQUE",
    "UNWIND range(1, 9) AS id MERGE (n:N {id: id}) WITH collect(n) AS nodes "
    "UNWIND range(1, 8) AS i WITH nodes[i - 1] AS a, nodes[i] AS b CREATE (a)-[:R {w: 1}]->(b)",
    "MATCH (:N {id: 1})-[:R*]->(n) WITH DISTINCT n OPTIONAL MATCH (n)-[r]->() "
    "RETURN n, sum(r.w) AS w, EXISTS { (n)<--() } ORDER BY w LIMIT 5",
    "MATCH (n:N) DETACH DELETE n",
]


def cache_file(version: str, java: Java) -> Path:
    """A cache fits one build of Java, one set of options, and the very files it was made from."""
    library = jars.library(version)
    times = [(library / jar.name).stat().st_mtime_ns for jar in jars.locked(version)]
    build, inputs = _short_hash(java.build), _short_hash((JAVA_OPTIONS, times))
    return library.parent / f"{build}-{inputs}.aot"


@contextmanager
def training(version: str, java: Java) -> Generator[None]:
    """Works on the cache, if it is missing, for as long as the block lasts."""
    if version != VERSION or java.major < FIRST_JAVA or _settled(cache_file(version, java)):
        yield
        return
    command = [sys.executable, "-P", "-m", f"{__package__}.aot", version]
    with subprocess.Popen(command, process_group=0) as trainer:
        try:
            yield
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(trainer.pid, signal.SIGKILL)


def _settled(target: Path) -> bool:
    return target.exists() or target.with_suffix(".failed").exists()


def _short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def _train(version: str) -> None:
    java = find_java()
    target = cache_file(version, java)
    only_trainer = try_lock(target.parent / "training.lock")
    if not only_trainer or _settled(target):
        return
    scratch = Instance(target.parent / "training", version)
    end_strays(scratch)
    shutil.rmtree(scratch.folder, ignore_errors=True)
    try:
        _record(scratch, java, target)
    finally:
        shutil.rmtree(scratch.folder, ignore_errors=True)
        only_trainer.close()


def _record(scratch: Instance, java: Java, target: Path) -> None:
    scratch.create()
    scratch.ensure_password()
    draft = scratch.folder / "draft.aot"
    server = Launch(scratch, java, [f"-XX:AOTCacheOutput={draft}"])
    try:
        if server.wait_until_ready(lambda: False):
            _exercise(server)
            server.process.terminate()  # Java writes the cache as it exits
        killed = server.process.wait() < 0
    finally:
        server.kill()
    if killed:
        return
    if "AOTCache creation is complete" in scratch.read_log():
        for outdated in target.parent.glob(f"{_short_hash(java.build)}-*"):
            outdated.unlink()
        put_in_place(draft, target)
    else:
        target.with_suffix(".failed").touch()  # so that not every start tries again


def _exercise(server: Launch) -> None:
    """Most of a first query's time is the loading of classes, which the cache then holds."""
    from neo4j import GraphDatabase

    from ..procedures import catalogue
    from ..schema import index_statements

    auth = USERNAME, server.instance.password()
    with GraphDatabase.driver(server.state.uri, auth=auth, telemetry_disabled=True) as driver:  # pyright: ignore[reportUnknownMemberType]
        for query in EXERCISES:
            driver.execute_query(query)
        # Planning is most of a new server's first answers.
        plans = [f"EXPLAIN {each.text}" for each in (*catalogue(), *catalogue("store"))]
        for query in (*index_statements(), *plans):
            driver.execute_query(cast(LiteralString, query))


if __name__ == "__main__":
    os.nice(19)
    _train(sys.argv[1])
