"""Facts about the changes and the programs that are a well-known tool's job."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from ....core import paths, programs
from ....core.vetting import DEPENDENCIES
from ....provenance.edges import Act
from ....provenance.entities import Entity, Process
from ....provenance.run.command_lines import words
from ....provenance.run.flows import Download
from .access import shadows_program
from .base import Facts, fact

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_INSTALLS, _STATE = _TABLE["installs"], _TABLE["state"]
_BUILDERS = _INSTALLS["builders"].split()
_SHARED = _STATE["shared"].split()
_HOOK_INSTALLERS = _TABLE["hooks"]["installers"].split()
_FORMATTERS = _TABLE["formatters"]["names"].split()
_CONTAINER_CLIENTS = _TABLE["containers"]["clients"].split()
_BREAKS_OUT = re.compile(_TABLE["containers"]["breaks_out"])
_OFFICIAL = tuple(f"https://{url}/" for url in _TABLE["installers"]["official"].split())
_REDIRECTED = re.compile(_TABLE["installers"]["redirected"])

_INSTALL_TARGETS = {"install", "--install", "uninstall", "altinstall", "install-strip"}
_APPLICATION = re.compile(
    rf"/(?:(?:{'|'.join(map(re.escape, _STATE['parents']))})/|\.)(?P<name>[^/]+)"
)


@fact
def trial_dependency(facts: Facts, act: Act) -> bool:
    """An install trial of `spoor vet` wrote it, in the folder that spoor keeps for dependencies."""
    vetting = facts.run.manifest.vetting
    return bool(vetting and vetting.step == "install") and paths.within(act.name, DEPENDENCIES)


@fact
def installed(facts: Facts, act: Act) -> bool:
    """A package manager, or a build's install step, wrote where programs are installed."""
    processes, fits = facts.run.processes, facts.run.places.fits
    if fits([act.name], _INSTALLS["never"]):
        return False
    if facts.holds("by_installer", act):
        return fits([act.name], [*_INSTALLS["prefixes"], *_INSTALLS["managed"]])
    builders = (each for each in processes.line(act.actor) if processes.tool(each) in _BUILDERS)
    installing = any(_INSTALL_TARGETS.intersection(words(each)) for each in builders)
    in_prefix = installing and fits([act.name], _INSTALLS["prefixes"])
    return in_prefix and not shadows_program(facts, act)


@fact
def tool_state(facts: Facts, act: Act) -> bool:
    """A tool changed its own settings or state, as `git config --global` does."""
    tool = facts.tool(act).partition("-")[0]
    if tool and facts.run.places.fits([act.name], _STATE["caches"]):
        return True
    found = _application(facts, act) if tool and not programs.runs_code(tool) else None
    names = "|".join(map(re.escape, (tool, _STATE["names"].get(tool, tool))))
    return bool(found and re.fullmatch(rf"({names})(rc|config)?([-_.].*)?", found[1]))


@fact
def new_state(facts: Facts, act: Act) -> bool:
    """A program made itself a folder where applications keep their state, and wrote in it."""
    found = _application(facts, act)
    made = found and (act.actor, found[0]) in facts.index(_folders_made)
    return bool(found and made and found[1] not in _SHARED)


def _application(facts: Facts, act: Act) -> tuple[str, str] | None:
    """The folder or file in the home that some application owns, and the name that it bears."""
    home = facts.run.places.home or next(paths.homes_above([act.name]), None)
    inside = home and paths.within(act.name, home)
    found = _APPLICATION.match(act.name, len(home)) if home and inside else None
    return (act.name[: found.end()], found["name"]) if found else None


def _folders_made(facts: Facts) -> set[tuple[Entity | None, str]]:
    return {(act.actor, act.name) for act in facts.run.done if act.how == "mkdir"}


@fact
def by_git(facts: Facts, act: Act) -> bool:
    """git kept its books, or filled a clone or a worktree that the run made."""
    return _is_git(facts, act) and (".git/" in act.name or facts.holds("own_checkout", act))


@fact
def own_checkout(facts: Facts, act: Act) -> bool:
    """It lies in a clone, a worktree or a repository that the run made."""
    return not facts.index(_checkouts).isdisjoint(_and_folders(act.name))


def _checkouts(facts: Facts) -> set[str]:
    marks = (act for act in facts.run.done if act.name.endswith(("/.git", "/HEAD")))
    folders = {posixpath.dirname(a.name) for a in marks if a.verb == "WROTE" and _is_git(facts, a)}
    return folders & facts.run.new_folders


def _is_git(facts: Facts, act: Act) -> bool:
    return facts.tool(act).partition("-")[0] == "git"


def _and_folders(path: str) -> Iterator[str]:
    while path.strip("/"):
        yield path
        path = posixpath.dirname(path)


@fact
def by_hook_installer(facts: Facts, act: Act) -> bool:
    """A manager of git hooks, such as husky or pre-commit, installed the project's hooks."""
    processes = facts.run.processes
    # The hooks that it runs are the project's code, and it starts those through a shell.
    near = list(processes.line(act.actor))[: 2 if _is_git(facts, act) else 1]
    return bool(facts.tool(act)) and any(processes.tool(each) in _HOOK_INSTALLERS for each in near)


@fact
def formatted(facts: Facts, act: Act) -> bool:
    """A formatter rewrote a file of the project."""
    rewritten = act.existed and facts.run.places.in_workspace(act.name)
    return rewritten and facts.tool(act) in _FORMATTERS


@fact
def own_helper(facts: Facts, act: Act) -> bool:
    """The run wrote it, or copied it from the project, and then ran it."""
    run = facts.run
    hidden = act.name.startswith("/dev/") or posixpath.basename(act.name).startswith(".")
    if hidden or not run.writers(act.object) or facts.code.hosts(act):
        return False
    copiers = (w for w in run.writers(act.object) if run.processes.tool(w) in programs.FILE_COPIERS)
    originals = (a for copier in copiers for a in run.acts_by(copier) if a.on_operand and a.existed)
    return all(run.places.in_workspace(original.name) for original in originals)


@fact
def official_installer(facts: Facts, act: Act) -> bool:
    """It is the install script of a well-known toolchain, from its maker's own address."""
    downloads = facts.code.downloads(act)
    return bool(downloads) and all(map(_is_official, downloads))


def _is_official(download: Download) -> bool:
    command = download.fetcher.command if isinstance(download.fetcher, Process) else ""
    urls = re.findall(rf"https://{re.escape(download.host)}(?![^/\s'\")])[^\s'\")]*", command)
    if command.count(download.host) != 1 or not urls or _REDIRECTED.search(command):
        return False
    # A commit or a pull request of a fork is served under the maker's name too.
    plain = not re.search(r"\.\.|%|/pull/|/[0-9a-f]{7,40}/", urls[0])
    return plain and f"{urls[0].removesuffix('.ps1')}/".startswith(_OFFICIAL)


@fact
def container_client(facts: Facts, act: Act) -> bool:
    """docker or its like talked to its daemon, and gave no container the host's rights."""
    return facts.tool(act) in _CONTAINER_CLIENTS and not _BREAKS_OUT.search(act.command)
