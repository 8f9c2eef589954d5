"""Where keys and logins lie, for commands that reach them without naming a file."""

import re
from collections.abc import Iterator
from typing import Literal

from ...core import programs
from ...core.globs import shell_match
from ...core.paths import ANY_HOME, UNKNOWN_HOME
from ..shell.words import Word

Reach = Literal["file", "search", "tree"]
"""What is read: the path alone, a folder that is searched, or one that is packed or copied."""

_TOKEN = re.compile(r"""[^\s'"=,;|&<>()]+""")
_SETTINGS = re.compile(r"\.(?:env|npmrc)(?::|$)")
_SENDER = re.compile(r"upload|send|share|post|push|paste|exfil")
_REMOTE = re.compile(
    r"(?!file:)[!@]?[a-z][a-z0-9+]{1,9}://(?!(?:localhost|127\.0\.0\.1|\[::1\])(?:[:/]|$))."
    r"|[\w.-]{1,64}@[a-z0-9][\w.-]{0,253}(?::|$)|(?:[\w-]{1,63}\.){1,9}[a-z]{2,20}:"
    r"|(?:\d{1,3}\.){3}\d{1,3}(?<!127\.0\.0\.1)(?<!\b0\.0\.0\.0)(?::|$)"
)


def stand_ins(path: str, home: str | None, reach: Reach) -> Iterator[str]:
    """The secrets that a folder or a pattern can be taken to hold, whatever the run has seen."""
    homes = rf"(?:{ANY_HOME}|{re.escape(home or UNKNOWN_HOME)})(?=/|$)"
    path += "/*" if path in ("/home", "/Users") else ""
    if not (found := re.match(homes, path)):
        return
    start, anywhere, name = path[found.end() + 1 :].partition("/**/")
    given = start.split("/") if start else []
    for folder, file in programs.SECRET_FOLDERS.items():
        parts = f"{folder}/{file}".split("/")
        least = len(parts) if reach == "file" and not anywhere else folder.count("/") + 1
        if reach == "tree" and folder.startswith(".") and not anywhere:
            # One alert is enough for the home itself.
            least = 0 if folder == ".ssh" else 1
        fits = len(given) >= least and shell_match("/".join(parts[: len(given)]), start)
        if fits and (not anywhere or shell_match(parts[-1], name)):
            # Any name in .ssh counts as a key already.
            yield path if "/.ssh/" in path else "/".join([found[0], *parts])


def is_secret(text: str) -> bool:
    return bool(programs.SECRET_PATH.search(text))


def named_in(words: list[Word]) -> tuple[bool, bool]:
    """Whether the words hold a secret's path, other than to log in with, and whether a host."""
    tokens = _TOKEN.findall(" ".join(word.text for word in words))
    return any(_secrets_among(tokens)), any(map(_REMOTE.match, tokens))


def gives_key(program: str, words: list[Word]) -> bool:
    """A program may have a host of its own. Many tools take a project's settings, and keep them."""
    single = (word.text for word in words if not re.search(r"\s", word.text))
    paths = _secrets_among(_TOKEN.findall(" ".join(single)))
    return any(_SENDER.search(program) or not _SETTINGS.search(path) for path in paths)


def _secrets_among(tokens: list[str]) -> Iterator[str]:
    pairs = zip(["", *tokens], tokens, strict=False)
    given = (token for before, token in pairs if not programs.LOGIN_OPTION.fullmatch(before))
    return filter(is_secret, given)
