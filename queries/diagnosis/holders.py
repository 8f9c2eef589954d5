"""Which file or host holds a text that a message or a tool result showed."""

import posixpath
import re
from bisect import bisect_right
from itertools import accumulate, islice
from typing import NamedTuple

from ...core import programs
from ...graph.procedures import Row
from ...provenance.declared.builtins import BUILT_IN
from ...provenance.run.routine import Routine
from ..stored_run import StoredRun
from .stored import tool_of

MAX_SOURCES = 200
MAX_WORDS = 12
MAX_PLACES = 50

# `==> a.md <==`, `--- a.md ---`, `File: a.md`; or as grep begins each line, `a.md:12:`.
_HEADING = re.compile(
    r"^[^\w\n./]{0,80}(?i:file:? )?([\w./@+-]{1,300})[^\w\n]{0,80}$", re.MULTILINE
)
_PREFIX = re.compile(r"([^\s:]{1,300}?)(?::|-\d+-)")


class Shown(NamedTuple):
    holder: Row | None
    sources: list[Row]
    """All that the call was meant to show."""


def shown_in(
    scope: StoredRun, turn: Row, texts: list[str], routine: Routine, *, order: bool
) -> Shown:
    """`texts` are spellings of what is sought, the surest first. `order` says that it is one."""
    [row] = scope.call("diagnosis/shown_in", turn=turn["seq"])
    output: str = row["text"] or ""
    prefixed = {
        posixpath.basename(found[1]) for found in map(_PREFIX.match, output.split("\n")) if found
    }
    possible = (each for each in row["sources"] if each["skill"] or not _is_routine(each, routine))
    meant = [each for each in possible if _is_meant(each, prefixed)]
    sources = list({each["name"]: each for each in meant}.values())[:MAX_SOURCES]
    if len(sources) == 1 and all(
        _only_shows(each, sources[0], order=order) for each in row["printers"]
    ):
        return Shown(sources[0], sources)
    sections = _by_headings(output, sources) or _by_sizes(output, sources, row["printers"])
    for text in texts:
        holders = [_holder(output, at, sections, sources) for at in _places(text, output)]
        if holders and all(holder is holders[0] for holder in holders):
            return Shown(holders[0], sources)
    return Shown(None, sources)


def _is_routine(source: Row, routine: Routine) -> bool:
    """A package's README that was asked for by name is no routine here."""
    named = any(_names(reader, source) for reader in source["readers"]) or source["depth"] == 1
    return source["label"] == "File" and not named and routine.covers(source["name"])


def _names(process: Row, source: Row) -> bool:
    return posixpath.basename(source["name"]) in process["name"]


def _is_meant(source: Row, prefixed: set[str]) -> bool:
    """Programs read their settings, and package managers their registries, without showing them."""
    readers = [reader for reader in source["readers"] if not reader["ran"]]
    if source["depth"] == 1 or any(r["inherited"] or _names(r, source) for r in readers):
        return source["name"] != "/dev/null"
    if source["label"] == "Connection":
        return any(tool_of(reader) not in programs.INSTALLERS for reader in readers)
    return bool(readers) and posixpath.basename(source["name"]) in prefixed


def _only_shows(printer: Row, source: Row, *, order: bool) -> bool:
    """In `git log; cat a.md`, the text may be git's. After `ls`, a name may be, but no order."""
    program = printer["program"]
    kinds = [programs.SHELLS, programs.VIEWERS, programs.FILTERS]
    kinds += [programs.LISTERS, programs.NAMERS] if order else []
    reads = any(reader["name"] == printer["name"] for reader in source["readers"])
    return reads or bool(BUILT_IN.fullmatch(program)) or any(program in kind for kind in kinds)


def _places(text: str, output: str) -> list[int]:
    """The middle of each, since sizes place the end of a file only to within a line break."""
    words = re.findall(r"[^\W_]+", text)[:MAX_WORDS]
    found = re.finditer(r"[\W_]{0,20}".join(words), output, re.IGNORECASE) if words else ()
    return [sum(match.span()) // 2 for match in islice(found, MAX_PLACES)]


def _called(name: str, sources: list[Row]) -> Row | None:
    tail = f"/{name.removeprefix('./').lstrip('/')}"
    fitting = [each for each in sources if each["name"].endswith(tail)]
    return min(fitting, key=lambda each: len(each["name"]), default=None)


def _by_headings(output: str, sources: list[Row]) -> list[tuple[int, Row]]:
    """Only if each has one heading: a file may well name another on a line of its own."""
    found = ((match.start(), _called(match[1], sources)) for match in _HEADING.finditer(output))
    sections = [(start, source) for start, source in found if source]
    headed = sorted(source["seq"] for _, source in sections)
    return sections if headed == sorted(source["seq"] for source in sources) else []


def _by_sizes(output: str, sources: list[Row], printers: list[Row]) -> list[tuple[int, Row]]:
    """`cat` prints its files end to end. A harness may put a few lines of its own before them."""
    lines = [each["name"] for each in printers if each["program"] not in programs.SHELLS]
    if not all(re.fullmatch(r"(\S*/)?cat( [^-\s]\S*)+", line) for line in lines):
        return []
    files = [_called(word, sources) for line in lines for word in line.split()[1:]]
    sized = [file for file in files if file and file["size"] is not None]
    raw = f"{output}\n".encode(errors="replace")
    before = len(raw) - sum(file["size"] for file in sized)
    if len(sized) < len(files) or before < 0:
        return []
    starts = accumulate((file["size"] for file in sized), initial=before)
    return [
        (len(raw[:at].decode(errors="ignore")), f) for at, f in zip(starts, sized, strict=False)
    ]


def _holder(
    output: str, at: int, sections: list[tuple[int, Row]], sources: list[Row]
) -> Row | None:
    prefix = _PREFIX.match(output, output.rfind("\n", 0, at) + 1, at)
    if prefix and not sections:
        return _called(prefix[1], sources)
    following = bisect_right(sections, at, key=lambda section: section[0])
    return sections[following - 1][1] if following else None
