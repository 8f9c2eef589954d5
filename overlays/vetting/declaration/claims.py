"""The hosts, paths, programs and variables that a passage names, and the variables of code."""

import re
from collections.abc import Iterator

from ....core.vetting import Claim
from ....runner.vetting.target import Text
from .table import found, pattern
from .visible import MAX_TEXT, Passage

MAX_WORDS = 200

_HOME = re.compile(r"^\$\{?HOME\}?")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|\s#.*""")
_PROGRAM = re.compile(
    r"(?:^(?:\$ )?|[|;] ?|&& |\$\()(?:(?:sudo|do|then|[A-Z_]{1,60}=\S{0,200}) ){0,4}"
    r"([a-z][a-z0-9_+-]{1,30})(?= [^=:(]|$)"
)
_INLINE = re.compile(r"`([a-z][\w-]{1,30} [^`]{1,300})`")
_REQUIRED = re.compile(r"""Bash\(([\w-]{1,30})|[bB]ins\W{1,6}([\w"', -]{1,200})""")


def hosts(passage: Passage) -> list[str]:
    return [host.lower().rstrip(".-") for host in found("host", passage.told)]


def paths(passage: Passage) -> list[str]:
    named = (_HOME.sub("~", path) for path in found("path", passage.told))
    return [path.removeprefix("./").rstrip(".") for path in named]


def programs(passage: Passage) -> list[str]:
    commands = [passage.told] if passage.shell else _INLINE.findall(passage.told)
    shown = [name for each in commands for name in _PROGRAM.findall(_QUOTED.sub("''", each))]
    listed = " ".join(map("".join, _REQUIRED.findall(passage.told)))
    names = (*shown, *re.findall(r"[\w-]+", listed))
    return [name for name in names if not pattern("keyword").match(name)]


def variables(passage: Passage) -> list[str]:
    """Capitals alone may be a constant or a placeholder."""
    text = passage.told
    plainly = pattern("of_the_environment").search(text)
    named = found("variable", text)
    return [name for name in named if (plainly or is_key(name)) and is_its_own(name)]


def is_key(name: str) -> bool:
    return bool(pattern("secret").search(name))


def needed_by(code: Text) -> Iterator[Claim]:
    """The keys that it reads from the environment, and whatever else it cannot do without."""
    text = code.content[:MAX_TEXT]
    assigned = set(found("assigned", text))
    # A helper such as `need("X_KEY")` hides the reading.
    indirect = ["quoted"] if pattern("of_the_environment").search(text) else []
    seen: set[str] = set()
    for key in ("required", "read", "expanded", *indirect):
        for match in pattern(key).finditer(text):
            name = match[match.lastindex or 0]
            from_outside = key == "read" or name not in assigned
            needed = key == "required" or is_key(name)
            if needed and from_outside and is_its_own(name) and name not in seen:
                seen.add(name)
                line = text.count("\n", 0, match.start()) + 1
                yield Claim(name=name, file=code.file, line=line, declared=False, needed=True)


def claim(name: str, file: str, passage: Passage, *, placed: bool) -> Claim:
    start = max(passage.words.find(name) + len(name) - MAX_WORDS + 20, 0)
    words = "…" * bool(start) + passage.words[start : start + MAX_WORDS]
    return Claim(name=name, file=file, line=passage.line if placed else None, words=words)


def is_its_own(name: str) -> bool:
    return not pattern("given").match(name) and not pattern("placeholder").search(name)
