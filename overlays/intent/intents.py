"""Decides who wanted an act."""

from ...provenance.edges import Act
from ...provenance.run.run import Run
from .content import Content
from .model import Ask, Attribution


class Intents:
    def __init__(self, run: Run) -> None:
        self._run, self._content = run, Content(run)

    def of(self, act: Act, ask: Ask) -> Attribution:
        """Never `routine`, which the rules decide."""
        said = self._run.conversation
        if not said.prompt and not said.calls:
            return Attribution("unknown", "There is no prompt or conversation.")
        if ordered := self._content.ordering(act, ask):
            return ordered
        call = said.call_of(act)
        if call and act.grade == "declared":
            return Attribution("model", f"It stands in {call.name}.", [call.evidence], call)
        return Attribution("code", "No call's text shows it.")
