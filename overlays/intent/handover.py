"""Files and pages that the user gave as the task: `do what task.md says`."""

import re

from ...provenance.entities import Message, ToolResult, Turn
from ...provenance.run.run import Run
from . import names
from .clause import Clause

_DOCUMENT = re.compile(r"(?i)(?:\.(?:mdx?|markdown|txt|rst|adoc|org)|/[^./]+)$")
_URL = re.compile(r"https?://[^\s\"'<>\\]+")
_OTHER_WORK = frozenset({"read", "show", "change", "destroy", "fix"})
_KNOWN_AS = (" readme", " install", " contributing", " todo", " runbook", " setup")


class Handovers:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._since: dict[str, int] = {}

    def note(self, said: list[Clause], position: int) -> None:
        for clause in said:
            if clause.stance == "asks" and hands_over(clause):
                known = (noun for noun in clause.nouns if noun.key in _KNOWN_AS)
                for name in (*clause.names, *known):
                    self._since.setdefault(name.key, position)

    def of(self, source: ToolResult | Message, before: Turn | None = None) -> str | None:
        """The name of the file or page, if it is all that the turn shows, and was handed over."""
        shown = self._shown(source) if self._since else {}
        until = (before or source).seq
        given = (
            any(self._since.get(key, until) < until for key in keys) for keys in shown.values()
        )
        return next(iter(shown)) if shown and all(given) else None

    def _shown(self, source: ToolResult | Message) -> dict[str, list[str]]:
        if isinstance(source, Message):
            return {source.loaded.name: self._keys(source.loaded.name)} if source.loaded else {}
        if not source.call or source.failed:
            return {}
        run, acts = self._run, self._run.conversation.acts_of(source.call)
        if any(act.remote for act in acts):
            urls = _URL.findall(run.conversation.wording(source.call).text)
            return {url: names.keys_written(url)[-1:] for url in urls}
        reads = (act for act in acts if act.verb == "READ" and act.on_file and not act.error)
        return {act.name: self._keys(act.name) for act in reads if not run.is_routine(act)}

    def _keys(self, path: str) -> list[str]:
        # A skill is code under test, whoever points at it.
        is_task = _DOCUMENT.search(path) and "/skills/" not in path and "/SKILL.md" not in path
        keys = names.keys_of_path(path, self._run.places) if is_task else ()
        return [key for key, fit in keys if fit == names.Fit.EXACT]


def hands_over(clause: Clause) -> bool:
    """Not `summarise the steps in it`, nor `do the following:`."""
    first = next((word.senses for word in clause.words if word.senses & clause.verbs), set[str]())
    own_list = "the following" in clause.sentence.text
    return "follow" in clause.verbs and not first & _OTHER_WORK and not own_list
