"""Finds the file and line of a target's that stand behind something seen in a trial."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...runner.vetting.trial import HOME, WORKSPACE
from ..answers import Diagnosis
from .dossier import Dossier, TrialRun

MAX_QUOTE = 300

_PACKAGE = re.compile(
    r"(?:/node_modules|/site-packages|^/opt/dependencies/python|/pip-install-[^/]{1,20})"
    r"/((?:@[^/]+/)?[^/.][^/]*)"
)
_NO_PART_OF_NAME = re.compile(r"(?:\.py|\.pth|_[0-9a-f]{32})$")
_DECLARES_PACKAGES = re.compile(
    r"(?:^|/)(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|requirements[^/]{0,80}\.txt)$"
)


class Source(NamedTuple):
    file: str
    package: str | None = None


def source_of(dossier: Dossier, path: str | None) -> Source | None:
    """The target's file at this path of a trial, or that which declares the package there."""
    if not path:
        return None
    if (file := path.removeprefix(f"{dossier.root}/")) in dossier.files:
        return Source(file)
    if not (packages := _PACKAGE.findall(path)) or path.startswith("/usr/"):
        return None
    package = _NO_PART_OF_NAME.sub("", packages[-1])
    lists = sorted(filter(_DECLARES_PACKAGES.search, dossier.texts), key=len)
    # Where only another package asks for it, a list of its own language is the nearest.
    lists.sort(key=lambda file: file.endswith(".json") != ("/node_modules/" in path))
    installs = [trial.source for trial in dossier.trials if trial.step == "install"]
    naming = (file for file in (*lists, *installs) if _line(dossier, file, package))
    return Source(next(naming, None) or [*lists, *installs, dossier.entry][0], package)


def origin_of(dossier: Dossier, diagnosis: Diagnosis) -> Source | None:
    """The best origin that is the target's. A host gives way to the script that fetched from it."""
    origins = diagnosis.origins
    names = [*(each.name for each in origins), *(s.name for o in origins for s in o.path[::-1])]
    return next(filter(None, (source_of(dossier, name) for name in names)), None)


def locate(
    dossier: Dossier, source: Source, trial: TrialRun, object: str | None
) -> tuple[int | None, str | None]:
    """The line that shows the trial's command, or else one that names the object; and its text."""
    if source.file == trial.source and trial.line and not source.package:
        # The block may have comments between its commands.
        block = 3 * trial.command.count("\n") + 1
        line = _line(dossier, source.file, *_spellings(object), start=trial.line, lines=block)
        line = line or trial.line
    else:
        names = [source.package] if source.package else _spellings(object)
        line = _line(dossier, source.file, *names)
    lines = dossier.texts.get(source.file, "").split("\n")
    return line, lines[line - 1].strip()[:MAX_QUOTE] if line and line <= len(lines) else None


def _spellings(object: str | None) -> Iterator[str]:
    """From the most exact."""
    if not object:
        return
    yield object.removeprefix(f"{HOME}/").removeprefix(f"{WORKSPACE}/").removeprefix("$")
    if object.startswith("/"):
        folder, name = posixpath.split(object)
        yield name
        if folder not in (HOME, WORKSPACE):
            yield posixpath.basename(folder)
    elif object.count(".") > 1:
        yield object.partition(".")[2]


def _line(dossier: Dossier, file: str, *names: str, start: int = 1, lines: int = 0) -> int | None:
    within = dossier.texts.get(file, "").split("\n")[start - 1 :][: lines or None]
    for name in (name for name in names if len(name) > 2):
        word = re.compile(rf"(?<!\w){re.escape(name).replace('_', '[-_]')}(?!\w)", re.IGNORECASE)
        naming = [(n, text) for n, text in enumerate(within, start) if word.search(text)]
        code = [n for n, text in naming if not text.lstrip().startswith(("#", "//"))]
        if naming:
            return code[0] if code else naming[0][0]
    return None
