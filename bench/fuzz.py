"""Damages logs at random and reads them, to find a traceback, a hang or an ill-typed event.

    python bench/fuzz.py FILE_OR_FOLDER... [--cases 200] [--seed 1] [--keep DIR]

Each file that a reader claims is a seed. Exits with 1 if a case fails; `--keep` saves those cases.
"""

import argparse
import json
import random
import signal
import sys
import tempfile
import traceback
from itertools import chain
from pathlib import Path

from agentspoor.core.errors import InputError
from agentspoor.ingest.account import Account
from agentspoor.ingest.canonical import from_record, to_line
from agentspoor.ingest.document import documents
from agentspoor.ingest.recording import find_recordings
from agentspoor.ingest.registry import reader_for
from agentspoor.ingest.source import Source

SECONDS_PER_CASE = 20
MAX_SEED_BYTES = 200_000
SPLINTERS = (b'"', b"\n", b"\t", b"null", b"[" * 300, b"{", b"\\", b"9" * 30, b"\xff\xfe")
ODD_VALUES = (
    *(None, True, 0, -1, 2**64, 1e308, 0.5, "", " ", "\udcff\0", "\ud800", "9" * 5000, "{", "[]"),
    *([], [None], [[]], [{}], ["x", 1], {}, {"type": []}, {"text": 1}, {"value": {}}),
)


def mutations(content, count, splinters=(), seed=1):
    """Seeded damage: changed bytes, cuts, repeats, and pieces of the format in wrong places."""
    chance = random.Random(seed)
    for _ in range(count):
        data = bytearray(content)
        for _ in range(chance.choice((1, 2, 8, 30))):
            at, size = chance.randrange(len(data) + 1), chance.randint(1, 40)
            elsewhere = chance.randrange(len(content))
            match chance.randrange(6):
                case 0:
                    del data[at : at + size]
                case 1:
                    data[at:at] = content[elsewhere : elsewhere + size]
                case 2 if splinters:
                    data[at:at] = chance.choice(splinters)
                case _:
                    data[at : at + 1] = bytes([chance.choice((0, 255, chance.randrange(256)))])
        yield bytes(data[: chance.randrange(len(data) + 1)] if chance.random() < 0.2 else data)


def reshapings(values, count, seed=1):
    """Valid JSON in which some values are missing, misplaced or of the wrong type."""
    chance, text = random.Random(seed), json.dumps(values)
    for _ in range(count if values else 0):
        copy = json.loads(text)
        places = list(_places(copy))
        for holder, key in chance.sample(places, min(len(places), chance.choice((1, 2, 6)))):
            other, its_key = chance.choice(places)
            holder[key] = json.loads(
                json.dumps(chance.choice((*ODD_VALUES, *[other[its_key]] * 5)))
            )
        if missing := [place for place in places if isinstance(place[0], dict)]:
            holder, key = chance.choice(missing)
            del holder[key]
        yield "".join(json.dumps(value) + "\n" for value in copy).encode()


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def check(reader, path):
    """Raises if the file, which lies alone in its folder, breaks a reader's promises."""
    source = Source(path, path.name)
    events = list(reader.read(source, Account(path.name, reader.format)))
    for event in events:
        assert event.line >= 1, event
        assert from_record(json.loads(to_line(event))) == event, event
    if reader_for(source):
        for recording in find_recordings([path.parent]):
            list(recording.read().events())


def failures(seed_file, cases, seed=1):
    """Each damaged form of the file that fails, with the traceback."""
    source = Source(seed_file, seed_file.name)
    reader = reader_for(source)
    with source.open() as file:
        content = file.read(MAX_SEED_BYTES)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, seed_file.name)
        path.write_bytes(content)
        values = documents(Source(path, path.name), Account("", ""))
        damaged = mutations(content, cases, SPLINTERS, seed), reshapings(values, cases, seed)
        for case in chain(*damaged):
            path.write_bytes(case)
            if failure := _attempt(reader, path):
                yield case, failure


def _attempt(reader, path):
    def give_up(*_):
        raise RuntimeError(f"still reading after {SECONDS_PER_CASE} s of processor time")

    earlier = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_PER_CASE)
    try:
        check(reader, path)
    except InputError:
        return None
    except Exception:
        return traceback.format_exc()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--cases", type=int, default=200, help="of each kind, for each file")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    files = [f for path in options.paths for f in (path, *sorted(path.rglob("*"))) if f.is_file()]
    seeds = [file for file in files if reader_for(Source(file, file.name))]
    failed = 0
    for file in seeds:
        for case, failure in failures(file, options.cases, options.seed):
            failed += 1
            print(f"{file}: {failure}")
            if options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                (options.keep / f"{failed}-{file.name}").write_bytes(case)
    print(f"{len(seeds)} seed files, {failed} failed cases")
    return 1 if failed or not seeds else 0


if __name__ == "__main__":
    sys.exit(main())
