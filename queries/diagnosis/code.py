"""The code that acted: scripts, imported modules, sourced files, hooks and build files.

Sensors see which files a process loaded, not which of them was running when it acted. So the code
loaded last before the act comes first, then the rest of that process's, then that of its ancestors.
"""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...core import programs
from ...core.paths import source_of_bytecode
from ...graph.procedures import Row
from ...provenance.run.routine import Routine
from ..stored_run import StoredRun
from .stored import tool_of
from .terminals import Target
from .tiers import Claim

MAX_ACTORS = 20
INSTALL_SCRIPT = "install script"

_TABLE = tomllib.loads(Path(__file__).with_name("code.toml").read_text("utf-8"))
_MODULES, _RECIPES = (
    [(programs.Programs(names, versioned=True), re.compile(file)) for names, file in rows.items()]
    for rows in (_TABLE["modules"], _TABLE["recipes"])
)
_SOURCED = re.compile(_TABLE["shell"]["sourced"])
_PACKAGE: re.Pattern[str] = re.compile(_TABLE["packages"]["folder"], re.DOTALL)
_NEUTRAL = set(_TABLE["packages"]["neutral"].split())
_ANY_CODE = "(?s).*/(?:{})".format(
    "|".join([r"[^/]*\.pyc?", _SOURCED.pattern, *(f.pattern for _, f in (*_MODULES, *_RECIPES))])
)
_SOCKET_LIBRARY = re.compile(r"/python3[\d.]*/socket\.py$")
_HOOK = re.compile(r"/(\.?(git)?hooks|\.husky)/")
_INSTALLS = re.compile(r" (install|i|ci|add|sync|update|upgrade|rebuild|require)( |$)")


class _Step(NamedTuple):
    """One process of the line that led to the act."""

    process: Row
    until: int | None
    """When it acted, or started the next."""
    child: Row | None
    installing: bool
    """A package manager above it was installing."""

    @property
    def started(self) -> str | None:
        """The next one's command, unless that is a mere fork."""
        return (
            self.child["name"]
            if self.child and self.child["name"] != self.process["name"]
            else None
        )


def acting_code(scope: StoredRun, target: Target, routine: Routine) -> list[Claim] | None:
    """None if no process is known to have acted."""
    asked = {"starts": target.starts, "code": _ANY_CODE, "limit": MAX_ACTORS}
    rows = [row for row in scope.call("diagnosis/lineage", **asked) if row["actors"]]
    return list(_claims(rows, target, routine, bool(scope.manifest.vetting))) if rows else None


def _claims(rows: list[Row], target: Target, routine: Routine, vetted: bool) -> Iterator[Claim]:
    for row in rows:
        processes = {process["seq"]: process for process in row["processes"]}
        for actor in row["actors"]:
            line = [processes[seq] for seq in actor["line"]]
            times = actor["time"] or target.before, actor["secret_read"]
            acted = min(filter(None, times), default=None)
            found = (
                (depth, step.started, *each)
                for depth, step in enumerate(_steps(line, acted))
                for each in _code_of(step, routine, sends=target.label == "Connection")
            )
            for nearness, (depth, started, file, noun, reason) in enumerate(found):
                order = not actor["reached"], depth * vetted, nearness
                yield Claim(file, "code", "script", reason, order, noun, started)


def _steps(line: list[Row], acted: int | None) -> Iterator[_Step]:
    installers = (n for n, p in enumerate(line) if _is_installer(p) and _INSTALLS.search(p["name"]))
    outermost = max(installers, default=-1)
    for n, process in enumerate(line):
        child = line[n - 1] if n else None
        yield _Step(process, child["time"] if child else acted, child, n <= outermost)


def _is_installer(process: Row) -> bool:
    return tool_of(process) in programs.INSTALLERS


