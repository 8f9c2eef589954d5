"""Reads the parsers of argparse, optparse, click and typer from a script's syntax tree."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .synopsis import Parameter, Synopsis, word

MAX_DEPTH = 4
MAX_VISITS = 200_000

Function = ast.FunctionDef | ast.AsyncFunctionDef

_KINDS = {"int": "number", "float": "number", "IntRange": "number", "FloatRange": "number"}
_PATHS = ("Path", "File", "FileType", "open")
_SWITCHES = ("store_true", "store_false", "store_const", "append_const", "count", "Boolean")
_SAME = ("add_subparsers", "add_argument_group", "add_mutually_exclusive_group")


@dataclass
class _Command:
    parameters: list[Parameter] = field(default_factory=list[Parameter])
    below: dict[str, "_Command"] = field(default_factory=dict[str, "_Command"])

    def synopses(self, depth: int = 0) -> Iterator[Synopsis]:
        for name, command in self.below.items() if depth < MAX_DEPTH else ():
            for rest in command.synopses(depth + 1):
                yield (*self.parameters, word(name), *rest)
        if not self.below or (self.parameters and not depth):
            yield tuple(self.parameters)


def declared(tree: ast.Module) -> list[Synopsis]:
    reader = _Reader(tree)
    reader.read(tree, {})
    roots = [root for root in reader.roots if root.parameters or root.below]
    return [synopsis for root in roots for synopsis in root.synopses()]


def name_of(node: ast.AST | None) -> str:
    """The last name of `a.b.c` or of `a.b.c()`."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


