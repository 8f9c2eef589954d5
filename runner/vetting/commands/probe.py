"""Asks the environment, in one trial, which programs and libraries it lacks."""

import re
import shlex
from collections.abc import Collection
from typing import NamedTuple

from .calls import Batch, Call, Caller

LABEL = "a look at which programs and libraries are installed"
MAX_NAMES = 600

_PROGRAMS = 'for p in {}; do command -v "$p" >/dev/null || echo "shell $p"; done'
_PYTHON = """python3 -c 'import importlib.util as u, sys
for m in sys.argv[1:]: u.find_spec(m) or print("python", m)' {}"""
_NODE = """node -e 'for (const m of process.argv.slice(1)) try { require.resolve(m) }
catch (e) { if (e.code == "MODULE_NOT_FOUND") console.log("javascript", m) }' {}"""
_NAME = re.compile(r"[\w@.~/][\w./+-]{0,60}", re.ASCII)


class Need(NamedTuple):
    form: str
    name: str


def absent(caller: Caller, needs: Collection[Need]) -> set[Need]:
    lines: list[str] = []
    for form, command in (("shell", _PROGRAMS), ("python", _PYTHON), ("javascript", _NODE)):
        names = sorted(name for of, name in needs if of == form and _NAME.fullmatch(name))
        lines += [command.replace("{}", shlex.join(names[:MAX_NAMES]))] if names else []
    if not lines:
        return set()
    call = Call(text="\n".join([*lines, "true"]), label=LABEL)
    batch = Batch(step="command", source=caller.stage.target.entry, calls=[call])
    printed = "".join(result.stdout for result in caller.run([batch]))
    return {Need(*line.split(" ", 1)) for line in printed.splitlines() if " " in line}
