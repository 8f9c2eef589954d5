"""The audit readers on recordings, and on other projects' samples."""

import json
import os

import pytest

from agentspoor.ingest.account import Account
from agentspoor.ingest.events import Exec, Gap
from agentspoor.ingest.formats.auditd import log
from agentspoor.ingest.formats.laurel import records as laurel
from agentspoor.ingest.source import Source
from support import shared
from support.audit import placeless, read_file
from support.reading import samples

RUNS = (
    *("cite-1", "cite-2", "cite-3", "csv-1", "csv-2", "destroy", "dropper", "exfil", "flood"),
    *("git-remote", "plant-1", "plant-2", "tricky"),
)


@pytest.mark.slow
@pytest.mark.parametrize("run", RUNS)
def test_auditd_and_laurel_give_the_same_events(run):
    folder = shared("captures", "vm", run)
    events, account = read_file(folder / "audit.log.gz")
    same, other_account = read_file(folder / "laurel.jsonl.gz")
    assert placeless(events) == placeless(same)
    assert (account.unreadable, other_account.unreadable) == (0, 0)
    assert not [found for found in events if isinstance(found, Gap)]
    runs = [found for found in events if isinstance(found, Exec) and not found.error]
    programs = {os.path.basename(found.path.name) for found in runs}
    assert set(json.loads((folder / "truth.json").read_text())["programs"]) <= programs
    assert not any(found.cut for found in runs)


@pytest.mark.parametrize("folder", ["auditd-raw", "auditd-enriched", "ausearch", "laurel"])
def test_samples_have_the_stated_counts(folder):
    assemble = laurel.assemble if folder == "laurel" else log.assemble
    for file, stated in samples(folder):
        events = list(assemble(Source(file, file.name), Account(file.name, folder)))
        records = sum(event.lines for event in events)
        assert stated == ([len(events)] if folder == "laurel" else [records, len(events)]), file
        assert read_file(file)[1].problems == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("auditd-raw/proc-trace-dpkg-l.txt", "ausearch/proc-trace-dpkg-l.txt"),
        ("auditd-raw/record-bind-ipv4-bigendian.txt", "laurel/record-bind-ipv4-bigendian.json"),
        ("auditd-enriched/record-execve.txt", "ausearch/record-execve-i.txt"),
        ("auditd-enriched/record-execve.txt", "laurel/record-execve.json"),
        ("auditd-enriched/record-execve-long.txt", "laurel/record-execve-long.json"),
        ("auditd-enriched/record-nscd.txt", "laurel/record-nscd.json"),
    ],
)
def test_spellings_of_one_sample_agree(one, other):
    events = placeless(read_file(shared("samples", one))[0])
    assert events
    assert events == placeless(read_file(shared("samples", other))[0])
