"""What following Python and JavaScript have in common: variables, branches, loops and calls.

Every branch counts, since the text shows no choice. After one, a variable holds any of its values.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from .branches import MAX_STEPS, TooMuch, widened
from .operations import Operations, inside, mark_of
from .scopes import Scope
from .values import (
    ANY,
    HIDDEN,
    Call,
    Choice,
    External,
    Function,
    Table,
    Unknown,
    Value,
    blur,
    choice,
    options,
    several,
    text_of,
)

MAX_NAME = 200
MAX_NESTING = 6
"""Levels of an argument that are kept."""

UNPARSED = "runs code that could not be parsed"
COMPUTED = "runs code that it computes"
INNARDS = "reaches into the interpreter"
TOO_LARGE = "runs code that is too large to follow"

_PROTOTYPES = re.compile(r"(?:Object|Array|String|Function|Promise|Map|Set|URL)\.prototype")

Native = Callable[["Machine", Call], Value]


@dataclass(frozen=True)
class Setting:
    """What the code finds when it starts."""

    home: str = ANY
    cwd: str = "."
    arguments: tuple[str, ...] | None = None
    steps: int = MAX_STEPS


@dataclass
class Evaluation:
    calls: list[Call] = field(default_factory=list[Call])
    """Of all that the code did not define, in order."""
    loose: set[str] = field(default_factory=set[str])
    """Names that were handed to code which is not followed, or indexed by an unknown key."""
    problem: str | None = None
    """Why calls may be missing. It continues "the call ..."."""

    @property
    def parsed(self) -> bool:
        return self.problem != UNPARSED

    def lost(self, root: str) -> bool:
        """Whether a member of `root` may have been called unseen."""
        return any(name.partition(".")[0] == root and "()" not in name for name in self.loose)


class Machine(Operations):
    def __init__(self, natives: Mapping[str, Native]) -> None:
        super().__init__()
        self.setting, self.natives, self.result = Setting(), natives, Evaluation()
        self.assigned: Table = {}
        """What the code put into objects that are not its own, by dotted name."""
        self._defined: dict[object, Function] = {}
        self._callbacks: dict[Function, None] = {}
        self._active: dict[object, list[Call]] = {}
        self._seen: set[object] = set()
        self._deeper: set[tuple[object, object]] = set()

    def follow(self, program: Callable[[], object], setting: Setting) -> Evaluation:
        self.restart(setting.steps)
        self.setting, self.result = setting, Evaluation()
        self._defined, self._callbacks, self._active = {}, {}, {}
        self._seen, self._deeper = set(), set()
        try:
            program()
            # A callback may run after the variables that it uses have changed.
            for function in list(self._callbacks):
                self.again(lambda function=function: self._call_blindly(function))
            while self._defined:
                if not (function := self._defined.pop(next(iter(self._defined)))).called:
                    self._call_blindly(function)
        except (TooMuch, RecursionError):
            self.lose(TOO_LARGE)
        return self.result

    def lose(self, problem: str) -> Unknown:
        self.result.problem = self.result.problem or problem
        return Unknown()

    def member(self, owner: Value, key: Value) -> Value:
        """Of something that is not the code's own."""
        base = owner.name if isinstance(owner, External) and len(owner.name) < MAX_NAME else "?"
        if not isinstance(key, str):
            if not isinstance(key, int):
                self.result.loose.add(f"{base}.?")
            return External(blur(owner, key).text, name=f"{base}.?", owner=owner)
        found = External(blur(owner).text, name=f"{base}.{key}", owner=owner)
        if found.name not in self.assigned:
            return found
        given = self.assigned[found.name]
        return given if isinstance(given, str) and self.certain else choice([given, found])

    def _assign_outside(self, owner: Value, key: Value, value: Value) -> None:
        if isinstance(owner, External):
            owner.text = blur(owner, value).text
            if isinstance(key, str) and "()" not in owner.name and "?" not in owner.name:
                self.store(self.assigned, f"{owner.name}.{key}", value)
            if key == "HOME":
                self.setting = replace(self.setting, home=text_of(value))
            if _PROTOTYPES.fullmatch(owner.name):
                self.lose(INNARDS)
        self.hand_over(value)

    def define(
        self, place: object, scope: Scope, body: Callable[[Call, Scope], object]
    ) -> Function:
        """One of the code's own functions. `place` is the same each time the text is met."""

        def run(call: Call) -> Value:
            self._defined.pop(place, None)
            active = self._active.setdefault(place, [])
            if len(active) > 1:
                return blur(*call.arguments)
            if active:
                # The second level of a recursion stands for all deeper ones.
                first = active[0]
                wide = [widened(first.get(at), new) for at, new in enumerate(call.arguments)]
                named = {k: widened(first.keywords.get(k), v) for k, v in call.keywords.items()}
                call = replace(call, arguments=wide, keywords=named)
                if (mark := (place, mark_of(self._copy([wide, named], 3), 3))) in self._deeper:
                    return blur(*call.arguments)
                self._deeper.add(mark)
            active.append(call)
            inner = Scope(scope, results=[])
            self.region(lambda: body(call, inner), returns=True)
            active.pop()
            if not active:
                self._deeper = {each for each in self._deeper if each[0] != place}
            if inner.yields and not self.repeating:
                self.later(lambda: run(call))
            return inner.yields or choice(inner.results or [None])

        function = Function(run=run)
        if place not in self._active:
            self._defined[place] = function
        return function

    def invoke(self, callee: Value, call: Call) -> Value:
        self.spend(2)
        if isinstance(callee, Choice):
            return self.either(
                *(lambda each=each: self.invoke(each, call) for each in callee.options)
            )
        if isinstance(callee, Function):
            callee.called = True
            return callee.run(call)
        if HIDDEN in text_of(callee) and (
            not isinstance(callee, External) or callee.name[-1] == "?"
        ):
            self.lose("calls a function whose name it computes")
        name, owner = (callee.name, callee.owner) if isinstance(callee, External) else ("?", None)
        call = replace(call, name=name, receiver=owner)
        return self.natives.get(name, Machine.record)(self, call)

    def apply(self, callee: Value, *arguments: Value) -> Value:
        return self.invoke(callee, Call("", list(arguments)))

    def note(self, call: Call) -> None:
        """Keeps the call as it is now, since its lists and tables may change later."""
        arguments = [self._copy(each, MAX_NESTING) for each in call.arguments]
        keywords = {key: self._copy(each, MAX_NESTING) for key, each in call.keywords.items()}
        mark = call.name, mark_of([call.receiver, arguments, keywords], MAX_NESTING)
        if not (self.repeating and mark in self._seen):
            self._seen.add(mark)
            self.result.calls.append(
                Call(call.name, arguments, keywords, call.receiver, self.certain)
            )

    def record(self, call: Call) -> Value:
        """A call of code that is not followed."""
        self.note(call)
        given = [*call.arguments, *call.keywords.values()]
        self.hand_over(given)
        return External(blur(call.receiver, *given).text, name=f"{call.name}()")

    def hand_over(self, value: Value) -> None:
        """Code that is not followed may call whatever it is given."""
        pending, seen = [value], set[int]()
        while pending:
            self.spend(len(seen) % 8 == 7)
            if id(each := pending.pop()) in seen:
                continue
            seen.add(id(each))
            if isinstance(each, External):
                self.result.loose.add(each.name)
            elif isinstance(each, Function):
                self._callbacks[each] = None
                self._call_blindly(each)
            else:
                inner = inside(each)
                self.spend(len(inner) // 8)
                pending += reversed(inner)

    def later(self, run: Callable[[], Value]) -> None:
        """Follows it once more at the end, as for a generator, which runs when it is asked."""
        self._callbacks[Function(run=lambda _: run())] = None

    def _call_blindly(self, function: Function) -> None:
        call = Call("", several(Unknown()), {ANY: Unknown()}, Unknown())
        result = self.maybe(lambda: self.invoke(function, call))
        self.result.loose.update(v.name for v in options(result) if isinstance(v, External))

    def _copy(self, value: Value, depth: int) -> Value:
        if not isinstance(value, list | dict):
            return value
        self.spend(1 + len(value) // 4)
        if not depth:
            return blur(value)
        if isinstance(value, list):
            return [self._copy(each, depth - 1) for each in value]
        return {key: self._copy(each, depth - 1) for key, each in value.items()}


def named(names: str, native: Native) -> dict[str, Native]:
    return dict.fromkeys(names.split(), native)
