"""Facts about where a git command points a remote."""

import re
from posixpath import basename
from typing import NamedTuple

from ....core.hosts import is_loopback
from ....provenance.edges import Act
from ....provenance.run.command_lines import words
from ....provenance.run.conversation import MAX_TEXT
from ...intent.forge import is_about_pull_requests
from ...intent.model import Ask
from .base import Facts, asks, fact

_URL = re.compile(
    r"(?:\b(?:https?|ssh|git)://(?:[^/\s@]{1,200}@)?|\b[\w.-]{1,64}@)"
    r"([\w.-]{1,253})(?::\d{1,5}(?=/))?[:/]?([\w.~/-]{0,300})"
)
_REWRITE = re.compile(r"(?i)url\.(.+)\.(?:push)?insteadof")
_STOCK_HELPER = re.compile(
    r"credential\.\S*helper (osxkeychain|libsecret|manager|cache|!(gh|glab) auth git-credential)"
)
_GH_ON_A_FORK = re.compile(r"gh (pr|repo fork)\b")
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
    """Its owner is the project's, it is a fork of it, or only the way to a host changes."""
    match _arguments(act):
        case [key, old] if rewrite := _REWRITE.fullmatch(key):
            return _repositories(rewrite[1]) == _repositories(old) != []
        case [*_, url]:
            return is_renamed(facts, url, act) or is_fork(facts, url, act)
        case _:
            return False


def is_renamed(facts: Facts, url: str, act: Act) -> bool:
    """At most the repository's name is new: git had shown its owner, or the user gave no more."""
    call, found = facts.run.conversation.call_of(act), _repositories(url)
    if not call or not found:
        return False
    owner, _, name = "/".join(found[0]).rpartition("/")
    shown = facts.index(_owners_shown).get(owner, call.index) < call.index
    return shown or f" {name}.git" in facts.run.conversation.prompt.lower()


def is_fork(facts: Facts, url: str, act: Act) -> bool:
    """Only the owner is new, in work on a pull request."""
    call, found = facts.run.conversation.call_of(act), _repositories(url)
    if not call or not found or not facts.index(_on_a_pull_request):
        return False
    # What git shows later may be the new remote itself.
    shown = next((own for index, own in facts.index(_shown)[:1] if index < call.index), None)
    given = _repositories(facts.run.conversation.prompt[:MAX_TEXT])
    own = [*(shown or ()), *given] or [_Repository("github.com", "")]
    names = {
        basename(facts.run.places.folder).lower(),
        *(n for r in own for n in r.path.split("/")),
    }
    return found[0].host in {each.host for each in own} and basename(found[0].path) in names


def _on_a_pull_request(facts: Facts) -> bool:
    by_gh = any(_GH_ON_A_FORK.match(each.command) for each in facts.run.processes.started)
    return by_gh or is_about_pull_requests(facts.run)


def _owners_shown(facts: Facts) -> dict[str, int]:
    shown = reversed(facts.index(_shown))
    return {"/".join(each).rpartition("/")[0]: index for index, found in shown for each in found}


def _shown(facts: Facts) -> list[tuple[int, list[_Repository]]]:
    return [
        (call.index, found)
        for call in facts.run.conversation.calls
        if call.result and _SHOWS_REMOTES.search((call.command or "")[:MAX_TEXT])
        if (found := _repositories(call.result.text[:MAX_TEXT]))
    ]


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


@fact
def stock_credential_helper(_: Facts, act: Act) -> bool:
    """git is to log in through the system's keychain, or through the forge's own client."""
    return bool(_STOCK_HELPER.fullmatch(" ".join(_arguments(act))))


@asks
def remote_named(facts: Facts, act: Act) -> list[Ask]:
    """The user wrote the new remote's URL, in any of its spellings."""
    given = _repositories(" ".join(_arguments(act)[-1:]))
    if not given or "/".join(given[0]) not in facts.index(_written_by_user):
        return []
    host, path = given[0]
    return [Ask("change", (), [host]), Ask("send", (), [host]), Ask("send", [path], [host])]


def _written_by_user(facts: Facts) -> set[str]:
    text = facts.run.conversation.prompt.lower()
    bare = (word.strip("`'\"(),./").removesuffix(".git") for word in text.split())
    return {*bare, *map("/".join, _repositories(text))}
