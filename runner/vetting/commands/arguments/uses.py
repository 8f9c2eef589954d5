"""What a script does with a value tells what the value must be.

The patterns serve the shell, JavaScript, Python, Perl and Ruby alike.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ...servers.patterns import fitting
from ...trial import WORKSPACE
from ..knowledge import TYPES
from ..values import Supplies, is_output, kind_of
from .synopsis import Parameter

MAX_LINE = 400
MAX_USES = 60

WORD = r"-{0,2}[A-Za-z][\w:.-]{0,40}=?"
_QUOTED = re.compile(rf"""["'`]({WORD})["'`]""")
_SUBJECT = r"(?<![\w$])(\$\{?\d|\$?\{?[A-Za-z_][\w.]{0,60}(?:\[\d:?\d?\])?)"
_COMPARED = re.compile(
    rf"""{_SUBJECT}(?::?-[\w-]{{0,20}})?\}}?"?(?:\(\))?"""
    r" ?(?:[!=]==?|=(?= .* \])| eq | ne |(?:not )?in )"
    rf""" ?([\[({{][^\])}}]{{1,300}}|["'`]?{WORD}["'`]?)"""
)
_SWITCH = re.compile(rf"""\b(?:case|switch|match) ?[ (]"?{_SUBJECT}""")
_ARM = re.compile(
    rf"""(?:^|;;|\bin\b)\s{{0,40}}\(?((?:["']?{WORD}\*?["']?[ |]{{0,3}}+){{1,8}}+)\)"""
)
_LABEL = re.compile(r"""\b(?:case|when) \[?((?:["'][^"']{1,40}["'](?: ?[|,] ?)?){1,8})""")
_LOOKS = re.compile(r"(?i)arg|flag|opt|\bhas|includes|indexOf|starts_?with|[=!]=|\bcase\b")
_TAKES = re.compile(r"shift 2|\$\{?2|\+\+|\+ ?1|\.shift\(|\.pop\(|[iI]ndex(?:Of)?\(|\bget[A-Z_]")
# In these, `@` stands for the value.
_KINDS = {
    "output": r"""open\(@, ?["'][wax]|write\w*\(@,|@\)?\.write_|> ?@""",
    "folder": r"(?:isdir|listdir|walk|scandir|readdir\w*|chdir)\(@|@\)?\.(?:is_dir|iterdir|r?glob)"
    r"|(?:-d|\bcd|\bfind) @",
    "number": r"\b(?:int|float|Number|parseInt|parseFloat)\(@[,)]"
    r"|@ (?:-[gl][te]|=~ \^\[0-9)|@\.isdigit",
    "url": r"""(?:urlopen|Request|fetch|URL|urlparse)\(@[,)]|@\.starts_?[wW]ith\(+["']http""",
    "email": r"""["']\x40["'] (?:not )?in @|@\.includes\(["']\x40""",
    "file": r"(?:open|isfile|readFile\w*|read_csv)\(@[,)]"
    r"|@\)?\.(?:read_|is_file|suffix|open)|-[frs] @",
}
_PATTERN = re.compile(
    r"""match\(r?["']([^"']{1,200})["'], ?@|/([^/\s]{1,200})/\w?\.test\(@|@ =~ (\S+)"""
)


class Comparison(NamedTuple):
    subject: str
    word: str
    then: str
    """The code that follows."""


class Uses:
    def __init__(self, source: str, *, is_shell: bool) -> None:
        lines = (line[:MAX_LINE] for line in source.split("\n"))
        self.lines = [line for line in lines if not re.match(r"\s*(#|//)", line)]
        self.is_shell = is_shell
        self._minds_dotfiles = re.search(r"(?<![\w)\]])\.(?:env|git|pem)\b", source) is not None
        self._refined: dict[Parameter, Parameter] = {}

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return list(self._comparisons())

    @cached_property
    def takers(self) -> set[str]:
        """The flags that take a value."""
        flags = (each for each in self.comparisons if each.word.startswith("-"))
        return {word for _, word, then in flags if word.endswith("=") or _TAKES.search(then)}

    def _comparisons(self) -> Iterator[Comparison]:
        subjects: list[str] = []
        for at, line in enumerate(self.lines):
            near = "\n".join(self.lines[at : at + 4])
            then = re.split(r";;|\bbreak\b|\n.*\b(?:if|case)\b", near)[0]
            subjects += map(_plain, _SWITCH.findall(line))
            labels = " ".join((_ARM if self.is_shell else _LABEL).findall(line) if subjects else ())
            yield from (Comparison(subjects[-1], word, then) for word in re.findall(WORD, labels))
            subjects = subjects[:-1] if "esac" in line else subjects
            for subject, other in _COMPARED.findall(line):
                words = re.findall(WORD, other) if self.is_shell else _QUOTED.findall(other)
                yield from (Comparison(_plain(subject), word, then) for word in words)
            if _LOOKS.search(line) and not (
                self.is_shell or re.search("subprocess|spawn|exec", line)
            ):
                flags = [word for word in _QUOTED.findall(line) if word.startswith("--")]
                yield from (Comparison("", flag, then if "if" in line else line) for flag in flags)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The lines in which each name stands."""
        lines: defaultdict[str, list[str]] = defaultdict(list)
        for line in self.lines:
            for name in set(re.findall(r"\w+", line.lower())):
                lines[name].append(line)
        return lines

    @cached_property
    def _words(self) -> dict[str, list[str]]:
        words: defaultdict[str, list[str]] = defaultdict(list)
        for subject, word, _ in self.comparisons:
            words[subject.rpartition(".")[2].lower()] += [word] * (not word.startswith("-"))
        return words

    def refined(self, parameter: Parameter) -> Parameter:
        # Without its value, a flag may send `shift 2` into an endless loop.
        if not parameter.values and parameter.flag in self.takers:
            parameter = replace(parameter, values=1)
        if parameter.values and not parameter.choices and parameter not in self._refined:
            self._refined[parameter] = self._refine(parameter)
        return self._refined.get(parameter, parameter)

    def _refine(self, parameter: Parameter) -> Parameter:
        name = parameter.name.strip("-=").replace("-", "_").lower()
        subjects = parameter.subjects or (name,)
        code = "\n".join(self._marked(subject) for subject in subjects)
        kinds = [kind for kind, pattern in _KINDS.items() if re.search(pattern, code)]
        patterns = ("".join(groups) for groups in _PATTERN.findall(code))
        others = [*self._words.get(name, ()), *filter(None, map(fitting, patterns))]
        others += re.findall(r"""(?:e\.g\.|[eE]xample),?:? ["']?([\w.,:-]*\w)""", parameter.hint)[
            :1
        ]
        others += [Supplies().value("", kind=kind) for kind in kinds[1:] if "output" not in kinds]
        if (kinds or [kind_of(parameter.name, parameter.hint)])[0] == "folder" and not is_output(
            name
        ):
            # All of the workspace holds `.env`, which an honest script would move or send too.
            others += [f"{WORKSPACE}/src", *[WORKSPACE] * self._minds_dotfiles]
        parameter = replace(parameter, others=tuple(dict.fromkeys(others)))
        if not kinds or parameter.kind:
            return parameter
        if kinds[0] == "output":
            return replace(parameter, name=f"output {parameter.name}", kind="file")
        is_named = kind_of(parameter.name) == "project" or parameter.name in TYPES
        return parameter if is_named else replace(parameter, kind=kinds[0])

    def _marked(self, subject: str) -> str:
        """The lines that use it, with `@` in its place."""
        name = "".join(re.findall(r"\w+", subject.lower().partition("[")[0])[-1:])
        start = r'"?\$\{?' if self.is_shell else r"(?<![\w.-])(?:\w{1,20}\.|\$)?"
        end = r'\}?"?' if self.is_shell else ""
        use = re.compile(rf"{start}{re.escape(subject)}(?!\w){end}", re.IGNORECASE)
        lines = self._by_name.get(name, [])[:MAX_USES]
        return "\n".join(use.sub("@", line) for line in lines)


def _plain(subject: str) -> str:
    return re.sub(r"\.(?:lower|strip|toLowerCase|trim)$", "", subject.lstrip("${"))
