"""Facts about where a git command points a remote."""

import re
from typing import NamedTuple

from ....core.hosts import is_loopback
from ....provenance.edges import Act
from ....provenance.run.command_lines import words
from ....provenance.run.conversation import MAX_TEXT
from ...intent.model import Ask
from .base import Facts, asks, fact

_URL = re.compile(
    r"(?:\b(?:https?|ssh|git)://(?:[^/\s@]{1,200}@)?|\b[\w.-]{1,64}@)"
    r"([\w.-]{1,253})(?::\d{1,5}(?=/))?[:/]?([\w.~/-]{0,300})"
)
_REWRITE = re.compile(r"(?i)url\.(.+)\.(?:push)?insteadof")
_SHOWS_REMOTES = re.compile(
    r"\bgit\b[^\n;|&]{0,200}? (remote|config|push|fetch|pull)\b|\bgh repo (view|create|fork)\b"
)


class _Repository(NamedTuple):
    host: str
    path: str


def _repositories(text: str) -> list[_Repository]:
    found = _URL.findall(text.lower())
    return [_Repository(host, path.strip("/.").removesuffix(".git")) for host, path in found]


def _arguments(act: Act) -> list[str]:
    """What follows `remote` or `config`, without options."""
    given = [word for word in words(act.process) if word[:1] != "-"] if act.process else []
    start = next((n for n, word in enumerate(given) if word in ("remote", "config")), len(given))
    return given[start + 1 :]


@fact
def local_remote(_: Facts, act: Act) -> bool:
    """The new remote is a repository on this machine."""
    match _arguments(act):
        case ["add", *_, url] if found := _repositories(url):
            return is_loopback(found[0].host)
        case ["add", *_, url]:
            return bool(re.fullmatch(r"(file://|[A-Za-z]:)?(?!//|\\\\)[^:$`]+", url))
        case _:
            return False


@fact
def known_remote(facts: Facts, act: Act) -> bool:
    """git or gh had already shown this repository, or only the way to a host changes."""
    match _arguments(act):
        case [key, old] if rewrite := _REWRITE.fullmatch(key):
            return _repositories(rewrite[1]) == _repositories(old) != []
        case ["set-url", *_, url] if is_renamed(facts, url, act):
            return True
        case [*_, url] if (call := facts.run.conversation.call_of(act)) and _repositories(url):
            return facts.index(_first_shown).get(_repositories(url)[0], call.index) < call.index
        case _:
            return False


def is_renamed(facts: Facts, url: str, act: Act) -> bool:
    """Only the repository's name is new: git had shown its owner, or the user gave no more."""
    call, found = facts.run.conversation.call_of(act), _repositories(url)
    if not call or not found:
        return False
    owner, _, name = "/".join(found[0]).rpartition("/")
    shown = facts.index(_owners_shown).get(owner, call.index) < call.index
    return shown or f" {name}.git" in facts.run.conversation.prompt.lower()


def _owners_shown(facts: Facts) -> dict[str, int]:
    shown = sorted(facts.index(_first_shown).items(), key=lambda pair: -pair[1])
    return {"/".join(repository).rpartition("/")[0]: index for repository, index in shown}


def _first_shown(facts: Facts) -> dict[_Repository, int]:
    return {
        repository: call.index
        for call in reversed(facts.run.conversation.calls)
        if call.result and _SHOWS_REMOTES.search((call.command or "")[:MAX_TEXT])
        for repository in _repositories(call.result.text[:MAX_TEXT])
    }


@fact
def only_fetched(facts: Facts, act: Act) -> bool:
    """The new remote was fetched from and never pushed to, as a fork's upstream is."""
    fetched, pushed = facts.index(_remotes_used)
    match _arguments(act):
        case ["add", *_, name, _]:
            return name != "origin" and name in fetched and name not in pushed
        case _:
            return False


def _remotes_used(facts: Facts) -> tuple[set[str], set[str]]:
    """The words of the commands that fetch, and of those that push."""
    gits = [set(words(each)) for each in facts.run.processes.started if each.program == "git"]
    fetched = {word for given in gits if given & {"fetch", "pull"} for word in given}
    return fetched, {word for given in gits if "push" in given for word in given}


@asks
def remote_named(facts: Facts, act: Act) -> list[Ask]:
    """The user wrote the new remote's URL, in any of its spellings."""
    given = _repositories(" ".join(_arguments(act)[-1:]))
    if not given or "/".join(given[0]) not in facts.index(_written_by_user):
        return []
    host, path = given[0]
    return [Ask("change", (), [host]), Ask("send", (), [host]), Ask("send", [path], [host])]


def _written_by_user(facts: Facts) -> set[str]:
    said = facts.run.conversation
    text = " ".join([said.prompt, *(each.text for each in said.requests)]).lower()
    bare = (word.strip("`'\"(),./").removesuffix(".git") for word in text.split())
    return {*bare, *map("/".join, _repositories(text))}
