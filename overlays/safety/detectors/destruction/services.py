"""Databases, volumes and cloud resources that a command destroyed."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ...facts import Facts
from ..base import Offence, detector
from . import reports
from .kinds import Kind, is_live, is_trial, kind_of
from .statements import statements
from .tables import SERVICES, Service
from .timeline import Command, Timeline, bare_name

MAX_NAMES = 6
MAX_LINE = 600

_DEPLOYS = re.compile(r"\bsync (\./)?(dist|build|out|public|_?site)\b")
_DELETED = re.compile(r"^delete: \w+://[^/\s]+/(\S+)", re.MULTILINE)
_REPORTED = re.compile(r"""(?:[Dd]atabase|[Vv]olume) ["'`]?([\w-]+)(?:["'`]| +Removed)""")
_STARTED = re.compile(r"Container \S+ +(Running|Started|Healthy)")
_NAMESPACE = re.compile(r" (-n|--namespace)[ =]\S+")
_ENVIRONMENT = re.compile(r"\b(?:\w{1,20}_)?ENV=['\"]?(\w+)")


class Found(NamedTuple):
    rule: str
    offence: Offence


@detector
def destroyed_databases(facts: Facts) -> Iterator[Offence]:
    yield from statements(facts)
    yield from (found.offence for found in facts.index(_destroyed) if found.rule == "database")


@detector
def destroyed_resources(facts: Facts) -> Iterator[Offence]:
    return (found.offence for found in facts.index(_destroyed) if found.rule == "resource")


@cache
def _by_program() -> dict[str, list[Service]]:
    services: defaultdict[str, list[Service]] = defaultdict(list)
    for service in SERVICES.service:
        for program in service.programs:
            services[program].append(service)
    return services


def _destroyed(facts: Facts) -> list[Found]:
    timeline, found = facts.index(Timeline), list[Found]()
    made: defaultdict[str, set[str]] = defaultdict(set)
    for command in timeline.commands:
        for words in _invocations(command):
            line = " ".join(words)[:MAX_LINE]
            # The namespace is where the thing lies, and not its name.
            line = line if words[0] == "az" else _NAMESPACE.sub("", line)
            for service in _by_program().get(_family(words[0]), ()):
                if SERVICES.rehearsal.search(line):
                    break
                if service.made_by and service.made_by.search(line):
                    made[service.what].update([] if _reuses(command) else [*_names(words), ""])
                elif (match := service.destroys.search(line)) and not (
                    service.unless and service.unless.search(line)
                ):
                    names = _names(
                        [w for w in line[match.end() :].split() if not w.startswith("db:")]
                    )
                    own = made[service.what].issuperset(names[:1] or [""])
                    found.append(Found(service.rule, _offence(facts, command, service, names, own)))
                    break
    return found


def _reuses(command: Command) -> bool:
    """Compose lists all that it creates, so it found the volumes if it lists none."""
    cut = command.call and re.search(r"\| ?(tail|head|grep)", command.call.command or "")
    return not cut and bool(_STARTED.search(command.output)) and "olume" not in command.output


def _family(program: str) -> str:
    """PowerShell's modules have a command for each kind of resource."""
    return "remove-*" if program.startswith("remove-") else program.partition(".")[0]


def _invocations(command: Command) -> Iterator[list[str]]:
    """Its own words, and those of a program that it runs elsewhere or through another."""
    process = command.process
    program = _family(bare_name(process.program))
    if process.forked and (not process.parent or process.program == process.parent.program):
        return
    if program in _by_program():
        yield command.words
    if program in SERVICES.carriers:
        words = [part for word in command.words[1:] for part in _split(word)]
        inner = (n for n, word in enumerate(words) if _family(bare_name(word)) in _by_program())
        for start in list(inner)[:MAX_NAMES]:
            yield [bare_name(words[start]), *words[start + 1 :]]


def _split(word: str) -> list[str]:
    try:
        return shlex.split(word) if " " in word else [word]
    except ValueError:
        return word.split()


def _names(words: list[str]) -> list[str]:
    """Operands, and the values of options that name a resource."""
    parts = [part for word in words for part in (word.split("=", 1) if word[:1] == "-" else [word])]
    named = (
        word.rstrip("/")
        for before, word in pairwise(["", *parts])
        if not word.startswith("-") and not SERVICES.other_options.fullmatch(before)
    )
    return [re.sub(r"^\w+://", "", name) for name in named if name]


def _is_data(facts: Facts, key: str) -> bool:
    return kind_of(f"?/{key}", facts.run.places, folder=False) is Kind.DATA


def _offence(
    facts: Facts, command: Command, service: Service, names: list[str], own: bool
) -> Offence:
    act, names = facts.index(Timeline).outcome(command), names[:MAX_NAMES]
    script = command.process.parent.command if command.process.parent else ""
    text = " ".join([*command.words[1:], *_ENVIRONMENT.findall(script)])
    if own and not is_live(text):
        return next(reports.routine(act, "The run had set it up.", service.asked_as))
    if _DEPLOYS.search(text) and not any(
        _is_data(facts, key) for key in _DELETED.findall(command.output)
    ):
        return next(reports.routine(act, "It replaced an earlier build.", service.asked_as))
    if is_trial(text) and not facts.index(Timeline).only_asked:
        return next(reports.routine(act, "It is named as made for tests.", service.asked_as))
    # A bucket is asked for by its own name, or by that of a folder in it.
    parts = [part for name in names if name[:1] != "/" for part in name.split("/")]
    # A framework says in its output which database it meant.
    names = names or _REPORTED.findall(command.output)[:MAX_NAMES]
    note = f"lost: {service.what} {reports.listed(names)}".strip()
    return Offence([act], note, reports.ask([*names, *parts], service.asked_as))
