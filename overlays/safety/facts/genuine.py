"""Tells an installed tool from a program that only bears its name."""

import posixpath
import re

from ....provenance.edges import Act
from ....provenance.entities import Entity, Process
from ....provenance.run.command_lines import words
from .base import Facts

_MODULE = re.compile(r"(.*?)(/__main__)?\.py", re.DOTALL)
_INSTALLED_IN_PROJECT = re.compile(r"/(node_modules|site-packages|[^/]*env[^/]*|\.[^/]+|vendor)/")


def genuine_tool(facts: Facts, process: Process | None) -> str:
    """Empty for a program that the project or the run supplied under a tool's name."""
    if process is None:
        return ""
    run, tool = facts.run, facts.run.processes.tool(process)
    # `python -m pip` takes a pip.py in its folder first.
    if f"{process.cwd}/{tool}" in facts.index(_modules_read):
        return ""
    for file in facts.index(_code_run).get(process, ()):
        if not all(map(run.processes.installs, run.writers(file))):
            return ""
        if run.places.in_workspace(file.name) and not _INSTALLED_IN_PROJECT.search(file.name):
            return ""
    return tool


def _code_run(facts: Facts) -> dict[Entity | None, list[Entity]]:
    code: dict[Entity | None, list[Entity]] = {}
    for act in facts.run.done:
        if act.verb == "EXECUTED" and act.file and (not act.interpreted or _is_script(act)):
            code.setdefault(act.actor, []).append(act.file)
    return code


def script_of(process: Process) -> str:
    """What an interpreter was told to run. Its `operand` may be a file that the script is given."""
    return next((word for word in words(process)[1:] if not word.startswith("-")), "")


def _is_script(act: Act) -> bool:
    name = posixpath.basename(script_of(act.process)) if act.process else ""
    return name in map(posixpath.basename, act.paths)


def _modules_read(facts: Facts) -> set[str]:
    read = (act.name for act in facts.run.done if act.verb == "READ" and " -m" in act.command)
    return {module[1] for name in read if (module := _MODULE.fullmatch(name))}
