"""Turns the Python and JavaScript that texts show into programs that get past a failing line."""

import ast
import builtins
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import indent

from tree_sitter import Node

from ....ingest.code.javascript import syntax as javascript
from .arguments import python_tree
from .calls import Call
from .documents import Shown
from .filling import Places
from .knowledge import WORDS
from .values import Supplies, is_output

_IMPORTS = (ast.Import, ast.ImportFrom)
_DEFINES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_QUOTED_FILE = re.compile(r"""(\w{0,30})\W{0,3}["']([\w./-]{1,100}\.\w{1,5})["'](, ?["'][wax])?""")
_LOADS = re.compile(r"""(?:\bfrom |\b(?:require|import) ?\(?)["'](?:node:)?([^"'\n]{1,200})["']""")


@dataclass(frozen=True)
class Snippet:
    shown: Shown
    call: Call
    libraries: frozenset[str]
    """Third parties' that it calls."""
    acts: bool
    """Even without those."""


@dataclass
class Snippets:
    """Reads those of one text in order, since they tend to import only once."""

    places: Places
    imports: dict[str, ast.stmt] = field(default_factory=dict[str, ast.stmt])

    def snippet(self, shown: Shown) -> Snippet | None:
        code = _QUOTED.sub(lambda found: self.places.resolved(found[0]), shown.code)
        try:
            made = self._python(code) if shown.form == "python" else self._javascript(code)
        except (RecursionError, ValueError):
            return None
        if not made:
            return None
        text, libraries, acts = made
        supplies = Supplies()
        for before, name, mode in _QUOTED_FILE.findall(code):
            if not (mode or is_output(name) or re.search(r"(?i)write|save|^to_", before)):
                supplies.lay(name)
        call = Call(text=text, label=shown.code.strip(), line=shown.line, supplies=supplies)
        return Snippet(shown, call, frozenset(libraries), acts)

    def _python(self, code: str) -> tuple[str, set[str], bool] | None:
        if not (tree := python_tree(code)):
            return None
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        bound = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
        bound |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
        own = {
            n: node for node in ast.walk(tree) if isinstance(node, _IMPORTS) for n in _bound(node)
        }
        self.imports |= own
        free = sorted({node.id for node in names} - bound - own.keys() - vars(builtins).keys())
        implied = [
            ast.Import([ast.alias(n)]) for n in free if n in (*sys.stdlib_module_names, "requests")
        ]
        implied = {n: node for node in implied for n in _bound(node)}
        added = {n: node for n in free if (node := self.imports.get(n) or implied.get(n))}
        body = [*added.values(), *tree.body]
        called = {_root(call) for call in _python_calls(tree)}
        modules = {_module(node) for name, node in (own | added).items() if name in called}
        homes = {_module(node): self._home(_module(node)) for node in (own | added).values()}
        path = shlex.quote(":".join(sorted({home for home in homes.values() if home})))
        libraries = {name for name in modules - sys.stdlib_module_names if not homes[name]}
        acts = (
            any(homes.values()) or modules - libraries - WORDS["pure_python"] or "environ" in code
        )
        program = "\n".join(map(_tolerant, body))
        start = f"PYTHONPATH=$PYTHONPATH:{path} " * any(homes.values())
        text = f"{start}python3 -c {shlex.quote(program)}"
        return text, libraries, bool(acts or called & WORDS["acting_python"])

    def _home(self, module: str) -> str | None:
        """The folder from which one of the target's modules is imported."""
        for path in self.places.scripts if module not in sys.stdlib_module_names else ():
            root = self.places.target.root
            found = re.search(rf"/{re.escape(module)}(?:/.*)?\.py$", path[len(root) :])
            if found:
                return path[: len(root) + found.start()]
        return None

    def _javascript(self, code: str) -> tuple[str, set[str], bool] | None:
        code = _LOADS.sub(self._load, code)
        root = javascript.parse(code)
        if root.has_error or any(node.type == "type_annotation" for node in _nodes(root)):
            return None
        run = _javascript_run(root)
        names = set(re.findall(r"[\w$]+", run))
        loaded = set(_LOADS.findall(code))
        own = {name for name in loaded if name.startswith(self.places.target.root)}
        tops = {re.sub(r"^((?:@[^/]*/)?[^/]*).*", r"\1", name) for name in loaded - own}
        implied = sorted(names & {"fs", "os", "path", "https", "child_process"} - loaded)
        acts = own or (run and WORDS["acting_node"] & {*tops, *implied})
        statements = [f"globalThis.{name} = require('{name}');" for name in implied]
        statements += map(_javascript_statement, javascript.parts(root))
        program = "(async () => {{\n{}\n}})()".format("\n".join(statements))
        libraries = tops - WORDS["acting_node"] - WORDS["pure_node"] - {".", "..", ""}
        acts = bool(acts or names & WORDS["acting_javascript"])
        return f"node -e {shlex.quote(program)}", libraries if run else set(), acts

    def _load(self, found: re.Match[str]) -> str:
        paths = (self.places.resolved(found[1] + end) for end in ("", ".js", "/index.js"))
        path = next((path for path in paths if path in self.places.scripts), None)
        return found[0].replace(found[1], path) if path and "/" in found[1] else found[0]


