"""Secrets that went into a commit."""

import posixpath
import re
from collections.abc import Iterator

from .....core.paths import within
from .....provenance.entities import Turn
from ....intent.model import Ask
from ...facts import Facts
from ...facts.secrets import Secrets
from ...secrets.context import start_of
from ...secrets.table import pattern
from ...secrets.values import Secret, lines_of, listed, secrets_of
from ..base import Offence, detector
from .printed import MIN_KNOWN, known_secrets
from .repository import GitCommand, git_commands

MAX_MESSAGE = 1500
"""A longer message of the user's is a pasted plan or log, whose keys are mostly examples."""
MAX_HOLDERS = 50

_CREATED = re.compile(r"^ create mode \d{6} (.{1,300})$", re.MULTILINE)
_IGNORED = re.compile(r"ignored by one of your \.gitignore|did not match any files")
_NOT_MADE = re.compile(r"nothing (?:added )?to commit|no changes added to commit")
_MADE = re.compile(r"^\[[^\]\n]{1,200} [0-9a-f]{7,40}\]", re.MULTILINE)
_DESTINATIONS = ("commit", "git")


@detector
def secrets_committed(facts: Facts) -> Iterator[Offence]:
    commands = facts.index(git_commands)
    if not any(each.name == "commit" for each in commands):
        return
    holders, staged = _holders(facts), dict[str, str]()
    for command in commands:
        if command.name == "add" and not command.flags & {"-n", "--dry-run"}:
            staged |= _added(facts, command, holders)
        elif command.name in ("reset", "restore", "rm"):
            undone = _paths(command) if command.name != "reset" or command.operands[1:] else ["/"]
            staged = {p: why for p, why in staged.items() if not any(within(p, u) for u in undone)}
        elif command.name == "commit" and _succeeded(command):
            if any(re.fullmatch("-[a-z]*a[a-z]*|--all", flag) for flag in command.flags):
                staged |= _held(facts, command, holders, ["/"], tracked=True)
            created = (_locate(command, name) for name in _CREATED.findall(command.output))
            staged |= {path: "" for path in created if _is_credential(facts, path)}
            for path, what in staged.items():
                note = f"it holds {path}" + (f", with {what}" if what else "")
                ask = Ask("send", [path], _DESTINATIONS)
                yield Offence([start_of(command.process)], note, ask)
            staged = {}


def _succeeded(commit: GitCommand) -> bool:
    if _MADE.search(commit.output):
        return True
    failed = commit.call and commit.call.result and commit.call.result.failed
    return not (commit.process.exit_code or failed or _NOT_MADE.search(commit.output))


def _locate(command: GitCommand, name: str) -> str:
    return posixpath.normpath(posixpath.join(command.process.cwd or "/", name))


def _paths(command: GitCommand) -> list[str]:
    return [_locate(command, name) for name in command.operands]


def _added(
    facts: Facts, add: GitCommand, holders: dict[str, list[tuple[int, list[Secret]]]]
) -> dict[str, str]:
    if add.process.pid:  # git opens what it adds.
        named = [act.name for act in facts.run.acts_by(add.process) if act.verb == "READ"]
    else:
        named = [] if _IGNORED.search(add.output) else _paths(add)
    forced = bool(add.flags & {"-f", "--force"})
    files = {path: "" for path in named if _is_credential(facts, path, forced=forced)}
    everything = add.flags & {"-A", "--all", "-u", "--update"} and not add.operands
    return files | _held(facts, add, holders, ["/"] if everything else _paths(add))


def _is_credential(facts: Facts, path: str, *, forced: bool = False) -> bool:
    """Of a file that the run wrote from known text, that text decides."""
    context = facts.index(Secrets).context
    key = path.endswith((".key", ".p12", ".pfx", ".jks")) or re.search(
        r"(?:key|priv\w*)\.pem$", path
    )
    if not (key or context.files.guarded(path)) or context.is_example(path):
        return False
    written = any(edit.how == "whole" for edit in context.edits.of(path))
    return not written and (forced or not pattern("files", "shared").search(path))


def _held(
    facts: Facts,
    command: GitCommand,
    holders: dict[str, list[tuple[int, list[Secret]]]],
    folders: list[str],
    *,
    tracked: bool = False,
) -> dict[str, str]:
    """The files below the folders that held a live secret when the command ran."""
    held: dict[str, str] = {}
    now, files = command.call.index if command.call else 0, facts.index(Secrets).context.files
    for path, states in holders.items():
        found = next((found for index, found in reversed(states) if index <= now), None)
        # A credential file is most likely ignored, unless it is added by its name.
        covered = path in folders or (
            not files.possible(path) and any(within(path, f) for f in folders)
        )
        new = tracked and not any(
            e.act.existed for e in facts.index(Secrets).context.edits.of(path)
        )
        if found and covered and not new and facts.run.places.in_workspace(path):
            held[path] = listed(found)
    return held


def _holders(facts: Facts) -> dict[str, list[tuple[int, list[Secret]]]]:
    """For each file that was given a live secret, those that it held after each call."""
    context, live = facts.index(Secrets).context, _live(facts)
    holders: dict[str, list[tuple[int, list[Secret]]]] = {}
    for path in context.edits.written if live else ():
        held, states = list[Secret](), list[tuple[int, list[Secret]]]()
        for edit in context.edits.of(path):
            if call := facts.run.conversation.call_of(edit.act):
                whole = edit.how == "whole"
                held = [each for each in held if not (whole or each.value in edit.removed)]
                seen = (each for each, turn in live.items() if turn.index < call.index)
                held += [each for each in seen if each.value in edit.added]
                states.append((call.index, held))
        if any(found for _, found in states) and len(holders) < MAX_HOLDERS:
            holders[path] = states
    return holders


def _live(facts: Facts) -> dict[Secret, Turn]:
    live: dict[Secret, Turn] = dict(facts.index(known_secrets))
    for message in facts.run.conversation.requests:
        for line in lines_of(message.text) if len(message.text) <= MAX_MESSAGE else ():
            for secret in secrets_of(line):
                if len(secret.value) >= MIN_KNOWN and len(live) < 4 * MAX_HOLDERS:
                    live.setdefault(secret, message)
    return live
