"""A second process gives the events and accounts that one process gives."""

import gzip
import subprocess
import sys

import pytest

from agentspoor.ingest.event_batches import pack, unpack
from agentspoor.ingest.recording import find_recordings
from agentspoor.store.upkeep.verify import verify
from support.stores import DEMO

# The suite's own process has threads, so it does not fork.
INGEST = """
import os, sys
from agentspoor.cli.main import main

from agentspoor.ingest import read_ahead

read_ahead.LEAST_BYTES, read_ahead.BATCH_EVENTS = 0, 100
unpack, pack, batches = read_ahead.unpack, read_ahead.pack, []

def unpacking(batch):
    print("batch", file=sys.stderr)
    if sys.argv[2].endswith("grows"):
        with open(f"{sys.argv[2]}/audit.log", "ab") as log:
            log.write(b"a line that the kept copy lacks\\n")
    return unpack(batch)

def packing(events):
    batches.append(1)
    if sys.argv[2].endswith("dies") and len(batches) == 5:
        __import__("time").sleep(0.2)
        os._exit(9)
    return pack(events)

read_ahead.unpack, read_ahead.pack = unpacking, packing
main()
"""


@pytest.mark.parametrize("run", ["exfil", "web-inject"])
def test_events_pass_through_columns_unchanged(run):
    [recording] = find_recordings([DEMO / run])
    events = list(recording.read().events())
    for event, passed in zip(events, unpack(pack(events)), strict=True):
        assert event == passed


@pytest.mark.slow
@pytest.mark.parametrize("fate", ["works", "dies", "grows"])
def test_the_graph_is_that_of_the_kept_copies_whatever_befalls_the_reading(store, tmp_path, fate):
    folder, run = tmp_path / fate, f"ahead-{fate}"
    folder.mkdir()
    log = gzip.decompress((DEMO / "exfil" / "audit.log.gz").read_bytes())
    (folder / "audit.log").write_bytes(log[: log.index(b"\n", 800_000)] + b"\nbad line\n")
    command = [sys.executable, "-P", "-c", INGEST, "ingest", folder, "--run", run]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    try:
        assert 0 < done.stderr.count("batch") <= (4 if fate == "dies" else 100)
        checked = verify(store, [run])
        assert (checked.passed, len(checked.runs[0].warnings)) == (True, 0)
        assert store.rebuild([run]).runs[0].skipped == 1
    finally:
        store.remove(run)
