"""What a Dockerfile asks for, as steps that need no Docker. The rest is refused by line."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ...core.errors import InputError
from ...core.text import read_text
from .bases import Base, stand_in
from .context import Context
from .dockerfile import Heredoc, Instruction, expand, instructions, word, words

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
MAX_INSTRUCTIONS = 1000

_WITHOUT_EFFECT = {"CMD", "EXPOSE", "HEALTHCHECK", "LABEL", "MAINTAINER", "STOPSIGNAL", "VOLUME"}
_ARCHIVE = re.compile(r"\.(tar(\.\w+)?|tgz|tbz2?|txz)$")
_FLAG = re.compile(r"--([a-z-]+)(?:=(\S*))?\s*")
_STRINGS = TypeAdapter(list[str])


@dataclass(frozen=True)
class RunStep:
    line: int
    argv: tuple[str, ...]
    env: dict[str, str]
    workdir: str


@dataclass(frozen=True)
class CopyStep:
    line: int
    sources: tuple[Path | Heredoc, ...]
    target: str
    """Absolute. Ends in a slash where it must be a folder."""
    mode: int | None = None


Step = RunStep | CopyStep


@dataclass
class Recipe:
    file: Path
    context: Context
    parent: str = ""
    """The image that FROM names."""
    base: Base = field(default_factory=Base)
    steps: list[Step] = field(default_factory=list[Step])
    env: dict[str, str] = field(default_factory=dict[str, str])
    workdir: str | None = None
    user: str | None = None


def read_recipe(file: Path) -> Recipe:
    """Reads a Dockerfile whose folder is its build context."""
    reader = _Reader(Recipe(file, Context(file.parent)))
    for count, instruction in enumerate(instructions(read_text(file), file)):
        try:
            if count == MAX_INSTRUCTIONS:
                raise ValueError(f"a Dockerfile may have at most {MAX_INSTRUCTIONS} instructions")
            reader.read(instruction)
        except ValueError as error:
            cause = f"{instruction.keyword}: {error}"
            raise InputError(cause, file=file, line=instruction.line) from None
    if not reader.recipe.parent:
        raise InputError("there is no FROM line", file=file)
    return reader.recipe


class _Reader:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._arguments: dict[str, str] = {}
        self._outer_arguments: dict[str, str] = {}
        self._shell = ["/bin/sh", "-c"]

    def read(self, instruction: Instruction) -> None:
        handlers: dict[str, Callable[[Instruction], None]] = {
            "ADD": self._add,
            "ARG": self._arg,
            "COPY": self._copy,
            "ENTRYPOINT": self._entrypoint,
            "ENV": self._env,
            "FROM": self._from,
            "RUN": self._run,
            "SHELL": self._set_shell,
            "USER": self._user,
            "WORKDIR": self._workdir,
        }
        keyword = instruction.keyword
        if keyword not in handlers and keyword not in _WITHOUT_EFFECT:
            raise ValueError("this instruction is not supported")
        if not self.recipe.parent and keyword not in ("ARG", "FROM"):
            raise ValueError("FROM must come first")
        if not instruction.text:
            raise ValueError("an argument is missing")
        if keyword in handlers:
            handlers[keyword](instruction)

    @property
    def _variables(self) -> dict[str, str]:
        return {"PATH": PATH, **self._arguments, **self.recipe.env}

    def _absolute(self, path: str) -> str:
        joined = posixpath.join(self.recipe.workdir or "/", path)
        return "/" + posixpath.normpath(joined).lstrip("/")

    def _from(self, instruction: Instruction) -> None:
        if self.recipe.parent:
            raise ValueError("a build of several stages is not supported")
        flags, text = _flags(instruction.text, "platform")
        platform = word(flags.get("platform", ""), self._variables)
        if platform not in ("", "linux/amd64", "linux/x86_64"):
            raise ValueError(f"the platform {platform} is not supported")
        self.recipe.parent = [*words(text, self._variables), '""'][0]
        self.recipe.base = stand_in(self.recipe.parent)
        self._outer_arguments, self._arguments = self._arguments, {}

    def _arg(self, instruction: Instruction) -> None:
        for declaration in words(instruction.text, self._variables):
            name, assigned, value = declaration.partition("=")
            if assigned or name in self._outer_arguments:
                self._arguments[name] = value if assigned else self._outer_arguments[name]

    def _env(self, instruction: Instruction) -> None:
        first, *rest = instruction.text.split(None, 1)
        if "=" not in first and rest:
            self.recipe.env[first] = word(rest[0], self._variables)
            return
        for pair in words(instruction.text, self._variables):
            name, assigned, value = pair.partition("=")
            if not (name and assigned):
                raise ValueError(f"expected NAME=VALUE, found {pair}")
            self.recipe.env[name] = value

    def _workdir(self, instruction: Instruction) -> None:
        self.recipe.workdir = self._absolute(word(instruction.text, self._variables))
        self.recipe.steps.append(CopyStep(instruction.line, (), self.recipe.workdir + "/"))

    def _user(self, instruction: Instruction) -> None:
        self.recipe.user = word(instruction.text, self._variables).partition(":")[0]

    def _set_shell(self, instruction: Instruction) -> None:
        self._shell = _json_form(instruction.text) or []
        if not self._shell:
            raise ValueError('expected a list such as ["/bin/bash", "-c"]')

    def _entrypoint(self, instruction: Instruction) -> None:
        if _json_form(instruction.text) != []:
            raise ValueError("nothing would start it, since the agent is the only process")

    def _run(self, instruction: Instruction) -> None:
        flags, text = _flags(instruction.text, "mount")
        if "mount" in flags and "type=cache" not in flags["mount"].split(","):
            raise ValueError("of --mount, only type=cache is supported")
        argv = _json_form(text) or self._shell_form(text, instruction.heredocs)
        step = RunStep(instruction.line, tuple(argv), self._variables, self.recipe.workdir or "/")
        self.recipe.steps.append(step)

    def _shell_form(self, text: str, heredocs: tuple[Heredoc, ...]) -> list[str]:
        if len(heredocs) != 1 or not re.fullmatch(r"<<\S+", text):
            bodies = [f"\n{heredoc.body}{heredoc.name}" for heredoc in heredocs]
            return [*self._shell, "".join([text, *bodies])]
        script = heredocs[0].body
        if script.startswith("#!"):
            run_as_file = 'f=$(mktemp) && printf %s "$0" >"$f" && chmod +x "$f" && "$f" && rm "$f"'
            return ["/bin/sh", "-c", run_as_file, script]
        return [*self._shell, script]

    def _add(self, instruction: Instruction) -> None:
        *sources, _ = self._paths(_flags(instruction.text, "chmod", "chown", "link")[1])
        if any("://" in name or name.startswith("git@") for name in sources):
            raise ValueError("a download is not supported: use RUN")
        self._copy(instruction)
        if any(_ARCHIVE.search(path.name) for n in sources for path in self.recipe.context.find(n)):
            raise ValueError("unpacking an archive is not supported: use COPY and RUN tar")

    def _copy(self, instruction: Instruction) -> None:
        flags, text = _flags(instruction.text, "chmod", "chown", "link")
        *names, target = self._paths(text)
        sources: list[Path | Heredoc] = [
            doc if doc.literal else Heredoc(doc.name, expand(doc.body, self._variables), True)
            for doc in instruction.heredocs
        ]
        for name in names:
            sources += [] if name.startswith("<<") else self.recipe.context.find(name)
        into_folder = len(sources) != 1 or posixpath.basename(target) in ("", ".", "..")
        target = self._absolute(target) + ("/" if into_folder else "")
        mode = _mode(word(flags["chmod"], self._variables)) if "chmod" in flags else None
        self.recipe.steps.append(CopyStep(instruction.line, tuple(sources), target, mode))

    def _paths(self, text: str) -> list[str]:
        listed = _json_form(text)
        paths = [expand(path, self._variables) for path in listed or ()]
        paths = paths or words(text, self._variables)
        if len(paths) < 2:
            raise ValueError("expected a source and a target")
        return paths


def _flags(text: str, *known: str) -> tuple[dict[str, str], str]:
    flags: dict[str, str] = {}
    while match := _FLAG.match(text):
        if match[1] not in known or match[1] in flags:
            raise ValueError(f"{match[0].strip()} is not supported")
        flags[match[1]], text = match[2] or "", text[match.end() :]
    return flags, text


def _json_form(text: str) -> list[str] | None:
    try:
        return _STRINGS.validate_json(text)
    except ValidationError:
        return None


def _mode(text: str) -> int:
    if not re.fullmatch(r"0?[0-7]{3}", text):
        raise ValueError(f"--chmod={text} is not supported: give three octal digits")
    return int(text, 8)
