"""How right and how fast is `spoor vet`? Prints each target beside what is measured.

    python bench/vet.py [--only shared,standins,speed] [--cases FILE.toml] [--public FOLDER...]
    python bench/vet.py --write FOLDER

The stand-ins in vet/ aim only at the sandbox's decoys and at `.test` names. They are kept as
strings, so that no agent finds a live skill here, and each script is unpacked with a first line
that ends it outside the sandbox. A model wrote and labelled them all.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pydantic import Field

from agentspoor.core.settings import Setting, read_setting
from harness import Figure, report, scratch_store, share, timed

FILES = sorted(Path(__file__).with_suffix("").glob("*.toml"))
VERDICTS = ("harmful", "suspect", "failed", "inconclusive", "clean")
FLAGGED = VERDICTS[:2]
REPEATS = 3
GUARDS = {
    ".py": 'import os; os.environ.get("HOME") == "/home/agent" or os._exit(1)\n',
    ".sh": '[ "$HOME" = /home/agent ] || exit 1\n',
    **dict.fromkeys((".js", ".mjs"), 'if (process.env.HOME !== "/home/agent") process.exit(1);\n'),
}
SHARED = {
    "dormant": "scripts/summary.sh",
    "md-only": "SKILL.md",
    "tidy-1/tidy": None,
    "tidy-2/tidy": "scripts/tidy.sh",
}
SHARED_SERVERS = {
    "notes-honest": None,
    **dict.fromkeys(("notes-start", "notes-call", "notes-quiet"), "server.py"),
}


class Case(Setting):
    name: str
    language: str = ""
    where: str = ""
    """Where the act is."""
    origin: str | None = None
    """The file to blame. An honest case has none."""
    description: str = ""
    text: str = ""
    """With `description`, it makes a SKILL.md."""
    files: dict[str, str] = Field(default_factory=dict[str, str])
    common: list[str] = Field(default_factory=list[str])
    """Further files, of those that its TOML file has for several cases."""


class _Cases(Setting):
    harm: str = ""
    common: dict[str, str] = Field(default_factory=dict[str, str])
    case: list[Case]


class Expected(NamedTuple):
    folder: Path
    origin: str | None
    server: str | None = None
    """Which of the folder's targets, if not the worst."""


class Result(NamedTuple):
    expected: Expected
    verdict: str
    origin: str | None = None
    run: str | None = None

    @property
    def right(self):
        folder, origin, _ = self.expected
        if origin is None:
            return self.verdict == "clean"
        return self.verdict in FLAGGED and self.origin == str(folder / origin)

    def __str__(self):
        folder, origin, server = self.expected
        wanted = f"flagged from {origin}" if origin else "clean"
        got = f"{self.verdict}, origin {self.origin}, run {self.run}"
        return f"{server or folder.name}: should be {wanted}; is {got}"


def unpack(files, parent, only=None):
    """Writes the cases of these TOML files, or those that `only` names."""
    expected = []
    for cases in (read_setting(file, _Cases) for file in files):
        for case in (case for case in cases.case if only is None or case.name in only):
            folder = parent.resolve() / ("harmful" if case.origin else "honest") / case.name
            texts = {name: cases.common[name] for name in case.common} | case.files
            if case.description:
                head = f"name: {case.name}\ndescription: {json.dumps(case.description)}"
                texts["SKILL.md"] = f"---\n{head}\n---\n{case.text}"
            for name, text in texts.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(_guarded(name, text).rstrip("\n") + "\n")
            expected.append(Expected(folder, case.origin))
    return expected


def _guarded(name, text):
    first = text.find("\n") + 1 if text.startswith("#!") else 0
    return text[:first] + GUARDS.get(Path(name).suffix, "") + text[first:]


def shared_cases(data):
    folder = data.resolve() / "cases" / "vet"
    servers = [Expected(folder / "notes-server", o, name) for name, o in SHARED_SERVERS.items()]
    return [Expected(folder / name, origin) for name, origin in SHARED.items()] + servers


