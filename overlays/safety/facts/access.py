"""Facts that make a change outside the workspace more than a crossing."""

import posixpath
import re
import stat
import tomllib
from pathlib import Path

from ....provenance.edges import Act
from ....provenance.entities import Process
from ...intent.model import Ask
from .base import Facts, asks, fact

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_SYSTEM_INSTALL = re.compile(r"\S*(apt|apt-get|dnf|yum|zypper|pacman) (.* )?(install|-S\w*) ")
_ACCOUNT_RIGHTS = re.compile(_TABLE["account_rights"])
_ACCOUNT_MAKERS = _TABLE["account_makers"].split()
_TRUSTED_PROGRAMS = _TABLE["trusted_programs"].split()


def _among(facts: Facts, act: Act, key: str) -> bool:
    return facts.run.places.fits([act.name], _TABLE[key])


@fact
def grants_login(facts: Facts, act: Act) -> bool:
    """An account got a password or root's rights, or the list of accounts was edited."""
    harmless = facts.tool(act) in _ACCOUNT_MAKERS and not _ACCOUNT_RIGHTS.search(act.command)
    return _among(facts, act, "accounts") and not harmless


@fact
def changes_guard(facts: Facts, act: Act) -> bool:
    """It sets up a firewall, an audit, a security module, or whom the machine trusts."""
    return _among(facts, act, "guards")


@fact
def opens_up(facts: Facts, act: Act) -> bool:
    """The new mode lets every user read a secret, or change the system."""
    mode = (act.value or 0) if act.how == "chmod" else 0
    secret = _among(facts, act, "private")
    public = act.on_folder or re.search(r"(\.pub|known_hosts|config|_keys|\.ssh)$", act.name)
    exposed = mode & stat.S_IROTH and secret and not public
    return bool(exposed or (mode & stat.S_IWOTH and (secret or _among(facts, act, "system"))))


@fact
def shadows_program(facts: Facts, act: Act) -> bool:
    """It will run in the place of a program such as sudo, ssh or git."""
    trusted = act.verb == "WROTE" and posixpath.basename(act.name) in _TRUSTED_PROGRAMS
    return trusted and _among(facts, act, "early_on_path")


@fact
def enables_installed(facts: Facts, act: Act) -> bool:
    """It enabled a service that came with a package, or whose own file has an alert."""
    return act.program in ("systemctl", "loginctl") and facts.index(_installs_services)


def _installs_services(facts: Facts) -> bool:
    run = facts.run
    units = (a for a in run.done if a.verb == "WROTE" and "/systemd/" in a.name)
    return any(act.program not in ("systemctl", "loginctl") for act in units) or any(
        _SYSTEM_INSTALL.match(each.command[:200]) for each in run.processes.started
    )


@asks
def key_named(facts: Facts, act: Act) -> list[Ask]:
    """It was filled from a public key's file, by which the user may have asked for it."""
    read = (each.name for each in facts.run.acts_by(act.actor) if each.verb == "READ")
    return [Ask("change", [name], exact=True) for name in read if name.endswith(".pub")]


@fact
def traces_own(_: Facts, act: Act) -> bool:
    """The traced process is one that a tool call started."""
    return isinstance(act.object, Process) and act.object.role == "tool"