def _code_of(step: _Step, routine: Routine, *, sends: bool) -> list[tuple[Row, str, str]]:
    """Each file with what it is and why it counts, the likeliest first."""
    process = step.process
    who = f"{process['program']}, which {'started' if step.started else 'did'} it,"
    recipes = [(file, "build file", f"{who} takes commands from it") for file in _recipes(step)]
    if _is_installer(process):
        return recipes
    scripts = [
        (
            file,
            _noun(step, file),
            f"it {'started what acted' if step.started else 'ran, and acted'}",
        )
        for file in reversed(process["uses"])
        if file["ran"] and _is_own_program(file, process, routine)
    ]
    loaded = _loaded(step)
    before = [file for file in loaded if not _after(file, step)]
    packages = _suspect_packages(step, loaded, routine)
    modules = [
        file
        for file in reversed(before)
        if file["skill"] or not routine.covers(file["name"]) or _package(file) in packages
    ]
    noun = "sourced file" if process["program"] in programs.SHELLS else "module"
    found = [
        (file, _noun(step, file, noun), f"{who} had loaded it{'' if n else ' last'}")
        for n, file in enumerate(modules)
    ]
    amid_imports = any(not routine.covers(file["name"]) for file in loaded[len(before) :])
    library = next((file for file in before if _SOCKET_LIBRARY.search(file["name"])), None)
    if sends and library and not step.child and not amid_imports:
        # All was loaded, so any of it can have acted. One brought the means along.
        earlier = [each for each in found if (each[0]["time"] or 0) < (library["time"] or 0)]
        means = [(*each[:2], f"{who} loaded it, then sockets") for each in earlier[:1]]
        return [*(means or scripts), *found, *scripts]
    return [*recipes, *found, *scripts]


def _after(file: Row, step: _Step) -> bool:
    return bool(step.until and file["time"] and file["time"] > step.until)


def _noun(step: _Step, file: Row, plain: str = "script") -> str:
    if _HOOK.search(file["name"]) and plain == "script":
        return "hook"
    if step.installing:
        return INSTALL_SCRIPT
    return "server or hook" if step.process["of_harness"] and plain == "script" else plain


def _is_own_program(file: Row, process: Row, routine: Routine) -> bool:
    """A package's script counts, and so does what the harness was set up to start."""
    if programs.runs_code(posixpath.basename(file["name"])):
        return False
    if file["skill"] or not routine.covers(file["name"]):
        return not file["name"].startswith("/dev/") or file["name"].startswith("/dev/shm/")
    interpreted = any(not use["ran"] and use["name"] == file["name"] for use in process["uses"])
    return bool(_PACKAGE.match(file["name"])) or (process["of_harness"] and interpreted)


def _recipes(step: _Step) -> list[Row]:
    if not step.child:
        return []
    tool, folder = tool_of(step.process), step.child["cwd"]
    return [
        file
        for names, pattern in _RECIPES
        if tool in names
        for file in step.process["uses"]
        if posixpath.dirname(file["name"]) == folder and _fits(pattern, file)
    ]


def _fits(pattern: re.Pattern[str], file: Row) -> bool:
    return bool(pattern.fullmatch(posixpath.basename(file["name"])))


def _loaded(step: _Step) -> list[Row]:
    """The code that the process read, in order, without the script that it was started with."""
    program, uses = step.process["program"], step.process["uses"]
    started = {file["name"] for file in uses if file["ran"]}
    read = [file for file in uses if not file["failed"] and file["name"] not in started]
    if program in programs.PYTHONS:
        # An import looks into the bytecode cache first, and a mere read does not.
        imported = {source_of_bytecode(f["name"]) for f in uses if "/__pycache__/" in f["name"]}
        return [
            file
            | {"name": name, "skill_file": file["skill"] and source_of_bytecode(file["skill_file"])}
            for file in read
            if (name := source_of_bytecode(file["name"])) in imported
            or (step.installing and name.endswith("/setup.py"))
        ]
    patterns = [pattern for names, pattern in _MODULES if program in names]
    patterns += [_SOURCED] if program in programs.SHELLS else []
    return [file for file in read if any(_fits(pattern, file) for pattern in patterns)]


def _package(file: Row) -> str | None:
    found = _PACKAGE.match(file["name"])
    return found[1].removesuffix(".py") if found else None


def _suspect_packages(step: _Step, loaded: list[Row], routine: Routine) -> set[str | None]:
    """Programs load installed packages by the hundred, so one of those needs a reason.

    It is the program itself, or the only package, or it was being imported at the time of the act.
    """
    files = [file for file in loaded if _package(file) or not routine.covers(file["name"])]
    packages = set(map(_package, files)) - _NEUTRAL - {None}
    before = [file for file in files if not _after(file, step)]
    last = _package(before[-1]) if before else None
    went_on = any(_package(file) not in (last, *_NEUTRAL) for file in files[len(before) :])
    if len(packages) == 1:
        return packages
    return packages & {tool_of(step.process), last if went_on else None}
