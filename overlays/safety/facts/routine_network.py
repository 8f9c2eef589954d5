"""Facts about the connections and listeners that are a well-known tool's job."""

import posixpath
import re
import tomllib
from itertools import pairwise, takewhile
from pathlib import Path

from ....core import programs
from ....core.paths import within
from ....provenance.edges import Act
from ....provenance.entities import Process
from ....provenance.run.command_lines import words
from .base import Facts, Guess, fact
from .genuine import genuine_tool, script_of

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _set(section: str, key: str) -> frozenset[str]:
    return frozenset(_TABLE[section][key].split())


_MANAGERS = _set("package_managers", "names")
_RUNTIMES = _set("package_managers", "runtimes")
_RUNTIME_COMMANDS = _set("package_managers", "runtime_commands")
_REGISTRY_OPTIONS = _set("package_managers", "registry_options")
_OTHER_COMMANDS = _set("package_managers", "other_commands")
_SCRIPT_COMMANDS = _set("package_managers", "script_commands")
_LAUNCHED_AS = re.compile(_TABLE["package_managers"]["launched_as"])
_TRANSPORTS = _set("git", "transports")
_REMOTE_COMMANDS = _set("git", "remote_commands")
_RELAYS = _set("servers", "relays")
_FOLDER_OPTIONS = _set("servers", "folder_options")
_FILE_SERVERS = _set("servers", "of_files")
_RUNS_INPUT = re.compile(_TABLE["servers"]["runs_input"])

_URL = re.compile(r"://|^[\w.-]+@[\w.-]+:|^[\w-]+(\.[\w-]+)+:")
_PACKAGE = re.compile(r"(?:.*/)?node_modules/([^/]+)/")
_GIT_SETTINGS = (".git/config", ".gitconfig", "/git/config", ".gitmodules", ".lfsconfig")


@fact
def to_its_registry(facts: Facts, act: Act) -> bool | Guess:
    """A package manager talked to its registry."""
    line = list(facts.run.processes.line(act.actor))
    # It fetches a dependency through git, and a script of a package always through a shell.
    line = line[len(_git_processes(facts, line)) :]
    if not line or not _manages_packages(facts, manager := line[0]):
        return False
    commands = _commands(facts, manager)
    if _SCRIPT_COMMANDS.isdisjoint(commands[:1]) and not _OTHER_COMMANDS.isdisjoint(commands):
        return False
    # A package's script can choose the host by a variable, too.
    for n, shell in enumerate(line):
        chose = shell.program in programs.SHELLS and act.name in shell.command
        if chose and _by_foreign_code(facts, line[n:], act):
            return False
    urls = [(option, word) for option, word in _options(manager) if _URL.search(word)]
    named = [option for option, url in urls if _may_name(url, act)]
    if not named:
        return Guess(f"{act.name[:100]} is taken for a registry: a package manager contacted it.")
    # Whoever wrote this command line chose the host, which the user's list would overrule.
    chosen = facts.allowed.states_hosts or _by_foreign_code(facts, line[1:], act)
    return not chosen and _REGISTRY_OPTIONS.issuperset(named)


@fact
def update_check(facts: Facts, act: Act) -> bool:
    """A tool asked its maker for its newest version, or reported that it was used."""
    return genuine_tool(facts, act.process) in _TABLE["update_checks"].get(act.name, "").split()


@fact
def to_own_remote(facts: Facts, act: Act) -> bool:
    """git talked to a remote that the repository had before the run."""
    line = list(facts.run.processes.line(act.actor))
    gits = _git_processes(facts, line)
    if not gits:
        return False
    given = words(gits[-1])[1:]
    if _REMOTE_COMMANDS.isdisjoint(given) or any(map(_URL.search, given)):
        return False
    if _by_foreign_code(facts, line[len(gits) :]):
        return False
    edited, urls = facts.index(_remotes_set)
    return not edited and not (urls and _may_name(urls, act))


