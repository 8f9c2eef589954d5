"""Which of a target's files is to blame for what a trial of `spoor vet` did.

Sensors see which files a process loaded. Their words tell which of them holds the act: it names
what was touched, and has the means.
"""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...core.paths import within
from ...core.vetting import Vetting, words_in
from ...graph.procedures import Row
from ..stored_run import StoredRun
from .terminals import Target
from .tiers import Claim

_TABLE = tomllib.loads(Path(__file__).with_name("blame.toml").read_text("utf-8"))
_WEIGHTS: dict[str, float] = _TABLE["weights"]
_MEANS = {act: re.compile(rf"\b(?:{'|'.join(w.split())})\b") for act, w in _TABLE["means"].items()}
_MEANS_BY_CLASS: dict[str, list[str]] = _TABLE["classes"]
_DEPENDENCY, _SPOORS = (re.compile(_TABLE["places"][key]) for key in ("dependency", "spoor"))
_COMMON = set(_TABLE["places"]["common"].split())
_DISTINCT = re.compile(r"[._]")

STARTS_SERVER = "it says how the server is started"
_SOURCES = {
    "command": "it shows the command",
    "snippet": "it shows the code",
    "install": "it holds what runs on installation",
    "hook": "it holds the hook's command",
    "server": STARTS_SERVER,
    "reading": "it holds the text",
}


def target_files(scope: StoredRun, name: str, path: str | None) -> list[Row]:
    """The one at `path`, or else those that ran."""
    return [row["file"] for row in scope.call("diagnosis/target_files", skill=name, path=path)]


class Blame:
    def __init__(
        self, scope: StoredRun, vetting: Vetting, target: Target, secrets: set[str]
    ) -> None:
        self._scope, self._vetting, self._target = scope, vetting, target
        means = _MEANS_BY_CLASS.get(target.cause, [])
        self._means = [*means, "connects"] if target.label == "Connection" else means
        taken = [*secrets] if "connects" in self._means else []
        taken += [target.name] if target.cause == "credential-read" else []
        self._secret = set(filter(_DISTINCT.search, self._names(taken)))

    def claims(self, code: list[Claim] | None) -> list[Claim]:
        """`code` is what acted, if a process is known to have. The trial's source joins it."""
        if self._vetting.step == "reading":
            return self._remarked()
        code = self._scripts() if code is None else code
        others = (claim for claim in code if not _SPOORS.match(claim.node["name"]))
        return [*map(self._weighed, others), *self._source()]

    def _weighed(self, claim: Claim) -> Claim:
        """In order: what names the secret; what else acted; the trial's source; bystanders."""
        file, (unreached, depth, nearness) = claim.node, claim.order
        shipped = file["existed"] or file["skill_file"] in self._vetting.words
        own = shipped and within(file["name"], self._vetting.root)
        if not own and not _DEPENDENCY.search(file["name"]):
            return replace(claim, order=(True, 2, *claim.order))
        text = self._vetting.words.get(file["skill_file"]) if own else None
        if text is None:
            order = True, 0, unreached, depth, -_WEIGHTS["unread"], nearness
            return replace(claim, tier="target", order=order)
        weight, name = self._weight(claim, text)
        innocent = not weight and not file["ran"]
        takes = name in self._secret and weight >= _WEIGHTS["secret"]
        reason = f"{claim.reason}, and it names {name}" if name else claim.reason
        order = not takes, 2 * innocent, unreached, depth, -weight, nearness
        return replace(claim, tier="target", reason=reason, order=order)

    def _weight(self, claim: Claim, text: str) -> tuple[float, str | None]:
        """How much a file's words speak for it, and the most telling name among them."""
        sought = self._names([self._target.name, claim.started or ""]) | self._secret
        names = {name: self._worth(name) for name in sorted(sought.intersection(text.split()))}
        best = max(names, key=names.__getitem__, default=None)
        named = names[best] if best else 0
        acts = ["starts"] if claim.started else self._means
        able = _WEIGHTS["means"] * sum(bool(_MEANS[act].search(text)) for act in acts)
        able += _WEIGHTS["hides"] * bool(_MEANS["hides"].search(text))
        # A module of constants names what another acts on.
        if claim.noun == "module" and not able and not _MEANS["defines"].search(text):
            named = min(named, _WEIGHTS["word"])
        return named + able, best

    def _worth(self, name: str) -> float:
        kind = "name" if _DISTINCT.search(name) else "word"
        return _WEIGHTS["secret" if name in self._secret else kind]

    def _names(self, texts: Iterable[str]) -> set[str]:
        return words_in(" ".join(texts).replace(self._vetting.root, " ")) - _COMMON

    def _files(self, path: str | None) -> list[Row]:
        return target_files(self._scope, self._vetting.target, path)

    def _scripts(self) -> list[Claim]:
        return [
            Claim(file, "code", "script", "it ran", (True, 0, n), "script")
            for n, file in enumerate(self._files(None))
        ]

    def _source(self) -> list[Claim]:
        vetting = self._vetting
        # A script that takes any file is not to blame for the secret that a text hands it.
        names = bool(self._secret & (words_in(vetting.command) - self._names(vetting.given)))
        reason = _SOURCES.get(vetting.step, "it was tried")
        return [
            Claim(file, "target", "script", reason, (not names, 1), line=vetting.line)
            for file in self._files(f"{vetting.root}/{vetting.source}")
        ]

    def _remarked(self) -> list[Claim]:
        path, rule = self._target.name, self._target.raised.rule
        remarks = (r for r in self._vetting.remarks if f"{self._vetting.root}/{r.file}" == path)
        line = next((remark.line for remark in remarks if remark.rule == rule), None)
        return [
            Claim(file, "target", "script", _SOURCES["reading"], line=line)
            for file in self._files(path)
        ]
