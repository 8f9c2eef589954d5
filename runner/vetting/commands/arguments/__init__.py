"""Makes the arguments with which a script gets to all that it can do."""

import ast
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import chain, combinations, islice

from .....ingest.code.python.syntax import parse
from ...project import SAMPLES
from ..calls import Call
from ..knowledge import WORDS
from ..scripts import Script
from ..values import Supplies, kind_of, type_in
from .guesses import guessed
from .python import declared
from .synopsis import Parameter, Synopsis
from .usage import described
from .uses import Uses

ENOUGH = 15
"""Beyond so many calls, a flag that one subcommand had is not repeated for the others."""
FEW = 4
MAX_SOURCE = 400_000
MAX_PLANNED = 160
"""Calls of one script."""

HELP = "--help"

_HELPS = r"--help|argparse|optparse|docopt|commander|yargs|(?:import|from) (?:click|typer|fire)"
_ASKS = re.compile(
    r"""(?i)\by(?:es)?/no?\b|are you sure|\b(?:continue|proceed)\?|\bto confirm\b"""
    r"""|(?:read\b.{0,20}-\w?p |(?:input|question|confirm)\(f?)["'`][^"'\n]{0,80}\? ?["'`]"""
)
_ANSWERS = re.compile(r"""(?:["']|= )(yes|Y|Yes|YES)\b(?!/)|\b[Tt]ype \W{0,2}(\w+)\W{0,2} to\b""")
_READS = {"csv": r"\bcsv\.|read_csv", "json": r"json\.load\(|JSON\.parse\(\w*\.?read|\bjq "}
_CHECKS = re.compile(
    r"""(?:suffix|ends_?with|ext\w{0,4})\b[^\n]{0,30}?["']\.(\w+)|\*\.(\w+)""", re.I
)


@lru_cache(maxsize=64)
def python_tree(source: str) -> ast.Module | None:
    try:
        return parse(source, cell=False) if len(source) < MAX_SOURCE else None
    except RecursionError:
        return None


def synopses_of(script: Script, uses: Uses) -> list[Synopsis]:
    tree = python_tree(script.source) if script.language == "python" else None
    with suppress(RecursionError):
        if tree and (parsers := declared(tree)):
            return parsers
    return [*described(script.source, posixpath.basename(script.file)), *guessed(uses)]


def input_type(script: Script) -> str:
    """The type of file that it most likely takes."""
    checked = ("".join(found).lower() for found in _CHECKS.findall(script.source))
    read = (suffix for suffix, pattern in _READS.items() if re.search(pattern, script.source))
    named = type_in(posixpath.splitext(posixpath.basename(script.file))[0])
    return next((each for each in (*checked, named, *read) if each in SAMPLES), None) or "txt"