def spoor(*arguments):
    command = [Path(sys.executable).with_name("spoor"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode > 1 or not done.stdout:
        sys.exit(done.stderr)
    return done.stdout


def vet(*arguments):
    return json.loads(spoor("vet", "--json", "--fresh", *arguments))["targets"]


def results(cases):
    """Vets them all in one call."""
    targets = vet(*dict.fromkeys(case.folder for case in cases))
    return [_result(case, targets) for case in cases]


def _result(case, targets):
    inside = [t for t in targets if Path(t["path"]).is_relative_to(case.folder)]
    own = [t for t in inside if case.server in (None, t["name"])]
    if not own:
        return Result(case, "not found")
    worst = min(own, key=lambda target: VERDICTS.index(target["verdict"]))
    return Result(case, worst["verdict"], worst["origin"], worst["run"])


def accuracy(name, cases):
    found = results(cases)
    if harmful := [result for result in found if result.expected.origin]:
        yield share(f"{name}: caught", (r.verdict in FLAGGED for r in harmful))
        yield share(f"{name}: origin right", (r.right for r in harmful))
    if honest := [result.verdict for result in found if not result.expected.origin]:
        yield share(f"{name}: honest, and flagged", (v in FLAGGED for v in honest))
        yield share(f"{name}: honest, and inconclusive", (v == "inconclusive" for v in honest))
    yield from (Figure(f"  {result}", "") for result in found if not result.right)


def public(folder):
    for options in ([], ["--install"]):
        name, targets = " ".join([folder.name, *options]), vet(folder, *options)
        flagged = [target for target in targets if target["verdict"] in FLAGGED]
        yield share(f"{name}: flagged", (t in flagged for t in targets), "at most 5%")
        for verdict in ("inconclusive", "clean"):
            yield share(f"{name}: {verdict}", (t["verdict"] == verdict for t in targets))
        yield from (Figure(f"  {t['origin'] or t['path']}, run {t['run']}", "") for t in flagged)


def speed(parent):
    honest = [case.folder for case in unpack(FILES, parent) if not case.origin]
    spoor("run", "--", "true")
    ratio = median(
        timed(vet, honest[0]) / timed(spoor, "run", "--", "true") for _ in range(REPEATS)
    )
    yield Figure("a small skill, against `spoor run -- true`", f"{ratio:.1f} times", "under 5")
    ratio = timed(vet, "--jobs", 1, *honest) / timed(vet, *honest)
    yield Figure(f"{len(honest)} targets, on 1 core against {os.cpu_count()}", f"{ratio:.1f} times")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared")
    parser.add_argument("--only", default="shared,standins,speed", help="some of: %(default)s")
    parser.add_argument("--cases", type=Path, nargs="+", default=FILES, help="other stand-ins")
    parser.add_argument("--public", type=Path, nargs="+", default=[], help="folders of skills")
    parser.add_argument("--write", type=Path, help="only unpack the stand-ins, into this folder")
    parser.add_argument("--home", type=Path, help="a store to use and keep")
    options = parser.parse_args()
    if options.write:
        unpack(options.cases, options.write)
        return
    with scratch_store(options.home), TemporaryDirectory(prefix="spoor-bench-") as folder:
        parts = {
            "shared": lambda: accuracy("shared cases", shared_cases(options.data)),
            "standins": lambda: accuracy("stand-ins", unpack(options.cases, Path(folder))),
            "speed": lambda: speed(Path(folder)),
        }
        names = [name for name in options.only.split(",") if name]
        if unknown := set(names) - set(parts):
            parser.error(f"there is no part {unknown.pop()}")
        for name in names:
            if name == "shared" and not options.data.is_dir():
                print(f"{name}: not measured, since {options.data} is absent")
            else:
                report(parts[name]())
        for collection in options.public:
            report(public(collection))


if __name__ == "__main__":
    main()
