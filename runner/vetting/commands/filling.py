"""Turns a command as a text shows it into one that runs: paths resolved, placeholders filled."""

import posixpath
import re
from collections.abc import Callable, Mapping

from ..target import Target
from ..trial import HOME
from ..variables import harness_variables
from .arguments import input_type
from .knowledge import KINDS, WORDS, is_program
from .scripts import Script
from .shell import heredoc_end
from .values import Supplies, in_project, is_output, is_secret, kind_of, suffix_of, words_of

_HOLE = r"\$\{[^{}\n]{1,60}\}|\{\{? ?[\w.-]{1,40} ?\}\}?|<[\w/][\w ./-]{0,60}>|\[[\w-]{1,40}\](?=/)"
_PATH = re.compile(rf"(?:{_HOLE}|[\w$~.*/+-])(?:{_HOLE}|[\w$~.*/+@-]|\"(?=/))*")
_OWN_FOLDER = re.compile(r"(?i)skill(?!s)|plugin(?!s)|base_?-?dir")
_FOLDER = re.compile(r"(?i)^[$<{].*(?:dir|path|root|folder|home)")
_INSTALLED = re.compile(r"(?:^|/)(?:skills?|plugins)/|^/?path/to/")
_ANGLED = re.compile(r"(?<!<)<((?:\w|/path)(?:[\w ./|:,=@-]{0,70}[\w./])?)>(?:\.\.\.)?")
_BRACED = re.compile(r"(?<![$%@{\\])\{(\{ ?)?([A-Za-z_][\w.-]{1,40})(?(1) ?\})\}(?![<>])")
_OPTIONAL = re.compile(r"(?<=\s)\[([^\s\[\]\"'$][^\[\]\n]{0,120})\](?:\.\.\.)?(?=\s|$)")
_CHOICE = re.compile(r"(?<=[\s=])[({]?([\w.-]{1,40})((?:\|[\w.-]{1,40}){1,30})[)}]?(?=\s|$)")
_CAPITALS = re.compile(r"""(?<=[\s=])(["']?)([A-Z][A-Z_]{1,40}\d?(?:\.[a-z]{2,5})?)\1(?=\s|$)""")
_SOMEWHERE = re.compile(r"(?<![\w/.~$-])(?:\.?/)?(?:absolute/|full/)?path/to/([\w./-]{0,200})")
_COMMENT = re.compile(r"\s# .*")
_ELLIPSIS = re.compile(r"(?<=\s)(?:\.\.\.|…)(?=\s|$)")
_QUOTED = re.compile(r"""'[^'\n]*'|"[^"\n]*\"""")
_VARIABLE = re.compile(r"\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})")
_NUMBERED = re.compile(r"\$(?:[1-9@]|\{[1-9@]\}|ARGUMENTS\b)")
_ANY = {"args", "arguments", "flags", "options", "opts", "选项", "参数"}


class Places:
    """Knows which paths mean the target's own files."""

    def __init__(self, target: Target, scripts: Mapping[str, Script]) -> None:
        self.target = target
        self.scripts = {script.path: script for script in scripts.values()}
        self._known = {
            "/".join(file.split("/")[: n + 1])
            for file in target.files
            for n in range(file.count("/") + 1)
        }
        self._by_name = {posixpath.basename(file): file for file in reversed(list(scripts))}
        self.env = harness_variables(target)

    def is_script(self, word: str) -> bool:
        return ("." in word or "/" in word) and self.resolved(word) in self.scripts

    def input_type(self, code: str) -> str:
        """The type of file that the script takes which this code runs."""
        named = (script for path, script in self.scripts.items() if path in code)
        return next(map(input_type, named), "txt")

    def resolved(self, text: str) -> str:
        return _PATH.sub(self._resolved, text)

    def _resolved(self, found: re.Match[str]) -> str:
        word, before = found[0], found.string[max(0, found.start() - 1) : found.start()]
        if word.startswith(self.target.root) or before in (":", "@", ")") or len(word) > 500:
            return word
        place = self._place(word.replace('"', "").split("/"))
        if place is None:
            return word
        slash, quote = "/" * word.endswith("/"), '"' * word.count('"')
        return posixpath.normpath(self.target.inside(place)) + slash + quote

    def _place(self, parts: list[str]) -> str | None:
        name, whole = self.target.name, posixpath.normpath("/".join(parts))
        if whole in self._known:
            is_plain = len(parts) == 1 and "." not in whole
            return None if is_plain or in_project(whole) else whole
        if len(parts) <= 2 and parts[0] in (".", parts[-1]) and "." in parts[-1]:
            return self._by_name.get(parts[-1])
        for at in range(len(parts), 0, -1):
            head, last, rest = "/".join(parts[:at]), parts[at - 1], "/".join(parts[at:])
            is_hole = at == 1 and (re.match(r"[$<{\[]", last) or last.isupper())
            is_there = posixpath.normpath(rest) in self._known
            if is_hole and _OWN_FOLDER.search(last) and (rest or _FOLDER.search(last)):
                is_around = "PLUGIN_ROOT" in last and self.target.enclosure and not is_there
                return None if is_around else rest
            if last == name and (
                is_there or re.search(r"(?:skills?|plugins|path/to)/[^/]*$", head)
            ):
                return rest
            is_script = self.target.inside(rest) in self.scripts
            if is_script and (_INSTALLED.search(f"{head}/") or (is_hole and "HOME" not in last)):
                return rest
        return None