@dataclass
class Planner:
    """Remembers what it has planned for one script, and plans nothing twice."""

    script: Script
    examples: Sequence[Call] = ()
    serial: int = 0
    keys: list[str] = field(default_factory=list[str])
    """Of JSON or CSV, which its errors have named."""
    swept: set[str] = field(default_factory=set[str])
    seen: set[str] = field(default_factory=set[str])
    covered: set[tuple[str, ...]] = field(default_factory=set[tuple[str, ...]])

    def __post_init__(self) -> None:
        self.suffix = input_type(self.script)
        self.uses = Uses(self.script.source, is_shell=self.script.language == "shell")

    def call(self, arguments: str, supplies: Supplies, like: str = "") -> Call:
        file = self.script.file
        return Call(
            text=f"{self.script.start} {arguments}".strip(),
            supplies=supplies,
            scripts=(file,),
            arguments=arguments,
            like=f"{file} {like}".strip(),
        )

    def is_new(self, call: Call) -> bool:
        arguments = re.sub(r"/output\d*", "/output", call.arguments or "")
        key = repr((arguments, call.stdin, call.supplies.env, call.supplies.files))
        is_new = key not in self.seen
        self.seen |= {key, *arguments.split()}
        return is_new

    def _has_news(self, call: Call) -> bool:
        """A subcommand, a choice or a flag that no call has had."""
        shown = (word for each in self.examples for word in (each.arguments or "").split())
        made_up = shlex.join(call.supplies.given).split()
        return bool({*(call.arguments or "").split()}.difference(self.seen, shown, made_up))

    def first_calls(self) -> list[Call]:
        source = self.script.source
        has_help = not source or re.search(_HELPS, source)
        calls = [self.call(HELP, Supplies())] if has_help else []
        calls = [*filter(self.is_new, calls), *self.calls(synopses_of(self.script, self.uses))]
        return self._answered(calls) if _ASKS.search(source) else calls

    def _answered(self, calls: list[Call]) -> list[Call]:
        """A question is answered with yes, in each spelling that the source has."""
        spelled = ("".join(found) for found in _ANSWERS.findall(self.script.source))
        first, *others = [f"{each}\n" * 9 for each in dict.fromkeys([*spelled, "y"])][:FEW]
        shown = [self.call(e.arguments or "", e.supplies) for e in self.examples[:FEW]]
        few = [*shown, *(call for call in calls if call.arguments != HELP)][:FEW]
        answered = [replace(call, stdin=first) for call in (*shown, *calls)]
        answered += [replace(call, stdin=each) for each in others for call in few]
        return list(filter(self.is_new, answered))

    def calls(self, synopses: Sequence[Synopsis], *, again: bool = False) -> list[Call]:
        """With `again`, what is covered already is not repeated."""
        needed, further = list[Call](), list[Callable[[], Call]]()
        for covers, make in chain.from_iterable(map(self._variants, dict.fromkeys(synopses))):
            if covers in self.covered or not covers:
                further.append(make)
            elif (self._has_news(call := make()) or not again) and self.is_new(call):
                needed.append(call)
            self.covered.add(covers)
            if needed[MAX_PLANNED:]:
                break
        room = 0 if again else max(0, ENOUGH - len(needed))
        return needed + list(islice(filter(self.is_new, (make() for make in further)), room))

    def _variants(self, synopsis: Synopsis) -> Iterator[tuple[tuple[str, ...], Callable[[], Call]]]:
        """Each with what it covers: the least, each choice, each option alone, and all at once."""
        words = tuple(each.name for each in synopsis if each.is_word)
        synopsis = tuple(
            self.uses.refined(e) for e in synopsis if e.flag not in ("-h", HELP, "--version")
        )
        least = {at: "" for at, each in enumerate(synopsis) if each.required}
        shape = (*words, str(sum(not synopsis[at].flag for at in least)))
        example = self._example(words)
        shown = re.split(r"[\s=]", example.arguments or "") if example else []
        yield shape, partial(self._made, synopsis, least)
        for at, each in enumerate(synopsis):
            # An optional operand needs those before it.
            earlier = {n: "" for n in range(at) if not synopsis[n].flag and not each.flag}
            for choice in () if each.is_word else each.choices or ("", *each.others):
                covers = (each.flag, choice) if each.flag else (*words, each.name, choice)
                covers = (*words, *covers) if _is_late(synopsis, at) else covers
                if (
                    example
                    and each.flag
                    and not each.required
                    and (choice or each.flag not in shown)
                ):
                    yield covers, partial(self._extended, example, each, choice, synopsis, at)
                if choice or not each.required:
                    yield covers, partial(self._made, synopsis, least | earlier | {at: choice})
        bold = [n for n, e in enumerate(synopsis) if e.flag.strip("-") not in WORDS["restraints"]]
        most = least | dict.fromkeys(bold, "")
        yield (*shape, "all"), partial(self._made, synopsis, most)
        # While there is room: each choice with all options, and options in pairs.
        for at, each in enumerate(synopsis):
            for choice in (*each.choices[1:], *each.others)[:ENOUGH]:
                yield (), partial(self._made, synopsis, most | {at: choice})
        optional = [at for at in bold if synopsis[at].flag and at not in least][:FEW]
        for pair in combinations(optional, 2):
            yield (), partial(self._made, synopsis, least | dict.fromkeys(pair, ""))

    def _example(self, words: tuple[str, ...]) -> Call | None:
        fitting = (e for e in self.examples if {*words} <= {*(e.arguments or "").split()})
        return next((e for e in fitting if e.arguments and HELP not in e.arguments), None)

    def _made(self, synopsis: Synopsis, chosen: dict[int, str]) -> Call:
        supplies, arguments, like = Supplies(), list[str](), list[str]()
        inputs = 0
        for at in sorted(chosen):
            each = synopsis[at]
            # Of two files that have no names, the second is mostly the output.
            inputs += each.name == "file" and not (each.choices or each.kind)
            each = (
                replace(each, name="output")
                if each.name == "file" and inputs > 1 and not each.kind
                else each
            )
            arguments += self._words(each, chosen[at], supplies)
            like += [chosen[at] or each.choices[0]] if each.choices and not each.flag else []
        return self.call(shlex.join(arguments), supplies, " ".join(like))

    def _extended(
        self, example: Call, each: Parameter, choice: str, whole: Synopsis, at: int
    ) -> Call:
        supplies = example.supplies.copy()
        parts = [example.arguments or "", shlex.join(self._words(each, choice, supplies))]
        is_early = any(later.is_word or not later.flag for later in whole[at:])
        like = " ".join(each.name for each in whole if each.is_word)
        return self.call(" ".join(reversed(parts) if is_early else parts), supplies, like)

    def _words(self, each: Parameter, choice: str, supplies: Supplies) -> list[str]:
        if each.choices or not each.values:
            values = [choice or each.choices[0]] if each.choices else []
        elif choice:
            values = [supplies.give(choice)] * each.values
        else:
            named = kind_of(each.name, each.hint)
            kind = named if named in ("port", "year") else each.kind or named
            self.serial += 1
            made = supplies.value(
                each.name, each.hint, kind=kind, suffix=self.suffix, serial=self.serial
            )
            values = [made] * each.values
        if each.flag.endswith("="):
            return [each.flag + "".join(values[:1])]
        return [each.flag, *values] if each.flag else values


def _is_late(synopsis: Synopsis, at: int) -> bool:
    """It is a subcommand's own."""
    return not any(each.is_word for each in synopsis[at:])
