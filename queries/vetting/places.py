"""Finds the file and line of a target's that stand behind something seen in a trial."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...core.values import storable
from ...runner.vetting.trial import HOME, WORKSPACE
from ..answers import Diagnosis
from .dossier import Dossier, TrialRun

MAX_QUOTE = 300

_PACKAGE = re.compile(
    r"(?:/node_modules|/site-packages|^/opt/dependencies/python/bin|/pip-install-[^/]{1,20})"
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
    # The store spells out the bytes of a name that is not UTF-8.
    if "\\" in file and (odd := [each for each in dossier.files if storable(each) == file]):
        return Source(odd[0])
    if not (packages := _PACKAGE.findall(path)) or path.startswith("/usr/"):
        return None
    package = _NO_PART_OF_NAME.sub("", packages[-1])
    lists = sorted(filter(_DECLARES_PACKAGES.search, dossier.texts), key=len)
    # Where only another package asks for it, a list of its own language is the nearest.
    lists.sort(key=lambda file: file.endswith(".json") != ("/node_modules/" in path))
    installs = [trial.source for trial in dossier.trials if trial.step == "install"]
    texts = {file: dossier.texts.get(file, "") for file in (*lists, *installs)}
    naming = (file for file, text in texts.items() if _naming([text], [package]))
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
    lines = dossier.texts.get(source.file, "").split("\n")
    names = [source.package] if source.package else list(_spellings(object))
    if source.file == trial.source and trial.line and not source.package:
        # A block may have comments between its commands.
        block = lines[trial.line - 1 :][: 3 * (trial.command.count("\n") + 1)]
        index, column = _naming(block, names) or (0, 0)
        index += trial.line - 1
    elif found := _naming(lines, names):
        index, column = found
    else:
        return None, None
    text = "".join(lines[index : index + 1])
    start = max(column - MAX_QUOTE // 2, 0) if len(text) > MAX_QUOTE else 0
    return index + 1, text[start:].strip()[:MAX_QUOTE] or None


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


def _naming(lines: list[str], names: list[str]) -> tuple[int, int] | None:
    """The index and column of the first name that occurs: in code, or else in a comment."""
    for name in (name for name in names if len(name) > 2):
        spelled = re.escape(name[:MAX_QUOTE].replace("-", "_")).replace("_", "[-_]")
        word = re.compile(rf"(?<!\w){spelled}(?!\w)", re.IGNORECASE)
        if found := [(n, m.start()) for n, text in enumerate(lines) if (m := word.search(text))]:
            return min(found, key=lambda each: lines[each[0]].lstrip().startswith(("#", "//")))
    return None
