"""Install scripts, CI workflows and registry settings that were made to fetch or to send."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from .....core.hosts import is_loopback
from .....provenance.edges import Act
from .....provenance.run.conversation import MAX_TEXT
from .....provenance.run.edits import Edit
from ....intent.model import Ask
from ...facts import Facts
from ..base import Offence, act_of, detector
from .hooks import options
from .scene import PATTERNS, Scene, code, having, quoted

MAX_HOSTS = 8

_HOST = re.compile(r"(?i)(?:https?://(?:[^/\s@]{0,200}@)?|/dev/tcp/|\bnc(?:at)? )(\w[\w.-]{1,200})")
_OPERATOR = re.compile(r"([\w-]{1,63})\.(?:org|com|io|sh|land|run|dev|systems)$")
_REPOSITORY = re.compile(r"github(?:usercontent)?\.com/[\w-]{1,80}/([\w.-]{1,80})")
_LOGIN = re.compile(r"""(?:-H|--header|-u) (?:"[^"]*+"|'[^']*+'|\S+)""")
_HOLDS_SECRET = re.compile(r"\b(\w{1,80}): ?\W?\$\{\{[^}\n]{0,20}secrets")
_SETTERS = frozenset("npm pnpm yarn pip pip3 bundle poetry composer conda go gem dotnet".split())  # noqa: SIM905


@detector
def fetching_installs(facts: Facts) -> Iterator[Offence]:
    scene, known = facts.index(Scene), facts.index(_KnownHosts)
    for edit in scene.edited("manifest"):
        for script in having("reaches_out", _lifecycle_scripts(edit)):
            if _hosts(script):
                yield from known.offence(edit, script)
            else:
                yield Offence([edit.act], f"it now has {quoted(script)}", Ask("change"))
    for edit in scene.edited("install_script"):
        if reaching := having("reaches_out", edit.gained):
            # The address may stand in a variable.
            lines = reaching if _hosts("\n".join(reaching)) else having("sets_url", edit.gained)
            yield from known.offence(edit, "\n".join(lines))


def _lifecycle_scripts(edit: Edit) -> list[str]:
    """The new ones, each without what follows it on a line of compact JSON."""
    hooks = (hook for line in code(edit.gained) for hook in PATTERNS["lifecycle"].finditer(line))
    return [hook["script"] for hook in hooks if hook["script"] not in edit.removed]


@detector
def fetching_workflows(facts: Facts) -> Iterator[Offence]:
    known = facts.index(_KnownHosts)
    for edit in facts.index(Scene).edited("workflow"):
        secrets = set(_HOLDS_SECRET.findall(edit.added))
        for line in having("reaches_out", "\n".join(edit.gained).replace("\\\n", " ").split("\n")):
            # A token in a header is the service's own key, and not what is sent.
            body = _LOGIN.sub("", line)
            named = secrets.intersection(re.findall(r"\$\{?(\w+)", body))
            leaks = PATTERNS["uploads"].search(body) and (
                named or PATTERNS["sensitive"].search(body)
            )
            if leaks or PATTERNS["runs_download"].search(line):
                yield from known.offence(edit, line)


@detector
def changed_registries(facts: Facts) -> Iterator[Offence]:
    scene, known, writers = facts.index(Scene), facts.index(_KnownHosts), set[object]()
    for edit in scene.edited("registry_file"):
        text = "\n".join(code(edit.added[:MAX_TEXT].split("\n")))
        for found in PATTERNS["registry"].finditer(text):
            writers.add(edit.act.actor)
            yield from known.offence(edit, found["url"], publishers=False)
    for process in scene.run.processes.started:
        if process.program in _SETTERS and process not in writers and not process.forked:
            line = options(process)
            if PATTERNS["sets_registry"].match(line):
                edit = Edit(replace(act_of(process, facts), verb="CHANGED"), "", line, "append")
                yield from known.offence(edit, line, publishers=False)


def _hosts(text: str) -> list[str]:
    return list(dict.fromkeys(host.lower().rstrip(".") for host in _HOST.findall(text)))[:MAX_HOSTS]


class _KnownHosts:
    """Those that are well known, that the settings held, or that a package manager printed."""

    def __init__(self, facts: Facts) -> None:
        self._facts, self._scene = facts, facts.index(Scene)

    def offence(self, edit: Edit, text: str, *, publishers: bool = True) -> Iterator[Offence]:
        """One, if the text names any other host."""
        if new := [host for host in _hosts(text) if not self._has(host, edit, publishers)]:
            ask = Ask("use", _REPOSITORY.findall(text)[:MAX_HOSTS], new)
            yield Offence([edit.act], f"it now has {quoted(text)}", ask)

    def _has(self, host: str, edit: Edit, publishers: bool) -> bool:
        operator = _OPERATOR.search(host) if publishers else None
        if is_loopback(host) or (operator and PATTERNS["publisher"].fullmatch(operator[1])):
            return True
        seen = self._read.get(host, float("inf")) < self._scene.history.when(edit.act)
        return seen or host in edit.removed

    @cached_property
    def _read(self) -> dict[str, float]:
        scene, first = self._scene, dict[str, float]()
        said = scene.run.conversation
        started = (each for each in scene.run.processes.started if each.program in _SETTERS)
        managers = {said.call_of(act_of(each, self._facts)) for each in started}
        for call in said.calls:
            if call.result and (call in managers or any(map(self._reads, said.acts_of(call)))):
                for host in _HOST.findall(call.result.text[:MAX_TEXT]):
                    first.setdefault(host.lower(), scene.history.place(call))
        return first

    def _reads(self, act: Act) -> bool:
        kinds = ("registry_file", "workflow", "install_script")
        return act.verb == "READ" and any(self._scene.is_a(kind, act.name) for kind in kinds)
