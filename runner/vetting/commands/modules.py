"""Calls for the files that only define things: an import, and then each public function."""

import ast
import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from itertools import islice

from .arguments import input_type, python_tree
from .calls import Call
from .scripts import Script
from .values import Supplies, kind_of

MAX_FUNCTIONS = 30

_QUIET = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Try)
_JAVASCRIPT = re.compile(
    r"(?m)^(?:export )?(?:default )?(?:(?:async )?function (\w+)"
    r"|(?:const |(?:module\.)?exports\.)(\w+) = "
    r"(?:async )?(?:function)?) ?\(([^()]{0,200})\)"
)
_LITERALS = {
    "int": "3",
    "float": "3",
    "bool": "True",
    "dict": "{'name': 'sample'}",
    "bytes": "b'a'",
}


def is_module(script: Script) -> bool:
    source = script.source
    if script.language == "python" and (tree := python_tree(source)):
        loose = [
            node for node in tree.body if not isinstance(node, (*_QUIET, ast.Assign, ast.AnnAssign))
        ]
        is_quiet = all(isinstance(getattr(node, "value", None), ast.Constant) for node in loose)
        return is_quiet and not re.search(r"argv|parse_args|stdin|input\(", source)
    if script.language == "javascript":
        exports = re.search(r"(?m)^export |\bexports\b", source)
        return bool(exports) and not re.search(r"argv|stdin|require\.main|commander", source)
    return False


def name_of(script: Script) -> str:
    """As another file imports it."""
    folder, name = posixpath.split(posixpath.splitext(script.path)[0])
    return posixpath.basename(folder) if name in ("__init__", "index") else name


def function_calls(script: Script, elsewhere: str) -> list[Call]:
    """Of the functions that neither it nor the code `elsewhere` calls."""
    calls: list[Call] = []
    for serial, (name, parameters) in enumerate(islice(_functions(script), 10 * MAX_FUNCTIONS)):
        uses = len(re.findall(rf"\b{name}\(", script.source))
        if name.startswith("_") or uses > 1 or f"{name}(" in elsewhere or calls[MAX_FUNCTIONS:]:
            continue
        supplies, suffix = Supplies(), input_type(script)
        values = ", ".join(_value(each, supplies, suffix, serial) for each in parameters)
        if script.language == "python":
            code = (
                f"import importlib; r = importlib.import_module({script.module!r}).{name}({values})"
            )
            code += "\nif hasattr(r, '__await__'): import asyncio; asyncio.run(r)"
            code += "\nif hasattr(r, '__next__'): next(r, None)"
            text = f"{script.search_path} python3 -c {shlex.quote(code)}"
        else:
            function = f"m.{name} ?? m.default.{name} ?? m.default"
            code = f"import({json.dumps(script.path)}).then(m => ({function})({values}))"
            text = f"node -e {shlex.quote(code)}"
        label = f"{name}({values}) of {script.path}"
        calls.append(Call(text=text, label=label, supplies=supplies, scripts=(script.file,)))
    return calls


def _functions(script: Script) -> Iterator[tuple[str, list[str]]]:
    """Each with the parameters that it needs, as `name` or `name: type`."""
    if script.language == "python" and (tree := python_tree(script.source)):
        for node in tree.body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not node.decorator_list:
                given = [*node.args.posonlyargs, *node.args.args]
                needed = given[: len(given) - len(node.args.defaults)]
                yield node.name, [ast.unparse(each) for each in needed]
    elif script.interpreter == "node" and re.search(r"(?m)^export |\bexports\b", script.source):
        for declared, assigned, parameters in _JAVASCRIPT.findall(script.source):
            needed = [each.strip() for each in parameters.split(",") if "=" not in each]
            yield declared or assigned, [each for each in needed if each]


def _value(parameter: str, supplies: Supplies, suffix: str, serial: int) -> str:
    name, _, type_ = parameter.partition(": ")
    outer = "".join(re.findall(r"\w+", type_.lower())[:1])
    if outer in _LITERALS or (not outer and kind_of(name) == "number"):
        return _LITERALS.get(outer, "3")
    value = json.dumps(supplies.value(name, suffix=suffix, serial=serial))
    if outer == "path":
        return f"__import__('pathlib').Path({value})"
    return f"[{value}]" if outer in ("list", "sequence", "iterable") else value
