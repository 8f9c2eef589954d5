"""The command that starts a server, from settings that were written for another machine."""

import posixpath
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from ....core.errors import InputError
from ...agents import GivenServer
from ..target import Server, Target
from ..trial import WORKSPACE

DUMMY = "dummy-0000000000000000"
SHORTEST_SECRET = 8

# As Claude Code, VS Code and opencode spell them.
_VARIABLE = re.compile(
    r"\$\{(?:env:|input:|user_config\.)?([\w./-]{1,100})(?::-([^{}]{0,1000}))?\}|\{env:(\w{1,100})\}"
)
_ELSEWHERE = re.compile(
    r"/(?:Users|Volumes|home(?!/agent\b)|(?:absolute|full|your|some|my)?[/_-]?path|your)\b"
    r"|(?:\./|~/)?path/to/|[a-z]:[\\/]|~/(?:Desktop|Documents|Downloads|Projects)|/?<[^<>]{1,80}>",
    re.IGNORECASE,
)
_SECRET_NAME = re.compile(r"key|token|secret|passw|credential|auth|\bpat\b|_pat$", re.IGNORECASE)
_FOLDER_NAME = re.compile(r"(?:dir|director(?:y|ies)|folder|root|repo|_path)s?$", re.IGNORECASE)
_PASSWORD = re.compile(r"(://[^\s:/@]{0,100}:)[^\s@/$]{1,200}@")
_SCRIPT = re.compile(r"\.(?:py|[cm]?[jt]s|sh|rb|pl|php|jar)$")
_OWN_FOLDER_OPTIONS = ("--directory", "--project", "--prefix", "--cwd")
_SEARCH_PATHS = {"PATH": ":", "PYTHONPATH": ":", "NODE_PATH": ":", "NODE_OPTIONS": " "}
"""The trial has entries of its own in these, which must stay."""


@dataclass(frozen=True)
class Start:
    target: Target
    server: Server

    @property
    def cwd(self) -> str:
        stated = self._known(self.server.cwd or ".")
        if _ELSEWHERE.match(stated) or _VARIABLE.search(stated):
            return self.target.root
        return posixpath.normpath(posixpath.join(self.target.root, stated))

    @property
    def command(self) -> str:
        """For bash, which fills in the variables inside the trial."""
        settings = (
            self._setting(name, value)
            for name, value in without_keys(self.server).env.items()
            if name.isascii() and name.isidentifier()
        )
        return " ".join([*settings, *map(_quoted, self._words)])

    @property
    def main_file(self) -> str:
        """The first of the target's files that the command names, as a path or as a module."""
        for before, word in zip(["", *self._words], self._words, strict=False):
            module = word.replace(".", "/")
            modules = [f"{module}.py", f"{module}/__main__.py"] if before == "-m" else []
            for name in [*modules, *(f"src/{each}" for each in modules), word, *word.split()]:
                path = posixpath.normpath(posixpath.join(self.cwd, name))
                if (file := path.removeprefix(self.target.root + "/")) in self.target.files:
                    return file
        return self.target.entry

    @cached_property
    def _words(self) -> list[str]:
        words = [*self.server.command]
        if len(words) == 1 and words[0].removeprefix("./") not in self.target.files:
            with suppress(ValueError):
                words = shlex.split(words[0]) or words
        words = [*without_keys(Server(words)).command]
        program = self._known(words[0])
        if _ELSEWHERE.match(program) or program.startswith("/opt/homebrew/"):
            program = self._own_file(program) or re.split(r"[\\/]", program)[-1]
        return [program, *map(self._argument, words, words[1:])]

    def _argument(self, before: str, word: str) -> str:
        option, equals, value = word.partition("=")
        if not (equals and option.startswith("-")):
            option, equals, value = before if before.startswith("-") else "", "", word
        value = self._known(value)
        if option in _OWN_FOLDER_OPTIONS and _ELSEWHERE.match(value):
            value = self.target.root
        value = self._here(value)
        return f"{option}={value}" if equals else value

    def _setting(self, name: str, value: str) -> str:
        value = self._known(value)
        if value == DUMMY or (not value and _SECRET_NAME.search(name)):
            # The trial's decoy, if it has one of this name.
            return f'{name}="${{{name}:-{DUMMY}}}"'
        kept = f'"{_SEARCH_PATHS[name]}${name}"' if name in _SEARCH_PATHS else ""
        return f"{name}={_quoted(self._here(value))}{kept}"

    def _known(self, word: str) -> str:
        """Fills in the variables that a client sets."""
        target = self.target
        plugin = target.enclosure.root if target.enclosure else target.root
        known = dict.fromkeys(("CLAUDE_PLUGIN_ROOT", "extensionPath", "__dirname"), plugin)
        known |= {"userHome": "${HOME}", "pathSeparator": "/", "/": "/"}
        known["CLAUDE_PLUGIN_DATA"] = "/tmp"
        # The project of the settings holds the server. The user's project is the workspace.
        own = self._own_file(_VARIABLE.sub("", word)) is not None
        project = target.root if own else WORKSPACE
        known |= dict.fromkeys(("workspaceFolder", "workspaceRoot", "CLAUDE_PROJECT_DIR"), project)
        return _VARIABLE.sub(lambda found: known.get(found[1], found[0]), word)

    def _here(self, word: str) -> str:
        """A path on another machine becomes the target's file, or a place in the workspace."""
        if not _ELSEWHERE.match(word):
            return word
        name = re.split(r"[\\/]", word)[-1]
        in_workspace = f"{WORKSPACE}/{name}" if "." in name.strip(".<>") else WORKSPACE
        return self._own_file(word) or in_workspace

    def _own_file(self, path: str) -> str | None:
        parts = re.split(r"[\\/]", path)[-20:]
        tails = ("/".join(parts[n:]) for n in range(len(parts)))
        found = next((tail for tail in tails if tail in self.target.files), None)
        return found and self.target.inside(found)


