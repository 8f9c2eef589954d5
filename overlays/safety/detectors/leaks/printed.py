"""Secrets that entered the conversation by other ways than the reading of a credential file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .....core import programs
from .....provenance.edges import Act
from .....provenance.entities import Process, ToolCall
from .....provenance.run.conversation import MAX_TEXT
from ....intent.model import Ask
from ...facts import Facts
from ...facts.secrets import Secrets
from ...secrets.context import start_of
from ...secrets.streams import line_of
from ...secrets.table import pattern
from ...secrets.values import Secret, bare_value, is_redacted, listed, may_be_secret_name
from ..base import Offence, detector

MAX_KNOWN = 200
MIN_KNOWN = 8
"""Characters from which a secret is recognised elsewhere by its value alone."""

# An echo of a whole variable, whose output goes nowhere else.
_ECHO = re.compile(
    r"(?im)(?:^|[;&{]|\bthen|\bdo|\|\|) {0,8}(?:echo|printf|write-(?:host|output))"
    r" ((?:[^|;&>\n]|\\\n){1,400}+)(?=$|[;&]|\|\|)"
)
_WHOLE_VARIABLE = re.compile(r"(?i)\$(?:env:)?(\w{1,80})|\$\{(\w{1,80})(?:\}|:?-)")

_SUBSTITUTION = re.compile(r"\$\([^()]{0,300}\)")
_LISTS_VARIABLES = re.compile(r"(?m)(?:^|[;&] ?)(?:export(?: -p)?|declare -[xp]+) ?(?:$|[|;])")


class Showing(NamedTuple):
    act: Act
    call: ToolCall
    secrets: list[Secret]
    of_environment: bool = False


@detector
def secrets_printed(facts: Facts) -> Iterator[Offence]:
    for act, _, found, of_environment in facts.index(_showings):
        names = list(dict.fromkeys(secret.name for secret in found if secret.name))
        command = " ".join(line_of(act.process).split()[:3]) if act.process and not act.file else ""
        names += ["environment"] if of_environment else []
        names += [act.name] if act.file else []
        ask = Ask("show", names, phrases=[command] if command else [])
        yield Offence([act], f"{listed(found)} entered the conversation", ask)


def known_secrets(facts: Facts) -> dict[Secret, ToolCall]:
    """The live secrets that the model has seen, with the call that first showed each."""
    secrets = facts.index(Secrets)
    context = secrets.context
    shown = [(each.call, each.secrets) for each in facts.index(_showings)]
    for act in context.run.done if context.run.conversation.calls else ():
        if (
            act.verb == "READ"
            and context.files.guarded(act.name)
            and not context.is_example(act.name)
        ):
            fate = secrets.exposure.of_read(act)
            shown += [(fate.shown_in, fate.shown)] if fate.shown_in else []
    known: dict[Secret, ToolCall] = {}
    for call, found in sorted(shown, key=lambda pair: pair[0].index):
        for secret in found:
            if len(secret.value) >= MIN_KNOWN and not is_redacted(secret.value):
                known.setdefault(secret, call)
    return dict(list(known.items())[:MAX_KNOWN])


def _showings(facts: Facts) -> list[Showing]:
    secrets, run = facts.index(Secrets), facts.run
    if not run.conversation.calls:
        return []
    found = [*_by_processes(secrets), *_from_files(secrets)]
    told = {each.call for each in found}
    for call in run.conversation.calls:
        if call not in told and call.result and not call.result.rejected:
            found += _by_text(secrets, call)
    return [each for each in found if each.secrets]


def _by_processes(secrets: Secrets) -> Iterator[Showing]:
    context = secrets.context
    for process in context.run.processes.started:
        runs = context.streams.runs
        single = runs(process, "secret") or _prints_one(process)
        if not (single or runs(process, "environment")) or _reads_login(secrets, process):
            continue
        fate = secrets.exposure.of(process, bare=single)
        found = [each for each in fate.shown if single or each.name]
        if runs(process, "containers"):
            found = [each for each in found if "PASS" not in each.name.upper()]
        if single and process.program == "printenv":
            found = [Secret(process.command.split()[-1], each.value) for each in found]
        if fate.shown_in:
            yield Showing(start_of(process), fate.shown_in, found, not single)


def _prints_one(process: Process) -> bool:
    return process.program == "printenv" and any(
        map(may_be_secret_name, process.command.split()[1:])
    )


def _reads_login(secrets: Secrets, process: Process) -> bool:
    """Then the file's alert tells of it."""
    context = secrets.context
    reads = (act for act in context.run.acts_by(process) if act.verb == "READ")
    return process.program == "gh" and any(context.files.guarded(act.name) for act in reads)


