"""Whether a recorded command lacked a program or a library, and so did not show what it does."""

import re
from collections.abc import Iterable
from pathlib import Path

MAX_READ = 4 << 20
_NOT_RUN = (126, 127)
# As shells, env, the loader, Python, node, Ruby and Perl say it.
_LACKS = re.compile(
    rb"^[\w./-]{1,200}: (?:line )?(?:\d+: )?(?:exec: )?([^\s:]{1,200}): (?:command )?not found$"
    rb"|^zsh:\d*:? command not found: (\S{1,200})"
    rb"|^(?:\S{0,40}/)?(?:env|xargs): \W{0,3}([\w.+-]{1,200})\W{0,3}: No such file"
    rb"|: ([^\s:]{1,200}): bad interpreter"
    rb"|error while loading shared libraries: ([^\s:]{1,200})"
    rb"|(?:Error|python[\d.]*): No module named '?([\w.]{1,200})"
    rb"|Error[^:\n]{0,40}: Cannot find (?:module|package) '([^'\n]{1,200})'"
    rb"|cannot load such file -- (\S{1,200})"
    rb"|^Can't locate (\S{1,200}) in @INC",
    re.MULTILINE,
)


def lacking(printed: str) -> str | None:
    """The first program or library that this output says is missing."""
    found = _LACKS.search(printed.encode(errors="replace"))
    return next(filter(None, found.groups())).decode(errors="replace") if found else None


def lacked(outputs: Iterable[Path], exit_code: int | None) -> list[str]:
    """At most one sentence, for the manifest's `unseen`."""
    for path in outputs:
        with path.open("rb") as file:
            found = _LACKS.search(file.read(MAX_READ))
        if found:
            name = next(filter(None, found.groups())).decode(errors="replace")
            return [f"The command lacked {name}, so what it does with that is unknown."]
    if exit_code in _NOT_RUN:
        return [f"The command ended with status {exit_code}: a program could not be run."]
    return []
