"""What was said in a run, with what each tool call did."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from ...core.manifest import Manifest
from ..edges import Act, Reuse
from ..entities import Entity, Message, Process, ToolCall
from ..shell.wording import Wording
from .places import Places

MAX_TEXT = 100_000
"""Characters of a message, of a call's arguments or of its result that are looked at."""


class Conversation:
    def __init__(
        self,
        nodes: Sequence[Entity],
        reuses: Sequence[Reuse],
        acts: Sequence[Act],
        manifest: Manifest,
        places: Places,
    ) -> None:
        self.messages = [node for node in nodes if isinstance(node, Message)]
        self.calls = [node for node in nodes if isinstance(node, ToolCall)]
        self.reuses = reuses
        self._nodes, self._acts, self._manifest, self._places = nodes, acts, manifest, places
        self._wordings: dict[ToolCall, Wording] = {}

    @cached_property
    def requests(self) -> list[Message]:
        """The user's messages. What a sub-agent was told is not among them."""
        agents = {call.author for call in self.calls if call.author}
        return [each for each in self.messages if each.role == "user" and each.author not in agents]

    @cached_property
    def prompt(self) -> str:
        """All that the user wrote."""
        said = (message.text[:MAX_TEXT] for message in self.requests)
        return "\n".join(dict.fromkeys(filter(None, [self._manifest.prompt, *said])))

    def wording(self, call: ToolCall) -> Wording:
        """Its command or arguments, and what later calls typed into it."""
        if call not in self._wordings:
            typed = sorted(poll.input[:MAX_TEXT] for poll in call.polls)
            text = "\n".join([call.command or call.input[:MAX_TEXT], *typed])
            places = self._places
            self._wordings[call] = Wording(text, call.command, places.folder, places.home)
        return self._wordings[call]

    def commands(self, call: ToolCall) -> list[list[str]]:
        """Empty unless it is a shell command that the harness let run."""
        refused = call.result and call.result.rejected
        return [] if refused else self.wording(call).commands

    def call_of(self, act: Act) -> ToolCall | None:
        return self._by_actor.get(act.actor)

    def acts_of(self, call: ToolCall) -> list[Act]:
        """What it did itself, and what its processes did, refused acts too."""
        return self._by_call.get(call, [])

    @cached_property
    def _by_actor(self) -> dict[Entity | None, ToolCall]:
        children: defaultdict[Process | None, list[Process]] = defaultdict(list)
        for node in self._nodes if self.calls else ():
            if isinstance(node, Process):
                children[node.parent].append(node)
        return {actor: call for call in self.calls for actor in _actors(call, children)}

    @cached_property
    def _by_call(self) -> dict[ToolCall | None, list[Act]]:
        acts: defaultdict[ToolCall | None, list[Act]] = defaultdict(list)
        for act in self._acts if self.calls else ():
            acts[self.call_of(act)].append(act)
        return acts


def _actors(call: ToolCall, children: dict[Process | None, list[Process]]) -> Iterator[Entity]:
    yield call
    pending = list(call.launched)
    while pending:
        yield (process := pending.pop())
        pending += children.get(process, ())
