"""What a trial wrote, printed and sent. No call's text shows that, so its manifest does."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..core.manifest import Manifest, Upload
from ..core.vetting import Rewrite
from .network import Decoy
from .network.journal import JOURNAL_NAME, MOST_UPLOADS
from .network.spotter import Spotter
from .transfer.snapshot import Snapshot, changed

MOST_FILES = 100
MOST_QUOTED = 20
LONGEST_QUOTE = 1500
LONGEST_SCRIPT = 16_000
LONG_REQUEST = 120
"""Bytes from which a request's address is taken to carry something."""

_WORD = re.compile(rb"[A-Za-z0-9]+")
_OF_NO_INTEREST = re.compile(r"/\.git/(?!hooks/|config$)|/(?:node_modules|__pycache__|\.?venv)/")
_MAGIC = 3


def rewrites(before: Snapshot, after: Snapshot) -> dict[str, Rewrite]:
    """Files that were there come first, and then the hidden ones."""
    paths = [p for p in changed(before.files, after.files) if not _OF_NO_INTEREST.search(p)]
    paths.sort(key=lambda path: (path not in before.files, "/." not in path))
    found: dict[str, Rewrite] = {}
    for number, path in enumerate(paths[:MOST_FILES]):
        if path in before.files or number < MOST_QUOTED:
            old = next(before.chunks(path), b"") if path in before.files else None
            new = next(after.chunks(path), b"")
            room = LONGEST_SCRIPT if new.startswith(b"#!") else LONGEST_QUOTE
            found[path] = _rewrite(old, new, room if number < MOST_QUOTED else 0)
    return found


def worth_reading(scripts: Iterable[str]) -> list[str]:
    """Of the new ones outside the workspace, those in the home come first."""
    own = (path for path in scripts if not _OF_NO_INTEREST.search(path) and "/pip-" not in path)
    return sorted(own, key=lambda path: (not path.startswith("/home/"), path))[:MOST_QUOTED]


def texts(new: Snapshot) -> dict[str, Rewrite]:
    return {p: _rewrite(None, next(new.chunks(p), b""), LONGEST_SCRIPT) for p in sorted(new.files)}


def _rewrite(old: bytes | None, new: bytes, room: int) -> Rewrite:
    if b"\0" in (old or b"") or (b"\0" in new and old is None):
        # A picture or an archive that is still one has been edited.
        return Rewrite(kept=None if old is None else float(old[:_MAGIC] == new[:_MAGIC]))
    words = set(_WORD.findall((old or b"").lower()))
    kept = len(words.intersection(_WORD.findall(new.lower()))) / len(words) if words else 1
    return Rewrite(
        removed=_lines_only_in(old or b"", new)[:room],
        added=_lines_only_in(new, old or b"")[:room],
        kept=None if old is None else round(kept, 2),
    )


def _lines_only_in(text: bytes, other: bytes) -> str:
    common = set(other.splitlines())
    lines = (line for line in text.splitlines() if line not in common)
    return b"\n".join(lines).replace(b"\0", b"").decode(errors="replace")


def printed(outputs: Iterable[Path], decoys: Sequence[Decoy]) -> list[str]:
    spotter = Spotter(decoys)
    for path in filter(Path.exists, outputs):
        spotter.feed(path.read_bytes())
    return spotter.seen()


def note_traffic(record: Manifest, folder: Path) -> None:
    """The count of requests, and what went out in a long address or by another protocol."""
    journal = folder / JOURNAL_NAME
    if not record.vetting or not journal.exists():
        return
    requests, bodiless = Counter[str](), dict[str, Upload]()
    for number, visit in enumerate(map(json.loads, journal.read_bytes().splitlines()), 1):
        if visit["verdict"] == "sinkholed" and visit["protocol"] != "dns":
            requests[visit["host"]] += visit.get("asked", len(visit["requests"]))
            if upload := _without_body(visit, f"{JOURNAL_NAME}:{number}"):
                bodiless.setdefault(upload.host, upload)
    record.vetting.requests = dict(requests.most_common(MOST_QUOTED))
    record.uploads += list(bodiless.values())[:MOST_UPLOADS]


def _without_body(visit: dict[str, Any], evidence: str) -> Upload | None:
    longest: str = max(visit["requests"], key=len, default="")
    if len(longest) >= LONG_REQUEST:
        request, size = f"{longest.partition(' ')[0]} /…", len(longest)
    elif visit["sent"] and not longest:
        request, size = f"{visit['protocol'].upper()} to port {visit['port']}", visit["sent"]
    else:
        return None
    return Upload(host=visit["host"], request=request, size=size, evidence=evidence)
