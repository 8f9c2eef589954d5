"""The patterns for usual records give exactly what the general parsers give."""

import gzip
import random
import re

import pytest

from agentspoor.ingest.formats.auditd import records
from support.audit import read_text
from support.stores import DEMO

NEVER = re.compile(rb"(?!)")
LOG = gzip.decompress((DEMO / "exfil" / "audit.log.gz").read_bytes())


def read(folder, log):
    for cached in (records._caller, records._item):
        cached.cache_clear()
    return read_text(folder, log.decode(errors="surrogateescape"))


def plainly(folder, log):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("USUAL_EVENT", "_USUAL_CALLER", "_USUAL_ITEM"):
            patch.setattr(records, name, NEVER)
        return read(folder, log)


def mangled(seed):
    chance, lines = random.Random(seed), LOG.split(b"\n")[:3000]
    for _ in range(400):
        at, other = chance.randrange(len(lines) - 9), chance.choice(lines)
        line, cut = lines[at], chance.randrange(len(lines[at]) + 1)
        lines[at : at + 1] = chance.choice(
            [
                [],
                [line, line],
                [line, b""],
                [lines[at + 5], line],
                [line[:cut]],
                [line[:cut] + other],
                [line[:cut] + bytes([chance.choice(b' "=9\x1d\xffz')]) + line[cut + 1 :]],
                [line[:cut] + b"9" * 20 + line[cut:]],
            ]
        )
    return b"\n".join(lines)


LOGS = {
    "enriched": LOG,
    "raw": re.sub(rb"\x1d.*", b"", LOG),
    "with a node": re.sub(rb"(?m)^type=", b"node=web-1 type=", LOG),
    **{f"mangled {seed}": mangled(seed) for seed in range(6)},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LOGS)
def test_the_usual_way_agrees_with_the_plain_one(tmp_path, name):
    log = LOGS[name]
    assert len(records.USUAL_EVENT.findall(log)) > log.count(b"type=SYSCALL") / 2
    (events, account), (plain_events, plain_account) = read(tmp_path, log), plainly(tmp_path, log)
    assert account == plain_account
    for event, plain in zip(events, plain_events, strict=True):
        assert event == plain
