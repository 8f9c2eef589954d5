"""The answer of `spoor vet` as one HTML file."""

from dataclasses import dataclass

from ...queries.vetting import words
from ...queries.vetting.models import Vet, VettedTarget
from ...store.store import Store
from .content import RunPart, run_parts
from .page import render

MAX_DIAGNOSED = 30


@dataclass
class TargetPart:
    target: VettedTarget
    run: RunPart | None
    """The trial that flags it."""


def report(store: Store, answer: Vet) -> str:
    targets = words.worst_first(answer)
    observed = [t for t in targets if t.diagnosis and t.alerts[0].basis == "observed"]
    known = {t.diagnosis.run: t.diagnosis for t in observed[:MAX_DIAGNOSED] if t.diagnosis}
    runs = {part.run.run: part for part in run_parts(store, list(known), known)}
    parts = [TargetPart(target, runs.get(target.run or "")) for target in targets]
    return render("vet.html", answer=answer, parts=parts, words=words)