class _Reader:
    def __init__(self, tree: ast.Module) -> None:
        self.roots: list[_Command] = []
        self._functions = {node.name: node for node in tree.body if isinstance(node, Function)}
        self._constants: dict[str, ast.expr] = {}
        self._visits = 0
        for node in ast.walk(tree):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                self._constants.setdefault(name_of(target), node.value)

    def read(self, node: ast.AST, names: dict[str, _Command], depth: int = 0) -> None:
        for part in ast.iter_child_nodes(node):
            self._visits += 1
            if self._visits > MAX_VISITS:
                return
            if isinstance(part, ast.Assign | ast.AnnAssign | ast.Expr) and part.value:
                command = self._evaluate(part.value, names, depth)
                if command and not isinstance(part, ast.Expr):
                    target = part.targets[0] if isinstance(part, ast.Assign) else part.target
                    names[name_of(target)] = command
            elif isinstance(part, Function):
                self._decorated(part, names)
                own = {argument.arg for argument in part.args.args}
                self.read(part, {k: v for k, v in names.items() if k not in own}, depth)
            elif isinstance(part, ast.stmt):
                self.read(part, names, depth)

    def _new(self) -> _Command:
        self.roots.append(_Command())
        return self.roots[-1]

    def _evaluate(self, node: ast.expr, names: dict[str, _Command], depth: int) -> _Command | None:
        if not isinstance(node, ast.Call):
            return names.get(name_of(node))
        name, options = name_of(node), _options(node)
        owner = None
        if isinstance(node.func, ast.Attribute):
            owner = self._evaluate(node.func.value, names, depth)
        parents = [names.get(name_of(each)) for each in getattr(options.get("parents"), "elts", ())]
        inherited = [each for parent in parents if parent for each in parent.parameters]
        self.roots = [root for root in self.roots if all(root is not each for each in parents)]
        if name.endswith(("ArgumentParser", "OptionParser", "Typer")):
            (command := self._new()).parameters += inherited
            return command
        if owner and name == "add_parser" and (words := _texts(node.args[:1])):
            return owner.below.setdefault(words[0], _Command(inherited))
        if owner and name in ("add_argument", "add_option") and _texts(node.args):
            owner.parameters.append(self._parameter(_texts(node.args), options))
        elif name in self._functions and depth < 2:
            function = self._functions[name]
            passed = zip(function.args.args, node.args, strict=False)
            if bound := {a.arg: names[name_of(v)] for a, v in passed if name_of(v) in names}:
                self.read(function, bound, depth + 1)
        return owner if name in _SAME else None

    def _decorated(self, function: Function, names: dict[str, _Command]) -> None:
        calls = [each for each in function.decorator_list if isinstance(each, ast.Call)]
        maker = next((call for call in calls if name_of(call) in ("command", "group")), None)
        if not maker:
            return
        group = names.get(name_of(getattr(maker.func, "value", None)))
        named = _texts([*maker.args[:1], _options(maker).get("name")])
        name = named[0] if named else function.name.replace("_", "-")
        command = group.below.setdefault(name, _Command()) if group else self._new()
        names[function.name] = command
        declared = [c for c in calls if name_of(c) in ("option", "argument") and _texts(c.args)]
        command.parameters += [self._parameter(_texts(c.args), _options(c)) for c in declared]
        is_typed = not declared and all(each.annotation for each in function.args.args)
        command.parameters += _typer(function) if is_typed else []

    def _parameter(self, names: list[str], options: dict[str, ast.expr]) -> Parameter:
        name = max((each for each in names if each.startswith("-")), key=len, default=names[0])
        type_, count = options.get("type"), getattr(options.get("nargs"), "value", 1)
        action = "".join(_texts([options.get("action")])) or name_of(options.get("action"))
        is_switch = action.startswith((*_SWITCHES, "version", "help")) or "/" in name
        is_switch = is_switch or "is_flag" in options or "flag_value" in options
        listed = options.get("choices")
        if isinstance(type_, ast.Call) and name_of(type_) == "Choice" and type_.args:
            listed = type_.args[0]
        is_flag, default = name.startswith("-"), options.get("default")
        is_needed = not is_flag and count not in ("?", "*") and not default
        hint = " ".join(_texts([options.get(key) for key in ("metavar", "help", "default")]))
        is_number = type(getattr(default, "value", None)) in (int, float)
        return Parameter(
            name=name,
            flag=name.partition("/")[0] if is_flag else "",
            values=0 if is_switch else min(count, 9) if type(count) is int and count > 0 else 1,
            required=bool(getattr(options.get("required"), "value", is_needed)),
            choices=self._choices(listed),
            kind="number" if is_number else _KINDS.get(name_of(type_), ""),
            hint=f"{hint} path" if name_of(type_) in _PATHS else hint,
        )

    def _choices(self, node: ast.expr | None, depth: int = 0) -> tuple[str, ...]:
        if isinstance(node, ast.Name) and depth < MAX_DEPTH:
            return self._choices(self._constants.get(node.id), depth + 1)
        if isinstance(node, ast.Call) and depth < MAX_DEPTH:
            inner = node.args[0] if node.args else getattr(node.func, "value", None)
            return self._choices(inner, depth + 1)
        members = node.keys if isinstance(node, ast.Dict) else getattr(node, "elts", ())
        return tuple(str(each.value) for each in members if isinstance(each, ast.Constant))


def _typer(function: Function) -> Iterator[Parameter]:
    arguments = function.args.args
    defaults = [None] * (len(arguments) - len(function.args.defaults)) + function.args.defaults
    for argument, default in zip(arguments, defaults, strict=False):
        parts = [node for part in (argument, default) if part for node in ast.walk(part)]
        names = {name_of(node) for node in parts}
        is_flag = "Option" in names or (default is not None and "Argument" not in names)
        flags = [text for text in _texts(parts) if text.startswith("--")]
        flag = (flags or [f"--{argument.arg.replace('_', '-')}"])[0].partition("/")[0]
        is_needed = not default or any(getattr(node, "value", 0) is ... for node in parts)
        if "Context" not in names:
            kind = "number" if names & _KINDS.keys() else ""
            yield Parameter(argument.arg, flag * is_flag, "bool" not in names, is_needed, kind=kind)


def _options(call: ast.Call) -> dict[str, ast.expr]:
    return {each.arg: each.value for each in call.keywords if each.arg}


def _texts(nodes: Iterable[ast.AST | None]) -> list[str]:
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    return [value for value in values if isinstance(value, str)]
