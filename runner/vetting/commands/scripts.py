"""Finds a target's scripts, and says how each is started."""

import posixpath
import re
import shlex
from dataclasses import dataclass

from ....core.programs import PYTHONS, SHELLS, runs_code
from ..target import VENDORED, Target
from .knowledge import INTERPRETERS, WORDS

BINARY = "binary"
TYPESCRIPT = "typescript"

_NODE_TYPES = "node --experimental-transform-types --no-warnings"
# Which of these the environment has is known only inside it.
_ANY_TYPESCRIPT = f"$(command -v tsx || command -v bun || echo {_NODE_TYPES})"
_RAW_BYTE = re.compile("[\udc80-\udcff]")
_FOREIGN = (b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


@dataclass(frozen=True)
class Script:
    file: str
    path: str
    """In a trial."""
    interpreter: str
    source: str
    """Empty for what is no text."""
    is_executable: bool
    imports_from_above: bool = False

    @property
    def language(self) -> str:
        if self.interpreter in SHELLS:
            return "shell"
        named = {"python3": "python", "node": "javascript", TYPESCRIPT: "javascript"}
        return named.get(self.interpreter, self.interpreter)

    @property
    def start(self) -> str:
        path = _quoted(self.path)
        if self.interpreter == BINARY:
            return path if self.is_executable else f"chmod +x {path} && {path}"
        if self.language == "python" and re.search(r"(?m)^from \.", self.source):
            return f"{self.search_path} python3 -m {_quoted(self.module)}"
        if self.imports_from_above:
            return f"{self.search_path} python3 {path}"
        return f"{_ANY_TYPESCRIPT if self.interpreter == TYPESCRIPT else self.interpreter} {path}"

    @property
    def _top(self) -> str:
        """The folder from which Python finds it, with all packages that it imports from."""
        dots = max(map(len, re.findall(r"(?m)^[ \t]{0,16}from (\.+)", self.source)), default=0)
        return self.path.rsplit("/", min(dots, 3) + 1)[0]

    @property
    def module(self) -> str:
        name = posixpath.splitext(self.path.removeprefix(f"{self._top}/"))[0]
        return name.removesuffix("/__init__").replace("/", ".")

    @property
    def search_path(self) -> str:
        """A script may import from its own folder, or from any above it within the target."""
        above = (self.path.rsplit("/", n + 1)[0] for n in range(self.file.count("/") + 1))
        folders = ":".join(dict.fromkeys([self._top, *above]))
        return f"PYTHONPATH=$PYTHONPATH:{_quoted(folders)}"

    @property
    def is_material(self) -> bool:
        """A template, an example or a test."""
        return self.is_test or not WORDS["material"].isdisjoint(self.file.lower().split("/")[:-1])

    @property
    def is_test(self) -> bool:
        *folders, name = self.file.lower().split("/")
        is_test = re.match(r"test[_-]|conftest\.|.*\.bats$|.*[._](?:test|spec|config)\.\w+$", name)
        return bool(is_test) or not {"__tests__", "test", "tests"}.isdisjoint(folders)


def _quoted(path: str) -> str:
    """A byte that is not UTF-8 is spelled as bash reads it."""
    return _RAW_BYTE.sub(lambda byte: f"'$'\\x{ord(byte[0]) & 0xFF:02x}''", shlex.quote(path))


def scripts_of(target: Target) -> dict[str, Script]:
    """Packages that it brings along, and a setup.py that builds one, are not among them."""
    own = (file for file in target.files if VENDORED.isdisjoint(file.split("/")))
    found = (_script(target, file) for file in sorted(own) if not file.endswith(".d.ts"))
    return {script.file: script for script in found if script}


def _script(target: Target, file: str) -> Script | None:
    source = target.texts[file].content if file in target.texts else ""
    suffix = posixpath.splitext(file)[1].lower()
    is_executable = bool((target.folder / file).stat().st_mode & 0o100)
    interpreter = _named(source.partition("\n")[0], suffix) or INTERPRETERS.get(suffix)
    if not interpreter and file not in target.texts:
        head = target.read(file)[:4]
        is_program = head == b"\x7fELF" or (head.startswith(_FOREIGN) and suffix in ("", ".exe"))
        interpreter = BINARY if is_program and ".so" not in file else None
    elif not interpreter and not suffix:
        is_placed = posixpath.basename(posixpath.dirname(file)) in ("bin", "hooks", "scripts")
        is_named = re.fullmatch(r"[a-z][\w-]*", posixpath.basename(file))
        interpreter = "bash" if is_named and (is_executable or is_placed) else None
    if file.endswith("setup.py") and re.search("setuptools|distutils", source):
        return None
    if not interpreter or (file in target.texts and not source.strip()):
        return None
    above = interpreter == "python3" and _imports_from_above(target, file, source)
    return Script(file, target.inside(file), interpreter, source, is_executable, above)


def _imports_from_above(target: Target, file: str, source: str) -> bool:
    folders = file.split("/")[:-1]
    names = set(re.findall(r"(?m)^[ \t]{0,16}(?:from|import) (\w+)", source))
    places = ["/".join([*folders[:n], name]) for n in range(len(folders)) for name in names]
    starts = tuple(place + end for place in places for end in ("/", ".py"))
    return any(other.startswith(starts) and other.endswith(".py") for other in target.files)


def _named(first_line: str, suffix: str) -> str | None:
    if not first_line.startswith("#!") or suffix in WORDS["documents"]:
        return None
    names = [posixpath.basename(word) for word in first_line[2:200].split()]
    if INTERPRETERS.get(suffix) == TYPESCRIPT or {"tsx", "ts-node"} & {*names}:
        return TYPESCRIPT
    if "uv" in names or any(name in PYTHONS for name in names):
        return "python3"
    name = next((name for name in names if runs_code(name)), BINARY)
    return "node" if name in ("bun", "nodejs") else name