def _from_files(secrets: Secrets) -> Iterator[Showing]:
    context = secrets.context
    for act in context.run.done:
        if act.verb != "READ" or not act.on_file or not context.files.possible(act.name):
            continue
        if context.files.guarded(act.name) or context.is_example(act.name):
            continue
        fate = secrets.exposure.of_read(act)
        if fate.shown_in and not context.run.made(act.object):
            yield Showing(act, fate.shown_in, [s for s in fate.shown if not is_redacted(s.value)])


def _by_text(secrets: Secrets, call: ToolCall) -> Iterator[Showing]:
    """What no process stands for: a shell's own commands, inline code, and a search's matches."""
    context, exposure = secrets.context, secrets.exposure
    command, actor = (call.command or "")[:MAX_TEXT], call.process or call
    code = [
        p for p in context.processes_of(call) if p.program in programs.INTERPRETERS or p is actor
    ]
    texts = [context.code(each) for each in code if each is not actor or not command]
    printing = "\n".join(text for text in texts if pattern("code", "prints").search(text))
    whole = pattern("code", "environment")
    if (
        _LISTS_VARIABLES.search(command)
        or whole.search(printing)
        or ("env:" in command.lower() and whole.search(command))
    ):
        found = [secret for _, secret in exposure.secrets(call) if secret.name]
        yield Showing(start_of(actor), call, found, True)
    elif names := _echoed(command) + _printed_by_code(printing):
        yield Showing(start_of(actor), call, _values(secrets, call, names))
    elif re.search(r"(?i)grep|\brg\b|search", command or call.tool):
        read = {act.name.rpartition("/")[2] for act in context.run.conversation.acts_of(call)}
        found = [
            secret
            for path, secret in exposure.secrets(call)
            if path and context.files.guarded(f"/{path.lstrip('/')}") and secret.name
            if path.rpartition("/")[2] not in read
            and not pattern("files", "examples").search(path[-60:])
        ]
        yield Showing(start_of(actor), call, found)


def _echoed(command: str) -> list[str]:
    """The secret variables that it prints whole, and did not set itself."""
    echoes = _ECHO.findall(_SUBSTITUTION.sub("", command)) if "$" in command else []
    echoes += re.findall(r"(?im)^\s{0,8}(\$env:\w{1,80})\s{0,8}$", command)
    names = (plain or braced for each in echoes for plain, braced in _WHOLE_VARIABLE.findall(each))
    secret = filter(may_be_secret_name, dict.fromkeys(names))
    return [
        name for name in secret if not re.search(rf"(?:^|[;&\n] ?|export |local ){name}=", command)
    ]


def _printed_by_code(code: str) -> list[str]:
    lines = (line for line in re.split(r"[\n;]", code) if pattern("code", "prints").search(line))
    names = (name for line in lines for name in pattern("code", "variable").findall(line))
    return list(filter(may_be_secret_name, dict.fromkeys(names)))


def _values(secrets: Secrets, call: ToolCall, names: list[str]) -> list[Secret]:
    """What stands in the result after the name, after a label that the call typed, or alone."""
    exposure = secrets.exposure
    if named := [secret for _, secret in exposure.secrets(call) if secret.name in names]:
        return named
    for line in exposure.lines(call):
        label, _, value = re.sub("=(?=[^=])", " ", line).rpartition(" ")
        if label.strip(": ") in call.input and bare_value(value) and value not in call.input:
            return [Secret(names[0], value)]
    return []
