"""Evaluates expressions and statements. Every branch counts, since the text shows no choice."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

from ....core import paths
from ...syscalls.tasks import Task
from . import dotnet
from .scanner import Node
from .values import Value, Values, bounded, in_array, joined, member, operate, sources_of, unknown

MAX_STEPS = 50_000
"""Nodes that one script evaluates, with its loops unrolled."""
MAX_COMMANDS = 2000
MAX_DEPTH = 100


class TooMuch(Exception):
    """The script is past a limit."""


@dataclass
class Tally:
    steps: int = 0
    commands: int = 0
    depth: int = 0
    opaque: str | None = None

    def spend(self, steps: int, commands: int = 0) -> None:
        self.steps += steps
        self.commands += commands
        if self.steps > MAX_STEPS or self.commands > MAX_COMMANDS or self.depth > MAX_DEPTH:
            raise TooMuch

    def hide(self, why: str) -> None:
        self.opaque = self.opaque or why


@dataclass
class Evaluator(ABC):
    task: Task
    home: str
    tally: Tally = field(default_factory=Tally, kw_only=True)
    variables: dict[str, Values] = field(default_factory=dict[str, Values], kw_only=True)
    functions: dict[str, Node] = field(default_factory=dict[str, Node], kw_only=True)

    @abstractmethod
    def pipeline(self, node: Node, *, shown: bool) -> Values: ...

    @abstractmethod
    def invoke(self, target: Value, method: str, given: list[Values]) -> Values: ...

    def value(self, node: Node, *, shown: bool = False) -> Values:
        """What is `shown` goes to the script's output, and is not returned."""
        self.tally.depth += 1
        self.tally.spend(1)
        values = bounded(self._value(node, shown))
        self.tally.spend(len(values) // 4 + sum(len(value.text) for value in values) // 2000)
        self.tally.depth -= 1
        return values

    def _value(self, node: Node, shown: bool) -> Values:
        parts = node.parts
        match node.kind:
            case "literal":
                return [Value(node.text)]
            case "variable" | "splat":
                return self.variable(node.text)
            case "type":
                return [Value(kind=f"type:{dotnet.type_name(node.text)}")]
            case "string":
                return [joined([joined(self.value(part)) for part in parts], "")]
            case "list" | "sequence":
                return [value for part in parts for value in self.value(part, shown=shown)]
            case "block":
                return [Value(block=node)]
            case "table":
                pairs = zip(parts[::2], parts[1::2], strict=True)
                table = {joined(self.value(k)).text.lower(): self.value(v) for k, v in pairs}
                return [
                    Value(sources=sources_of(v for vs in table.values() for v in vs), table=table)
                ]
            case "pipeline":
                return self.pipeline(node, shown=shown)
            case "assign":
                self._assign(parts[0], node.text, self.value(parts[1]))
                return []
            case "foreach":
                return self.each(node.text, self.value(parts[0]), parts[1], shown=shown)
            case "function":
                self.functions[node.text] = parts[0]
                return []
            case _:
                return self._computed(node, self.value(parts[0]))

    def _computed(self, node: Node, operand: Values) -> Values:
        match node.kind, node.text:
            case "cast", "void":
                return []
            case "cast", ("char" | "char[]" | "byte[]" | "int"):
                return unknown(operand)
            case "cast", name:
                is_file = name.endswith(("fileinfo", "directoryinfo"))
                return [replace(value, kind="file") for value in operand] if is_file else operand
            case "unary", "-join":
                return [joined(operand, "")]
            case "unary", ",":
                return in_array(operand)
            case "unary", _:
                if node.text in ("++", "--"):
                    self._assign(node.parts[0], "=", unknown(operand))
                return unknown(operand)
            case "operation", _:
                for step in node.parts[1:]:
                    operand = operate(operand, step.text, self.value(step.parts[0]))
                    self.tally.spend(sum(len(value.text) for value in operand) // 2000)
                return operand
            case "index", _:
                return self._item(operand, joined(self.value(node.parts[1])).text.lower())
            case _:
                return self._member(node, operand or [Value()])

    def _item(self, items: Values, index: str) -> Values:
        if items and index in items[0].table:
            return items[0].table[index]
        if not items[1:]:
            return items if items and items[0].kind == "file" else unknown(items)
        at = int(index) if index.isdecimal() and len(index) < 3 else len(items)
        return [replace(item, alone=True) for item in items[at : at + 1]] or unknown(items)

    def _member(self, node: Node, targets: Values) -> Values:
        name = joined(self.value(node.parts[1])).text.lower()
        if node.kind == "member":
            if targets[0].kind.startswith("type:"):  # As in [Text.Encoding]::UTF8.
                return [Value(name, kind="constant")]
            return [value for target in targets for value in member(target, name)]
        given = [self.value(part) for part in node.parts[2:]]
        if name in ("foreach", "where") and given and (block := (given[0] or [Value()])[0].block):
            made = self.each("_", targets, block.parts[1], shown=False)
            return made if name == "foreach" else targets
        if name in ("add", "append", "appendline", "addrange") and node.parts[0].kind == "variable":
            self.variables[node.parts[0].text] = unknown(targets, *given)
            return []
        return [value for target in targets for value in self.invoke(target, name, given)]

    def each(self, name: str, items: Values, body: Node, *, shown: bool) -> Values:
        made: Values = []
        outer = self.variables.get("_", [])
        for item in items or [Value()]:
            self.variables[name] = [replace(item, alone=True)]
            made += self.value(body, shown=shown)
        self.variables["_"] = outer
        return made

    def variable(self, name: str) -> Values:
        name = _unscoped(name)
        if name in self.variables:
            return self.variables[name]
        environment = paths.variables(self.home)
        if name.startswith("env:") and (text := environment.get(name[4:].upper())):
            return [Value(text)]
        match name:
            case "null":
                return []
            case "true" | "false":
                return [Value(name.title())]
            case "home":
                return [Value(self.home)]
            case "pwd" if self.task.cwd:
                return [Value(self.task.cwd, kind="file")]
            case "profile":
                folder = "Documents/PowerShell" if "TEMP" in environment else ".config/powershell"
                path = [Value(f"{self.home}/{folder}/Microsoft.PowerShell_profile.ps1")]
                hosts = ("currentusercurrenthost", "currentuserallhosts")
                return [replace(path[0], table=dict.fromkeys(hosts, path))]
            case _:
                return [Value()]

    def _assign(self, target: Node, operator: str, values: Values) -> None:
        self.tally.spend(1)
        if target.kind == "variable":
            name = _unscoped(target.text)
            if operator != "=":
                values = operate(self.variable(name), operator[:-1], values)
            if name != "null":
                self.variables[name] = values
        elif target.kind == "cast":
            self._assign(target.parts[0], operator, values)
        elif target.kind == "list":
            for at, part in enumerate(target.parts):
                self._assign(part, "=", values[at : at + 1] if values[1:] else unknown(values))
        elif target.kind in ("member", "index") and target.parts[0].kind == "variable":
            whole = (self.value(target.parts[0]) or [Value()])[0]
            key = joined(self.value(target.parts[1])).text.lower()
            table = {**whole.table, key: values if operator == "=" else unknown(values)}
            changed = Value(sources=sources_of([whole, *values]), kind=whole.kind, table=table)
            self.tally.spend(len(table) // 20)
            self.variables[_unscoped(target.parts[0].text)] = [changed]
        else:
            self.value(target)


def _unscoped(name: str) -> str:
    scope, _, bare = name.partition(":")
    return (
        "_"
        if name == "psitem"
        else bare
        if scope in ("script", "global", "local", "using")
        else name
    )
