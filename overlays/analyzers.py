"""Where the analyzers that others wrote are found. Only a store can run them."""

from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from ..core.home import home

FOLDER = "analyzers"
GROUP = "agentspoor.analyzers"


def installed() -> list[EntryPoint]:
    return sorted(entry_points(group=GROUP), key=lambda entry: entry.name)


def files() -> list[Path]:
    return sorted((home() / FOLDER).glob("[!.]*.cypher"))
