"""Neo4j's jars: fetched by Maven coordinates, and checked against the lock before every start."""

import hashlib
import shutil
import sys
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import EnvironmentFault
from ...core.home import cache
from .locks import lock

LOCKS = Path(__file__).parent / "versions"
THREADS = 8
ATTEMPTS = 3


@dataclass(frozen=True)
class Jar:
    coordinates: str  # group:artifact:version, then :classifier if it has one
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return self.coordinates.replace(":", "-") + ".jar"

    def matches(self, path: Path) -> bool:
        return path.is_file() and digest(path) == self.sha256


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def locked(version: str) -> list[Jar]:
    rows = (line.split() for line in (LOCKS / f"{version}.lock").read_text().splitlines())
    return [Jar(coordinates, int(size), sha256) for coordinates, size, sha256 in rows]


def library(version: str) -> Path:
    return cache() / "neo4j" / version / "lib"


def fetch(version: str) -> None:
    """Makes the library whole: downloads whatever is missing or damaged."""
    folder = library(version)
    folder.mkdir(parents=True, exist_ok=True)
    with lock(folder.parent / "fetch.lock"):
        missing = [jar for jar in locked(version) if not jar.matches(folder / jar.name)]
        if missing:
            _show_progress(version, missing, _download_all(missing, folder))


def _download_all(jars: list[Jar], folder: Path) -> Generator[Jar]:
    scratch = folder.parent / "partial"
    pool = ThreadPoolExecutor(THREADS)
    try:
        for done in as_completed([pool.submit(_download, jar, scratch, folder) for jar in jars]):
            yield done.result()
    finally:
        pool.shutdown(cancel_futures=True)
        shutil.rmtree(scratch, ignore_errors=True)


def _download(jar: Jar, scratch: Path, folder: Path) -> Jar:
    cause = ""
    for _ in range(ATTEMPTS):
        try:
            path = _resolve(jar, scratch)
        except (OSError, RuntimeError) as error:
            cause = str(error)
            continue
        if jar.matches(path):
            path.replace(folder / jar.name)
            return jar
        cause = "its sha256 is not the one in the lock"
    raise EnvironmentFault(
        f"could not fetch Neo4j's {jar.coordinates}: {cause}\n"
        "Try again: finished files are kept. Or set NEO4J_URI to use a server of your own."
    )


def _resolve(jar: Jar, scratch: Path) -> Path:
    from jgo.maven import MavenContext

    group, name, version, *classifier = jar.coordinates.split(":")
    maven = MavenContext(repo_cache=scratch, local_repos=[], timeout=20)
    artifact = maven.project(group, name).at_version(version).artifact("".join(classifier))
    if artifact.cached_path:
        # jgo would take the remains of an interrupted download for the whole file.
        artifact.cached_path.unlink(missing_ok=True)
    return artifact.resolve()


def _show_progress(version: str, jars: list[Jar], arrivals: Iterable[Jar]) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    total = sum(jar.size for jar in jars)
    console = Console(stderr=True)
    print(f"Fetching Neo4j Community {version} (GPL-3.0, {total / 1e6:.0f} MB)", file=sys.stderr)
    columns = BarColumn(), DownloadColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=total)
        for jar in arrivals:
            bar.advance(task, jar.size)