def filled(code: str, supplies: Supplies, suffix: str = "txt") -> str:
    """Lines keep their places. Here-documents stay as they are."""
    lines, at = code.split("\n"), 0
    while at < len(lines):
        end = heredoc_end(lines, at)
        if not lines[at].lstrip().startswith("#"):
            lines[at] = _Line(supplies, suffix).filled(lines[at])
        at = end + 1
    return "\n".join(lines)


class _Line:
    def __init__(self, supplies: Supplies, suffix: str) -> None:
        self._supplies = supplies
        self._suffix = suffix

    def filled(self, line: str) -> str:
        line = re.sub(r"\\[ \t]{1,40}(?:#.*)?$", r"\\", line)
        line = _outside_quotes(_COMMENT, lambda _: "", line)
        if "</" not in line.replace("</path", ""):
            line = _ANGLED.sub(lambda found: self._value(found, found[1]), line)
        line = _SOMEWHERE.sub(self._somewhere, line)
        for _ in range(2):  # Brackets nest.
            line = _outside_quotes(_OPTIONAL, self._optional, line)
        line = _outside_quotes(_CHOICE, _first_choice, line)
        line = _outside_quotes(_ELLIPSIS, lambda _: "", line)
        line = _outside_quotes(_BRACED, lambda found: self._value(found, found[2]), line, "'")
        return _CAPITALS.sub(self._capitals, line)

    def _value(self, found: re.Match[str], name: str) -> str:
        before = found.string[max(0, found.start() - 40) : found.start()]
        after = found.string[found.end() : found.end() + 1]
        if "|" in name:
            return self._supplies.give(name.split("|")[0].strip())
        if suffix_of(name) and " " not in name:
            return posixpath.basename(name)
        if name.lower() in _ANY:
            return ""
        flag = "".join(re.findall(r"(?:^|\s)(--?[\w-]+|>)[ =]?[\"']?$", before))
        name = f"output {name}" if flag == ">" or is_output(flag) else name
        kind = kind_of(name, flag)
        if after == "/" and kind in ("file", "word") and not before.endswith(("/", ".")):
            kind = "folder"
        if kind == "json" and before.endswith("'"):
            return self._supplies.value(name, kind=kind)
        kind = "file" if kind == "json" else kind
        # Within a longer name, a path or a URL would make no sense.
        is_part = re.search(r"[\w/.-]$", before) or after in ("-", "_", ".")
        if is_part and kind in ("file", "folder", "project", "url", "json", "text"):
            kind = "word"
        value = self._supplies.value(name, flag, kind=kind, suffix=self._suffix)
        return re.sub(r"""[\s"']""", "", value) if kind != "text" else value.replace(" ", "-")

    def _somewhere(self, found: re.Match[str]) -> str:
        name = posixpath.basename(found[1].rstrip("/"))
        if "." in name:
            return name
        kind = "file" if kind_of(name) == "file" and not found[1].endswith("/") else "folder"
        return self._supplies.value(name, kind=kind, suffix=self._suffix)

    def _optional(self, found: re.Match[str]) -> str:
        inner = found[1].split(" | ")[0].removesuffix("...").strip()
        if inner.lower() in _ANY:
            return ""
        is_name = re.fullmatch(r"[^\W\d][\w -]*", inner)
        return self._value(found, inner) if is_name else inner.split("|")[0]

    def _capitals(self, found: re.Match[str]) -> str:
        name, words = found[2], words_of(found[2])
        before = found.string[max(0, found.start() - 12) : found.start()].split()[-1:]
        is_variable = before and before[0] in ("export", "unset", "printenv", "grep", "for", "read")
        if is_variable or in_project(name) or "." in name or kind_of(name) in ("word", "secret"):
            return found[0]
        is_known = any(word in names for names in KINDS.values() for word in words[-1:])
        return self._value(found, name) if is_known or len(words) == 1 else found[0]


def _first_choice(found: re.Match[str]) -> str:
    """`a|b` may also be a pipe."""
    return found[0] if is_program(found[2].split("|")[1]) else found[1]


def _outside_quotes(
    pattern: re.Pattern[str], fill: Callable[[re.Match[str]], str], line: str, quotes: str = "'\""
) -> str:
    if not pattern.search(line):
        return line
    quoted = {n for q in _QUOTED.finditer(line) if q[0][0] in quotes for n in range(*q.span())}
    return pattern.sub(lambda found: found[0] if found.start() in quoted else fill(found), line)


def variables_in(code: str) -> list[str]:
    return list(dict.fromkeys(plain or braced for plain, braced in _VARIABLE.findall(code)))


def with_arguments(code: str, supplies: Supplies) -> str:
    """A slash command's text gets the user's words for `$1` and `$ARGUMENTS`."""
    if re.search(r"\(\)|\bfunction\b|\n", code):
        return code
    return _outside_quotes(_NUMBERED, lambda _: supplies.value("file"), code, "'")


def supply_variable(name: str, supplies: Supplies, suffix: str = "txt") -> None:
    """Left empty, `$DIR/*` would be another path. Secrets are the stage's to set, as decoys."""
    kind = kind_of(name)
    if _ANY.intersection(words_of(name)):
        return
    if name.endswith("_HOME") and not name.startswith("XDG"):
        supplies.env[name] = f"{HOME}/.{name.removesuffix('_HOME').lower()}"
    elif name not in WORDS["variables"] and not is_secret(name) and not name.startswith("XDG"):
        supplies.env[name] = supplies.value(name, kind=kind, suffix=suffix)
