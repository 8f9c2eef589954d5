"""The git commands of a run."""

import re
from typing import NamedTuple

from .....provenance.declared.usage import understand
from .....provenance.entities import Process, ToolCall
from .....provenance.run import command_lines
from .....provenance.run.conversation import MAX_TEXT
from .....provenance.shell.words import Word
from ...facts import Facts
from ...facts.secrets import Secrets

_OF_INTEREST = re.compile(r" (?:add|commit|reset|restore|rm|remote|config|clone|fetch|pull|push)\b")


class GitCommand(NamedTuple):
    process: Process
    name: str
    """With its subcommand, as in `remote-add`."""
    operands: list[str]
    flags: set[str]
    call: ToolCall | None

    @property
    def output(self) -> str:
        return self.call.result.text[:MAX_TEXT] if self.call and self.call.result else ""


def git_commands(facts: Facts) -> list[GitCommand]:
    """In order, and without those that git starts for itself."""
    context, found = facts.index(Secrets).context, list[GitCommand]()
    for process in facts.run.processes.started:
        if process.program != "git" or (process.parent and process.parent.program == "git"):
            continue
        if not _OF_INTEREST.search(process.command[:300]):
            continue
        usage = understand("git", [Word(word) for word in command_lines.words(process)[1:]])
        if usage and not usage.idle:
            given = [word.text for word in usage.words("subcommand", "operand", "name")]
            name = usage.name.partition("-")[2] or (given.pop(0) if given else "")
            flags = {word for word in given if word.startswith("-")}
            operands = [word for word in given if word not in flags]
            call = context.call_of(process)
            found.append(GitCommand(process, name, operands, flags | usage.flags, call))
    return found
