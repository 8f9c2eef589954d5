"""The files that a program uses unasked, such as a package manager's manifest and folders."""

import posixpath

from ...core.paths import UNKNOWN_FOLDER
from ..shell.words import Word
from ..syscalls.tasks import Task
from .stage import Stage
from .state import Scope
from .usage import Usage


def use_own_files(stage: Stage, task: Task, scope: Scope, usage: Usage) -> None:
    program = usage.program
    if usage.idle:
        return
    home, user = (scope.variables.get(name, Word(f"${name}")).text for name in ("HOME", "USER"))
    for name in program.reads:
        stage.open(task, name.replace("~", home), "read")
    if targets := usage.words("target"):
        names = [f"{word.text}/" for word in targets if word.known]
    elif program.everywhere & {"*", *usage.flags}:
        names = [f"{_prefix(stage, task, scope, usage)}/{program.installs}/"]
    else:
        names = [*program.writes, *(program.adds if usage.words("remote") else ())]
    first = next((posixpath.basename(word.text) for word in usage.words("value")), "*")
    for name in names:
        name = name.replace("$1", first) if name in program.writes else name
        at_home = home + name[1:] if name.startswith("~/") else name
        stage.write_at(task, at_home.replace("$USER", user))


def _prefix(stage: Stage, task: Task, scope: Scope, usage: Usage) -> str:
    """Where a program's packages go depends on the machine, but for a virtual environment."""
    own = posixpath.dirname(task.process.argv[0])
    if usage.name.startswith(("pip-", "uv-pip-")):
        if own.endswith("env/bin") and "$" not in own:
            return f"{stage.locate(task, posixpath.dirname(own))}/lib"
        if (active := scope.variables.get("VIRTUAL_ENV")) and active.known and not own:
            return f"{active.text}/lib"
    return UNKNOWN_FOLDER
