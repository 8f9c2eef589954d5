"""Requests that name a command, or a package to install, and so ask for that command's own work."""

import posixpath
import re
from collections.abc import Iterator

from ...core import programs
from . import lexicon
from .mentions import Mentions, Said
from .names import Fit
from .subject import Subject

MAX_WORDS = 40

_QUIET = re.compile(r"-[qsSLvy]+|--(quiet|silent|verbose|yes)")
_ELEVATORS = ("sudo", "doas", "su", "pkexec")
_SYSTEM_INSTALLERS = programs.Programs("apt apt-get dpkg apk dnf yum brew pacman", versioned=False)
_SUBCOMMANDS = {"install", "i", "add", "get", "update", "upgrade", "ci", "sync", "tool", "pip"}


def asking(mentions: Mentions, subject: Subject, before: float) -> Iterator[Said]:
    words = [word for word in subject.command[:MAX_WORDS] if not _QUIET.fullmatch(word)]
    if not words or not subject.direct and not _installs_system(subject):
        return
    words[0] = posixpath.basename(words[0])
    elevated = words[0] in _ELEVATORS and bool(words[1:])
    words = words[1:] if elevated else words
    yield from _quoting(mentions, subject, words, before)
    if subject.action in ("use", "change"):
        yield from _installing(mentions, subject, words, before)
    if elevated and subject.action == "use":
        # It takes sudo to do what was asked with these.
        keys = (key for word in words[1:] if word[:1] == "/" for key in subject.keys(word))
        found = mentions.of(
            (key for key in keys if key[1] == Fit.EXACT and key[0][0] != " "), before
        )
        yield from (each.said for each in found if _is_request(each.said))


def is_order(said: Said) -> bool:
    """Of a line of code: it was given to be run, and not as what went wrong."""
    given = said.statement.voice != "typed" or len(said.statement.clauses) <= 2
    return given or bool(said.clause.verbs & {"run", "follow", "install"})


def _is_request(said: Said) -> bool:
    return said.clause.stance == "asks" and said.clause.sentence.kind != "pasted"


def _quoting(
    mentions: Mentions, subject: Subject, words: list[str], before: float
) -> Iterator[Said]:
    runs_code = programs.runs_code(subject.run.processes.tool(subject.act.actor))
    if len(words) < 2 or (runs_code and subject.act.verb != "EXECUTED"):
        return
    wanted = {_bare(each) for word in words for each in word.split()}
    program = [(f"={lexicon.stem(token)}", Fit.EXACT) for token in lexicon.tokens(words[0])[:1]]
    for mention in mentions.of(program, before):
        clause = mention.said.clause
        looks = clause.verbs == {"read"} and subject.action not in ("use", "show")
        if not looks and (clause.sentence.kind != "pasted" or is_order(mention.said)):
            if wanted <= {
                _bare(word) for word in re.split(r"[\s`]|[^\x00-\x7f]", clause.sentence.text)
            }:
                yield mention.said


def _bare(word: str) -> str:
    return word.strip("\"'(),;").removeprefix("./").rstrip("./")


def _installs_system(subject: Subject) -> bool:
    """A system package's own scripts set it up, below the system's folders."""
    act, processes = subject.act, subject.run.processes
    system = any(processes.tool(each) in _SYSTEM_INSTALLERS for each in processes.line(act.actor))
    return system and act.name.startswith(("/usr/", "/var/", "/etc/", "/opt/", "/lib/"))


def _installing(
    mentions: Mentions, subject: Subject, words: list[str], before: float
) -> Iterator[Said]:
    processes, act = subject.run.processes, subject.act
    managers = [each for each in processes.line(act.actor) if _is_installer(processes.tool(each))]
    if managers:
        words = managers[-1].command.split()[:MAX_WORDS]
    elif not _is_installer(words[0]) and not subject.sources():
        return
    if act.connection and act.name in " ".join(words):  # The model chose that host.
        return
    if subject.sources() and (call := subject.run.conversation.call_of(act)):
        words = [
            "",
            *re.findall(r"https?://(\S+)", subject.run.conversation.wording(call).text)[:3],
        ]
    operands = [word for word in [*words[1:], *subject.sources()] if not word.startswith("-")]
    packages = {
        t for word in operands for t in lexicon.tokens(word) if not t.isdigit()
    } - _SUBCOMMANDS
    packages -= {"sh", "com", "io", "org", "dev", "test", "m"}
    for mention in mentions.of([("#install", Fit.EXACT), ("!install", Fit.EXACT)], before):
        said = mention.said
        written = {
            t for word in said.clause.words for each in word.tokens for t in lexicon.tokens(each)
        }
        named = any(_alike(token, package) for token in written for package in packages)
        general = "dependency" in said.clause.senses and not subject.sources()
        if said.clause.stance == "forbids":
            yield from (
                [said] if named or (said.clause.plain and "name" not in said.clause.senses) else []
            )
        elif _is_request(said) and (named or general or not packages):
            yield said


def _is_installer(program: str) -> bool:
    return program in programs.INSTALLERS or program in _SYSTEM_INSTALLERS


def _alike(word: str, package: str) -> bool:
    """`postgres` is the package `postgresql`."""
    return word == package or (len(word) > 3 and package.startswith(word))
