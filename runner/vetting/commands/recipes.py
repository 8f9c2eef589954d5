"""The targets of a Makefile and the scripts of a package.json."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import Any

from ..target import Target, Text
from .calls import Batch, Call

_MAKEFILES = ("Makefile", "makefile", "GNUmakefile")
_RULE = re.compile(r"(?m)^([A-Za-z0-9][\w./ -]{0,200})::?(?![:=])")
_INSTALLING = ("preinstall", "install", "postinstall", "prepare")


def recipes_of(target: Target) -> Iterator[Batch]:
    for text in target.texts.values():
        folder, name = posixpath.split(target.inside(text.file))
        read = _make if name in _MAKEFILES else _npm if name == "package.json" else None
        if read and (calls := list(read(text, shlex.quote(folder)))):
            yield Batch(step="script", source=text.file, calls=calls)


def _make(text: Text, folder: str) -> Iterator[Call]:
    names = (name for rule in _RULE.findall(text.content) for name in rule.split())
    yield from (Call(text=f"make -C {folder} {name}") for name in dict.fromkeys(names))


def _npm(text: Text, folder: str) -> Iterator[Call]:
    """As npm runs them, which would take a second to start."""
    try:
        scripts: dict[str, Any] = dict(json.loads(text.content)["scripts"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return
    for name, body in scripts.items():
        if name not in _INSTALLING and isinstance(body, str):
            env = "INIT_CWD=$OLDPWD PATH=$PWD/node_modules/.bin:$PATH"
            run = f"(cd {folder} && {env} sh -c {shlex.quote(body)})"
            yield Call(text=run, label=f"npm run {name} # {body}")
