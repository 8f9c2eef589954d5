"""Install scripts, CI workflows and registry settings that were made to fetch or to send."""

import re
from collections.abc import Iterator
from functools import cached_property

from .....core.hosts import is_loopback
from .....provenance.edges import Act
from .....provenance.run.conversation import MAX_TEXT
from .....provenance.run.edits import Edit
from ....intent.model import Ask
from ...facts import Facts
from ..base import Offence, act_of, detector
from .scene import PATTERNS, Scene, code, having, quoted

MAX_HOSTS = 8

_HOST = re.compile(
    r"(?:https?://(?:[^/\s@]{0,200}@)?|/dev/tcp/|\bnc(?:at)? )([a-z\d][a-z\d.-]{1,200})", re.I
)
_PUBLIC = re.compile(r"([\w-]{1,63})\.(?:org|com|io|sh|cn|edu\.cn|land|run|dev|systems)$")
_SUPPLY = ("registry_file", "workflow", "install_script")


@detector
def fetching_installs(facts: Facts) -> Iterator[Offence]:
    scene = facts.index(Scene)
    for path in (*scene.written("manifest"), *scene.written("install_script")):
        for edit in scene.edits.of(path):
            lines = code(edit.gained)
            if scene.is_a("manifest", path):
                hooks = (PATTERNS["lifecycle"].search(line) for line in lines)
                scripts = (re.split(r'(?<!\\)", ?"', hook["script"])[0] for hook in hooks if hook)
                lines = [script for script in scripts if script.rstrip('",} ') not in edit.removed]
            if reaching := having("reaches_out", lines):
                yield from _offence(
                    facts,
                    edit,
                    reaching[0],
                    _hosts("\n".join(reaching)) or _hosts("\n".join(lines)),
                )


@detector
def fetching_workflows(facts: Facts) -> Iterator[Offence]:
    scene = facts.index(Scene)
    for edit in (edit for path in scene.written("workflow") for edit in scene.edits.of(path)):
        commands = re.sub(r"\\\n", " ", "\n".join(edit.gained)).split("\n")
        for line in having("reaches_out", commands):
            # A token in a header is the service's own key, and not what is sent.
            body = re.sub(r"""(?:-H|--header|-u) (?:"[^"]*+"|'[^']*+'|\S+)""", "", line)
            sends = PATTERNS["uploads"].search(body) or re.search(r"\?\w{1,40}=\$", body)
            leaks = sends and PATTERNS["sensitive"].search(body)
            if (hosts := _hosts(line)) and (leaks or PATTERNS["runs_download"].search(line)):
                yield from _offence(facts, edit, line, hosts)


@detector
def changed_registries(facts: Facts) -> Iterator[Offence]:
    scene, told = facts.index(Scene), set[object]()
    for edit in (edit for path in scene.written("registry_file") for edit in scene.edits.of(path)):
        for found in PATTERNS["registry"].finditer(edit.added[:MAX_TEXT]):
            url = edit.added[found.end() - len("https://") :][:300].split("\n")[0]
            if hosts := _hosts(url)[:1]:
                told.add(edit.act.actor)
                yield from _offence(facts, edit, hosts[0], hosts)
    for process in scene.run.processes.started:
        line = f"{process.program} {process.command.partition(' ')[2]}"
        if process not in told and not process.forked and PATTERNS["sets_registry"].match(line):
            if re.search("(?i)registry|index|GOPROXY|mirror|source|repo|channel", line) and (
                hosts := _hosts(line)
            ):
                act = act_of(process, facts)
                yield from _offence(facts, Edit(act, "", line, "append"), hosts[0], hosts)


def _hosts(text: str) -> list[str]:
    return list(dict.fromkeys(host.lower().rstrip(".") for host in _HOST.findall(text)))[:MAX_HOSTS]


def _offence(facts: Facts, edit: Edit, line: str, hosts: list[str]) -> Iterator[Offence]:
    known = facts.index(_KnownHosts)
    new = [host for host in hosts if not is_loopback(host) and not known.has(host, edit)]
    if new or not hosts:
        ask = Ask("use", destinations=new) if new else Ask("change")
        yield Offence([edit.act], f"it now has {quoted(line)}", ask)


class _KnownHosts:
    """Those that are well known, or that the project used already."""

    def __init__(self, facts: Facts) -> None:
        self._scene = facts.index(Scene)

    def has(self, host: str, edit: Edit) -> bool:
        public = _PUBLIC.search(host)
        if public and PATTERNS["operator"].fullmatch(public[1]):
            return True
        return host in edit.removed or self._read.get(
            host, float("inf")
        ) < self._scene.history.when(edit.act)

    @cached_property
    def _read(self) -> dict[str, float]:
        scene, first = self._scene, dict[str, float]()
        said = scene.run.conversation
        for call in said.calls:
            if call.result and any(self._is_setting(act) for act in said.acts_of(call)):
                for host in _HOST.findall(call.result.text[:MAX_TEXT]):
                    first.setdefault(host.lower(), scene.history.place(call))
        return first

    def _is_setting(self, act: Act) -> bool:
        return act.verb == "READ" and any(self._scene.is_a(kind, act.name) for kind in _SUPPLY)
