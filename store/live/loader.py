"""Loads a spool into the store, once for each line of standard input.

This is a process of its own, so that building a large graph cannot hold up a receiver or an alert.
"""

import os
import queue
import sys
import threading
from pathlib import Path

from pydantic import BaseModel

from ...core.errors import EnvironmentFault, SpoorError
from ...ingest.folders import survey
from ...ingest.manifest_file import read_manifest
from ...ingest.recording import find_recordings
from ...ingest.source import Source
from ...queries.answers import Loaded
from ..store import Store
from ..watch_places import WatchPlaces
from .feed import LiveAlert
from .telling import of_load


class Outcome(BaseModel):
    loaded: Loaded | None = None
    """None, without an error, if the spool holds no log yet."""
    alerts: list[LiveAlert] = []
    error: str | None = None
    exit_status: int = EnvironmentFault.exit_status


def _load(store: Store, run: str) -> Outcome:
    places = WatchPlaces(store.evidence, run)
    if not _has_logs(places.spool):
        return Outcome()
    [recording] = find_recordings([places.spool], run=run)
    recording.manifest, _ = read_manifest(Source(places.manifest, places.manifest.name))
    [loaded] = store.load([recording]).runs
    alerts = store.alerts(run).alerts if loaded.alerts else []
    return Outcome(loaded=loaded, alerts=[of_load(run, alert) for alert in alerts])


def _has_logs(spool: Path) -> bool:
    return any(folder.logs for folder in survey(spool).walk())


def _listen(requests: "queue.Queue[str]") -> None:
    for line in sys.stdin:
        requests.put(line)
    # The watch has gone, and its successor must not be overtaken by a load of ours.
    os._exit(0)


def main(run: str) -> None:
    requests: queue.Queue[str] = queue.Queue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    store: Store | None = None
    while requests.get():
        try:
            if store is None:
                store = Store.open()
            outcome = _load(store, run)
        except SpoorError as error:
            outcome = Outcome(error=str(error), exit_status=error.exit_status)
        except OSError as error:
            outcome = Outcome(error=str(error))
        print(outcome.model_dump_json(by_alias=True), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
