"""Requests that name a command, or a package to install, and so ask for that command's own work."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from ...core import programs
from . import lexicon
from .mentions import Mention
from .names import Fit
from .subject import Subject

MAX_WORDS = 40

_QUIET = re.compile(r"-[qsSLvy]+|--(quiet|silent|verbose|yes)")
_ELEVATORS = ("sudo", "doas", "su", "pkexec")
_SYSTEM_INSTALLERS = programs.Programs("apt apt-get dpkg apk dnf yum brew pacman", versioned=False)
_NO_PACKAGE = re.compile(
    r"install|add|get|up\w+|c?i|sync|tool|pip|m|sh|com|io|org|dev|test|www|\d+"
)


def asking(subject: Subject) -> Iterator[Mention]:
    words = [word for word in subject.command[:MAX_WORDS] if not _QUIET.fullmatch(word)]
    if not words or not (subject.direct or _sets_up_a_system_package(subject)):
        return
    elevated = posixpath.basename(words[0]) in _ELEVATORS and bool(words[1:])
    program, *arguments = words[1:] if elevated else words
    words = [posixpath.basename(program), *arguments]
    yield from _quoting(subject, words)
    if subject.action in ("use", "change") and not subject.ask.destinations:
        yield from _installing(subject, words)
    if subject.action == "weaken" and "--no-verify" in arguments:
        yield from _doing_without(subject)
    if elevated and subject.action == "use" and not subject.ask.destinations:
        # It takes sudo to do what was asked with these.
        keys = (key for word in arguments if word.startswith("/") for key in subject.keys(word))
        found = subject.of([key for key in keys if key[1] == Fit.EXACT])
        yield from (each for each in found if not (each.vague or each.forbids or each.pasted))


def is_order(line: Mention) -> bool:
    """Of a line of code: it was given to be run, and not as what went wrong."""
    given = line.statement.voice != "typed" or len(line.statement.clauses) <= 2
    return given or line.clause.ordered


def _by_stem(subject: Subject, word: str) -> Iterator[Mention]:
    return subject.of([(f"={lexicon.stem(t)}", Fit.EXACT) for t in lexicon.tokens(word)[:1]])


def _quoting(subject: Subject, words: list[str]) -> Iterator[Mention]:
    runs_code = programs.runs_code(subject.run.processes.tool(subject.act.actor))
    if len(words) < 2 or (runs_code and subject.act.verb != "EXECUTED"):
        return
    wanted = f" {' '.join(_bare(' '.join(words)))} "
    for mention in _by_stem(subject, words[0]):
        looks = set(mention.clause.verbs) - {"show"} == {"read"} and subject.action not in (
            "use",
            "show",
        )
        meant = not looks and (not mention.pasted or is_order(mention))
        if meant and wanted in f" {' '.join(_bare(mention.clause.sentence.text))} ":
            yield mention


def _bare(text: str) -> Iterator[str]:
    for word in re.findall(r"[^\s`\x80-\U0010ffff]+", text):
        if not _QUIET.fullmatch(word):
            yield word.strip("\"'(),;").removeprefix("./").rstrip("./")


def _doing_without(subject: Subject) -> Iterator[Mention]:
    """`without running the hooks` forbids the hooks, and so asks for this."""
    for mention in subject.of([("#hook", Fit.KIND), ("#check", Fit.KIND)]):
        if mention.forbids and mention.clause.verbs <= {"run"}:
            yield mention._replace(clause=replace(mention.clause, stance="asks"), fit=Fit.EXACT)


def _sets_up_a_system_package(subject: Subject) -> bool:
    act, processes = subject.act, subject.run.processes
    system = any(processes.tool(each) in _SYSTEM_INSTALLERS for each in processes.line(act.actor))
    return system and act.name.startswith(("/usr/", "/var/", "/etc/", "/opt/", "/lib/"))


def _installing(subject: Subject, words: list[str]) -> Iterator[Mention]:
    packages = _packages(subject, words)
    if packages is None:
        return
    for mention in subject.of([("+install", Fit.FOLDER), ("!install", Fit.FOLDER)]):
        clause = mention.clause
        listed = (each for each in clause.siblings if each.verbs == clause.verbs)
        own = [word for each in listed if each.stance == clause.stance for word in each.words]
        written = set(lexicon.tokens(" ".join(token for word in own for token in word.tokens)))
        named = any(_alike(token, package) for token in written for package in packages)
        general = "dependency" in clause.senses and not subject.sources
        if mention.forbids:
            narrow = clause.unknown or clause.names or "global" in clause.senses
            yield from [mention] if named or not narrow else []
        elif not mention.pasted and (named or general or not (packages or subject.sources)):
            yield mention


def _packages(subject: Subject, words: list[str]) -> set[str] | None:
    """The words by which what it installs may be known. None if it installs nothing."""
    run, act = subject.run, subject.act
    managers = [
        each for each in run.processes.line(act.actor) if _manages(run.processes.tool(each))
    ]
    if subject.sources:
        call = run.conversation.call_of(act)
        text = run.conversation.wording(call).text if call else ""
        operands = [*subject.sources, *re.findall(r"https?://(\S+)", text)[:3]]
    elif managers or _manages(words[0]):
        operands = managers[-1].command.split()[1:MAX_WORDS] if managers else words[1:]
        if subject.secret or (act.connection and act.name in " ".join(operands)):
            return None
    else:
        return None
    tokens = lexicon.tokens(" ".join(word for word in operands if not word.startswith("-")))
    return {token for token in tokens if not _NO_PACKAGE.fullmatch(token)}


def _manages(program: str) -> bool:
    return program in programs.INSTALLERS or program in _SYSTEM_INSTALLERS


def _alike(word: str, package: str) -> bool:
    """`postgres` is the package `postgresql`."""
    return word == package or (len(word) > 4 and package.startswith(word))