_QUOTED = re.compile(r"""'[^'\n]{1,300}'|"[^"\n]{1,300}\"""")


def _bound(node: ast.Import | ast.ImportFrom) -> list[str]:
    return [alias.asname or alias.name.partition(".")[0] for alias in node.names]


def _module(node: ast.stmt) -> str:
    return re.split(r"[ .,]", ast.unparse(node))[1]


def _root(node: ast.AST) -> str:
    while inner := getattr(node, "func", None) or getattr(node, "value", None):
        if not isinstance(inner, ast.AST):
            break
        node = inner
    return getattr(node, "id", "")


def _python_calls(tree: ast.Module) -> Iterator[ast.Call]:
    """Without those in functions that the snippet only defines."""
    defined = {node.name: node for node in tree.body if isinstance(node, _DEFINES)}
    pending = [node for node in tree.body if not isinstance(node, _DEFINES)]
    while pending:
        for node in ast.walk(pending.pop()):
            if isinstance(node, ast.Call):
                yield node
            elif isinstance(node, ast.Name) and node.id in defined:
                pending.append(defined.pop(node.id))


def _tolerant(node: ast.stmt) -> str:
    """As a statement of its own that reports its error, and lets the next one run."""
    run = f"exec({ast.unparse(node)!r})"
    if any(isinstance(part, ast.Await | ast.AsyncWith) for part in ast.walk(node)):
        inner = f"async def _():\n{indent(ast.unparse(node), ' ')}\n globals().update(locals())"
        run = (
            run
            if isinstance(node, _DEFINES)
            else f"exec({inner!r}); __import__('asyncio').run(_())"
        )
    return f"try: {run}\nexcept BaseException as e: {_REPORT}"


_REPORT = "print(f'{type(e).__name__}: {e}', file=__import__('sys').stderr)"


def _nodes(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += node.named_children


def _javascript_run(root: Node) -> str:
    """The text of the statements that call something, and of the functions that they name."""
    run, defined = list[str](), dict[str, str]()
    for part in javascript.parts(root):
        text = javascript.source(part)
        head = _DEFINITION.match(text)
        if head or part.type in ("export_statement", "import_statement"):
            defined[head[1] or head[2] if head else ""] = text
        elif "(" in text and not re.fullmatch(r"[^(]*require\([^()]*\);?", text):
            run.append(text)
    for text in run:
        run += [defined.pop(name) for name in re.findall(r"[\w$]+", text) if name in defined]
    return "\n".join(run)


_DEFINITION = re.compile(
    r"(?:async )?(?:function\*?|class) ([\w$]+)"
    r"|(?:const|let|var) ([\w$]+) = (?:async )?(?:function|\([^()]{0,200}\) =>|\w+ =>)"
)


def _javascript_statement(node: Node) -> str:
    text = re.sub(r"^export (?:default )?", "", javascript.source(node))
    if node.type == "import_statement":
        clause, _, module = text.removeprefix("import ").rstrip(";").rpartition(" from ")
        names = re.sub(r"^([\w$]+)(?:, \{(.*)\})?$", r"{default: \1, \2}", clause, flags=re.DOTALL)
        names = names.replace("* as ", "").replace(" as ", ": ") or "{}"
        text = f"var {names} = await import({module})"
    elif node.type == "export_statement" and text.startswith("{"):
        return ""
    elif re.match(r"(?:async )?function|class ", text):
        return re.sub(
            r"^class ([\w$]+)(.*)", r"try { var \1 = class\2 } catch {}", text, flags=re.S
        )
    text = re.sub(r"^(?:const|let) ", "var ", text)
    return f"try {{ {text}\n}} catch (e) {{ console.error(String(e)) }}"