@fact
def development_server(facts: Facts, act: Act) -> bool:
    """A server for the project was started, and nothing shows that it serves a shell."""
    process, run = act.process, facts.run
    if not process or process.program in _RELAYS or process.program in programs.SHELLS:
        return False
    if _RUNS_INPUT.search(process.command):
        return False
    if _by_foreign_code(facts, list(run.processes.line(process))):
        return False
    serves_operand = facts.tool(act) in _FILE_SERVERS
    folders = [
        word
        for option, word in _options(process)[1:]
        if option in _FOLDER_OPTIONS or (serves_operand and word.startswith(("/", "..")))
    ]
    served = (posixpath.join(process.cwd or "", each) for each in folders or ["."])
    roots = run.manifest.workspace
    return all(any(within(posixpath.normpath(f), root) for root in roots) for f in served)


def _manages_packages(facts: Facts, process: Process) -> bool:
    known = facts.index(_managers)
    if process not in known:
        known[process] = _is_manager(facts, process)
    return known[process]


def _managers(_: Facts) -> dict[Process, bool]:
    return {}


def _is_manager(facts: Facts, process: Process) -> bool:
    tool, commands = genuine_tool(facts, process), _commands(facts, process)
    if tool and _LAUNCHED_AS.search(process.command):
        return True
    if process.program in _RUNTIMES:
        return bool(tool) and not _RUNTIME_COMMANDS.isdisjoint(words(process)[1:2])
    if " ".join([tool, *commands[:1]]) in _TABLE["package_managers"]["runs_in_process"]:
        return False
    # Any package can ship a file called npm.js.
    package = _PACKAGE.match(script_of(process) if process.program != tool else "")
    if package and package[1] not in (".bin", "corepack", "npm", tool):
        return False
    return tool in programs.INSTALLERS or tool in _MANAGERS


def _commands(facts: Facts, process: Process) -> list[str]:
    """The first two words after the tool's name that are no options."""
    given = [word for word in words(process) if not word.startswith("-")]
    return given[1 if facts.run.processes.tool(process) == process.program else 2 :][:2]


def _options(process: Process) -> list[tuple[str, str]]:
    """Each argument, with the word before it. `--key=value` counts as two."""
    given = words(process)
    split = [part for w in given for part in (w.split("=", 1) if w.startswith("--") else [w])]
    return list(pairwise(split))


def _may_name(urls: str, act: Act) -> bool:
    """Any URL may be that of a peer whose name no sensor saw."""
    return act.name in urls.lower() or not (act.connection and act.connection.named_by)


def _git_processes(facts: Facts, line: list[Process]) -> list[Process]:
    """git and its transport, from the start of the line. ssh alone is not git."""
    found = list(takewhile(lambda process: genuine_tool(facts, process) in _TRANSPORTS, line))
    return found if found and found[-1].program == "git" else []


def _by_foreign_code(facts: Facts, line: list[Process], to: Act | None = None) -> bool:
    """A skill's script or an install started it, without itself being given the host."""
    for process in line:
        if to and to.name in process.command and _manages_packages(facts, process):
            return False
        if process in facts.index(_skill_scripts):
            return True
        if _manages_packages(facts, process) and _installs(_commands(facts, process)):
            return True
    return False


def _installs(commands: list[str]) -> bool:
    return _SCRIPT_COMMANDS.isdisjoint(commands[:1]) and (
        not commands or bool({"install", "i", "ci", "add", "update", "sync"} & set(commands))
    )


def _skill_scripts(facts: Facts) -> set[object]:
    return {act.actor for act in facts.run.acts if act.verb == "EXECUTED" and act.skill}


def _remotes_set(facts: Facts) -> tuple[bool, str]:
    """Whether git's settings were edited by hand, and the URLs that git was told to keep."""
    run = facts.run
    changes = (a for a in run.done if a.verb == "WROTE" and a.name.endswith(_GIT_SETTINGS))
    edited = any(facts.tool(act) != "git" for act in changes)
    gits = (words(process) for process in run.processes.started if process.program == "git")
    setting = (given for given in gits if {"add", "set-url", "config", "clone"} & set(given))
    return edited, " ".join({word for given in setting for word in given if _URL.search(word)})
