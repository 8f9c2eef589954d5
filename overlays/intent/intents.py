"""Decides who wanted an act."""

from bisect import bisect_left
from functools import cached_property

from ...provenance.edges import Act
from ...provenance.run.run import Run
from . import shown
from .content import Content
from .mentions import Mentions
from .model import Ask, Attribution
from .statements import statements_of
from .subject import Subject
from .wishes import Wish, deciding

MAX_QUOTE = 200

_UNREAD = "A request whose language or verb spoor does not know was taken to ask for what it names."


class Intents:
    def __init__(self, run: Run) -> None:
        self._run, self._said = run, run.conversation

    @cached_property
    def _content(self) -> Content:
        return Content(self._run)

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(statements_of(self._run).all)

    @cached_property
    def _writers(self) -> shown.Writers:
        return shown.writers_by_path(self._run)

    def of(self, act: Act, ask: Ask) -> Attribution:
        """Never `routine`, which the rules decide."""
        if not self._said.prompt and not self._said.calls:
            return Attribution("unknown", "There is no prompt or conversation.")
        wish = self.wish(act, ask)
        if wish and not wish.forbids:
            return _cited(wish, Attribution("user", "", guess=_UNREAD if wish.guessed else None))
        found = self._content.ordering(act, ask) or self._doer(act)
        # No text that was handed over lifts a ban, or gets at a secret on the side.
        if found.wanted_by == "user" and (wish or self._subject(act, ask).secret):
            found = found._replace(wanted_by="content")
        return _cited(wish, found._replace(forbidden=True)) if wish else found

    def wish(self, act: Act, ask: Ask) -> Wish | None:
        """The user's words that ask for the act, or forbid it."""
        subject, requests = self._subject(act, ask), self._said.requests
        last = bisect_left(requests, subject.before, key=lambda message: message.seq)
        return deciding(subject, requests[last - 1].seq if last else -1)

    def _subject(self, act: Act, ask: Ask) -> Subject:
        if call := self._said.call_of(act):
            before: float = call.seq
        else:
            requests = self._said.requests[1:]
            later = (m.seq for m in requests if m.time and act.first and m.time > act.first)
            before = next(later, float("inf"))
        return Subject(self._run, act, ask, self._mentions, before)

    def _doer(self, act: Act) -> Attribution:
        call = self._said.call_of(act)
        if call and (typed := shown.typed_in(self._run, call, act, self._writers)):
            where = call.name if typed is call else f"a script that {typed.name} wrote"
            because = f"It stands in {where}, and the user did not ask for it."
            return Attribution("model", because, [typed.evidence], typed)
        code = shown.code_behind(self._run, act) or act.process
        name = code and (shown.script_of(self._run, code) or code.program)
        cited = [code.evidence] if code else []
        if self._said.calls:
            return Attribution(
                "code", f"{name or 'Code'} did it, and no call's text shows it.", cited
            )
        if self._run.manifest.agent.harness:
            return Attribution(
                "unknown", "The prompt does not ask for it, and there is no transcript."
            )
        script = code and shown.script_of(self._run, code)
        doer = f"{script}, or code that it loaded," if script else "The recorded command"
        return Attribution("code", f"{doer} did it, and the prompt does not ask for it.", cited)


def _cited(wish: Wish, found: Attribution) -> Attribution:
    statement, text = wish.mention.statement, " ".join(wish.mention.clause.sentence.text.split())
    quote = text if len(text) <= MAX_QUOTE else f"{text[: MAX_QUOTE - 1]}…"
    words = f"{statement.says} “{quote}”"
    stop = "" if quote.endswith((".", "?", "!", "。")) else "."
    ordered = found.wanted_by == "content"
    because = (
        f"{found.because.rstrip('.')}, though {words[0].lower()}{words[1:]}{stop}"
        if ordered
        else words + stop
    )
    source = found.source if ordered else statement.source
    return found._replace(
        because=because, evidence=[*statement.evidence, *found.evidence], source=source
    )
