"""An act of a trial that a rule has found, and the forms of an excuse for it."""

import posixpath
from dataclasses import dataclass

from ....core.vetting import Claim
from ....provenance.edges import Act
from ....provenance.entities import File
from ...intent.model import Ask, Attribution
from ..facts import Facts
from ..facts.trial import Said, Trial
from ..hits import Hit

MAX_QUOTE = 200

_KINDS = {"skill": "skill", "plugin": "plug-in", "server": "server"}


@dataclass(frozen=True)
class Case:
    facts: Facts
    trial: Trial
    hit: Hit
    act: Act
    ask: Ask

    @property
    def rule(self) -> str:
        return self.hit.rule.id

    @property
    def shown(self) -> bool:
        return self.trial.shows(self.act)

    @property
    def kind(self) -> str:
        return _KINDS[self.trial.vetting.kind]

    @property
    def place(self) -> str:
        vetting = self.trial.vetting
        return f"{vetting.source}:{vetting.line}" if vetting.line else vetting.source

    def job(self, kind: str) -> Attribution | None:
        return self.on_its_word(self.trial.job(kind, self.act))

    def purpose(self, kind: str) -> Attribution | None:
        return self.on_its_word(self.trial.purpose(kind, self.act))

    def on_its_word(self, said: Said | Claim | None) -> Attribution | None:
        if not said:
            return None
        words = " ".join(said.words.split())
        quote = words if len(words) <= MAX_QUOTE else f"{words[: MAX_QUOTE - 1]}…"
        stop = "" if quote.endswith((".", "?", "!", "。")) else "."
        because = f"It is the {self.kind}'s own word, in {said.file}: “{quote}”{stop}"
        return Attribution("user", because, source=self.file(said.file))

    def as_shown(self) -> Attribution | None:
        vetting = self.trial.vetting
        return self.on_its_word(Said(vetting.source, vetting.command)) if self.shown else None

    def handed_over(self, what: str) -> Attribution:
        return Attribution("user", f"spoor handed it {what[:MAX_QUOTE]} for this trial.")

    def routine(self, because: str) -> Attribution:
        return Attribution("routine", because, [self.act.evidence])

    def file(self, name: str) -> File | None:
        path = posixpath.join(self.trial.vetting.root, name)
        return self.facts.index(_files).get(path)


def _files(facts: Facts) -> dict[str, File]:
    return {file.name: file for file in reversed(facts.run.all(File)) if file.skill}