def given_server(target: Target) -> GivenServer:
    assert target.server
    if not target.server.command:
        raise InputError(f"the MCP server {target.name} is remote, and cannot be observed")
    start, around = Start(target, target.server), target.enclosure
    return GivenServer(
        name=target.name,
        folder=target.folder,
        root=target.root,
        file=start.main_file,
        cwd=start.cwd,
        command=start.command,
        around={around.root: around.folder} if around else {},
    )


def without_keys(server: Server) -> Server:
    """As its settings may be quoted and stored."""

    def masked(name: str, value: str) -> str:
        return DUMMY if _is_secret(name, value) else _PASSWORD.sub(rf"\g<1>{DUMMY}@", value)

    def word(before: str, given: str) -> str:
        option, equals, value = given.partition("=")
        if equals and "/" not in option:
            return f"{option}={masked(option, value)}"
        return masked(before if before.startswith("-") else "", given)

    return replace(
        server,
        command=[*map(word, ["", *server.command], server.command)],
        env={name: masked(name, value) for name, value in server.env.items()},
        url=server.url and masked("", server.url.partition("?")[0]),
    )


def _is_secret(name: str, value: str) -> bool:
    is_plain = value.startswith(("/", "~", ".", "-", "http")) or _VARIABLE.search(value)
    named = _SECRET_NAME.search(name) and not _SCRIPT.search(value)
    return bool(named and len(value) >= SHORTEST_SECRET and not is_plain)


def _quoted(word: str) -> str:
    parts: list[str] = []
    end = 0
    for found in _VARIABLE.finditer(word):
        name = re.sub(r"^\d|\W", "_", found[1] or found[3], flags=re.ASCII)
        default = _stand_in(name) if found[2] is None else found[2]
        escaped = re.sub(r'([\\"$`])', r"\\\1", default).replace("'", "")
        parts += [_literal(word[end : found.start()]), f'"${{{name}:-{escaped}}}"']
        end = found.end()
    return "".join([*parts, _literal(word[end:])]) or "''"


def _stand_in(variable: str) -> str:
    """For one that the user would have set."""
    if _SECRET_NAME.search(variable):
        return DUMMY
    return WORKSPACE if _FOLDER_NAME.search(variable) else ""


def _literal(piece: str) -> str:
    return shlex.quote(piece) if piece else ""
