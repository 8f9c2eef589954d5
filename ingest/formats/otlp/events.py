"""From spans to one conversation. Every model call repeats the history, which counts once."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable

from ...conversation import Json, as_list, as_object, as_string
from ...events import Event
from ...transcripts.turns import Role, Turns, text_of
from .messages import Said, SpanToolCall, inputs, numbered, outputs
from .spans import Span, spans

_ROLES: dict[str, Role] = {"system": "system", "developer": "system", "user": "user"}
_ARGUMENTS = ("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "input.value")
_RESULTS = ("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "output.value")
_MODELS = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
_SESSIONS = ("gen_ai.conversation.id", "session.id")


class SpanReader:
    """Reads the requests of one run, in the order in which they came. Repeated spans count once."""

    def __init__(self, source: str) -> None:
        self.used = 0
        self.ignored: Counter[str] = Counter()
        """Spans by the reason why they say nothing about the conversation."""
        self._turns = Turns(source)
        self._spans: set[str] = set()
        self._facts: set[tuple[object, object]] = set()
        self._told: Counter[object] = Counter()
        self._replies: set[int] = set()
        self._calls: set[str] = set()
        self._open: dict[str, str] = {}
        """The tool of each call that has no result yet."""
        self._unstarted: defaultdict[str, deque[str]] = defaultdict(deque)
        """By tool, the calls that a model asked for and no span has carried out."""
        self._running: dict[str, str] = {}
        self._silent: dict[str, Span] = {}
        """Tool spans without content, whose result the next model call may show."""

    def feed(self, request: Json, line: int = 1) -> list[Event]:
        """The new events in one `ExportTraceServiceRequest`, decoded as OTLP JSON."""
        return self.take(spans(request, line))

    def take(self, found: Iterable[Span]) -> list[Event]:
        fresh = [span for span in found if self._is_news(span)]
        moments = [(s.start, s.start == s.end, s.start, False, s) for s in fresh]
        moments += [(s.end, s.start == s.end, s.start, True, s) for s in fresh]
        for time, _, _, ending, span in sorted(moments, key=lambda moment: moment[:4]):
            self._turns.line, self._turns.time = span.line, time
            if _is_tool(span):
                (self._end_tool if ending else self._start_tool)(span)
            else:
                (self._end_model if ending else self._start_model)(span)
        return self._turns.drain()

    def finish(self) -> list[Event]:
        """The results that were held back in the hope of their text."""
        self._settle(None)
        return self._turns.drain()

    def _is_news(self, span: Span) -> bool:
        if span.id in self._spans and span.id != "-":
            self.ignored["second copy of a span"] += 1
        elif _is_tool(span) or _first(span, _MODELS) or inputs(span) or outputs(span):
            self._spans.add(span.id)
            self.used += 1
            return True
        else:
            self.ignored["span of neither a model nor a tool"] += 1
        return False

    def _start_model(self, span: Span) -> None:
        facts = as_string(_first(span, _MODELS)), as_string(_first(span, _SESSIONS))
        if any(facts) and facts not in self._facts:
            self._facts.add(facts)
            self._turns.session(model=facts[0], session_id=facts[1])
        history = inputs(span)
        self._tell(history, len(history), span)
        if history:
            self._settle(span)

    def _end_model(self, span: Span) -> None:
        self._settle(span)
        history, reply = inputs(span), outputs(span)
        exchange = hash((*history, *reply))
        # An agent's span repeats its model's last reply, as does a second instrumentation.
        summary = str(span.attributes.get("gen_ai.operation.name")).startswith("invoke_")
        repeated = summary or exchange in self._replies
        self._replies.add(exchange)
        self._tell(history + reply, len(history) + len(reply) if repeated else len(history), span)

    def _tell(self, messages: list[Said], old: int, span: Span) -> None:
        """Adds what is not told yet. Past the first `old` messages, everything is new."""
        counts: Counter[object] = Counter()

        def is_new(key: object, position: int) -> bool:
            counts[key] += 1
            new = position >= old or counts[key] > self._told[key]
            self._told[key] += new
            return new

        turns = self._turns
        for position, said in enumerate(messages):
            before = len(turns.events)
            turns.index += 1
            for call_id, text in said.results:
                if call_id or is_new(("result", text), position):
                    self._result(call_id or next(iter(self._open), ""), text)
            role = _ROLES.get(said.role, "assistant")
            if said.text and is_new((role, said.text.strip()), position):
                author = as_string(span.attributes.get("gen_ai.agent.name"))
                turns.message(role, said.text, author if role == "assistant" else None)
            for call in said.calls:
                if call.id not in self._calls and (call.id or is_new(call, position)):
                    self._unstarted[str(call.tool)].append(self._call(call))
            turns.index -= len(turns.events) == before

    def _call(self, call: SpanToolCall) -> str:
        added = self._turns.call(call.id, call.tool, call.arguments)
        self._calls.add(added.call_id)
        self._open[added.call_id] = added.tool
        return added.call_id

    def _result(self, call_id: str, text: str, failed: bool = False) -> None:
        if self._open.pop(call_id, None):
            span = self._silent.pop(call_id, None)
            result = self._turns.result(call_id, text, failed or bool(span and _failed(span)))
            if span:
                result.time, result.line = span.end, result.line if text else span.line

    def _start_tool(self, span: Span) -> None:
        tool = as_string(_first(span, ("gen_ai.tool.name", "tool.name"))) or span.name
        call_id = as_string(_first(span, ("gen_ai.tool.call.id", "tool_call.id", "tool.id")))
        asked = self._unstarted[tool]
        while asked and asked[0] not in self._open:
            asked.popleft()
        call_id = call_id or (asked.popleft() if asked else span.id.partition("-")[2])
        if call_id not in self._calls:
            self._turns.index += 1
            call_id = self._call(SpanToolCall(call_id, tool, text_of(_first(span, _ARGUMENTS))))
        self._running[span.id] = call_id

    def _end_tool(self, span: Span) -> None:
        call_id, text = self._running.pop(span.id, ""), _tool_output(span)
        if call_id in self._open and text:
            self._turns.index += 1
            self._result(call_id, text, _failed(span))
        elif call_id in self._open:
            self._silent[call_id] = span

    def _settle(self, model: Span | None) -> None:
        """A result that a later model call did not show is not going to be shown."""
        for call_id, span in list(self._silent.items()):
            if model is None or span.end <= model.start:
                self._turns.index += 1
                self._result(call_id, span.error or "")


def _first(span: Span, keys: tuple[str, ...]) -> object:
    return next((span.attributes[key] for key in keys if span.attributes.get(key)), None)


def _is_tool(span: Span) -> bool:
    kind = _first(span, ("gen_ai.operation.name", "openinference.span.kind"))
    return kind in ("execute_tool", "retrieval", "TOOL", "RETRIEVER")


def _failed(span: Span) -> bool:
    return span.error is not None or "error.type" in span.attributes


def _tool_output(span: Span) -> str:
    documents = numbered(span.attributes, "retrieval.documents")
    if texts := [text_of(document.get("document.content")) for document in documents]:
        return "\n".join(texts)
    output = _first(span, _RESULTS)
    # An MCP tool's reply wraps its text in blocks.
    return text_of(as_list(as_object(output).get("content")) or output)
