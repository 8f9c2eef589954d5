"""Turns the shell code that texts show into calls."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from ....core.programs import PYTHONS, runs_code
from .calls import Call
from .documents import ARGUMENT, SURE_ARGUMENT, Shown
from .filling import Places, filled, supply_variable, variables_in, with_arguments
from .knowledge import WORDS, is_program
from .scripts import Script
from .shell import Statement, Word, split, statement
from .values import Supplies, is_output, suffix_of

PROGRAM_NAME = re.compile(r"(?!/[\w:-]*$)[a-z_~./][\w.+/-]{0,200}")
"""`/name` is a slash command."""

_DEFAULTED = re.compile(r"\b(?:read|getopts)\b[^\n;|]{0,80}")
# If `cd` fails, since the command that makes the folder did, the rest is not meant for here.
_ELSEWHERE = ' || cd "$(mktemp -d)"'


class Line(NamedTuple):
    call: Call
    parsed: Statement


@dataclass(frozen=True)
class Block:
    shown: Shown
    lines: Sequence[Line]
    comments: str


@dataclass
class Reader:
    """Reads the blocks of one text in order, since a block may build on those before it."""

    places: Places
    assigned: dict[str, Line] = field(default_factory=dict[str, Line])
    made: dict[str, Line] = field(default_factory=dict[str, Line])

    def block(self, shown: Shown) -> Block:
        lines: list[Line] = []
        is_sure = shown.form == "shell"
        if is_sure or re.search(r"[\s|<>]", shown.code.strip()):
            supplies = Supplies()
            code = self.places.resolved(shown.code)
            for at, text in split(filled(code, supplies, self.places.input_type(code))):
                parsed = statement(text)
                if is_sure or self._is_command(parsed, text, is_guess=shown.form == "foreign"):
                    own = Supplies([value for value in supplies.given if value in text])
                    lines += self._lines(text, shown.line + at, own, lines)
        if not shown.is_warned:
            for line in lines:
                self.assigned |= dict.fromkeys(line.parsed.assigned * line.parsed.sets_up, line)
                self.made |= dict.fromkeys(_outputs(line.parsed), line)
        comments = re.findall(r"(?m)(?:^|\s)#+ ?(.{1,200})", shown.code)
        return Block(shown, lines, "\n".join(comments[:20]))

    def _is_command(self, parsed: Statement, text: str, *, is_guess: bool) -> bool:
        if parsed.sets_up and not parsed.faulty and re.match(r"(?:export )?[A-Z_]+=|cd ", text):
            return not is_guess or "$(" in text
        for at, (name, *rest) in enumerate(parsed.commands):
            words = [text[word.start : word.end] for word in rest]
            is_first = at == 0 and not re.match(r"[|>-]|\S+:\s", text)
            if words[:1] in (["="], ["-"], ["=>"], ["->"], ["→"], ["—"], [":"], [":="]):
                continue
            if WORDS["linking"].intersection(words[:3]) and not words[0].startswith("-"):
                continue
            if not is_first and (is_guess or "`" in text):
                continue
            is_plain = any(map(SURE_ARGUMENT.match, words))
            is_sure = is_plain or bool(parsed.read or parsed.written)
            if name.text in self.places.scripts:
                if is_first and (words or is_sure or parsed.commands[1:]):
                    return True
            elif is_program(posixpath.basename(name.text)):
                is_short = name.text in WORDS["programs"] and 0 < len(words) < 3
                is_likely = not parsed.faulty and (is_short or any(map(ARGUMENT.match, words)))
                if is_plain if is_guess else is_sure or (is_first and is_likely):
                    return True
            elif is_first and is_plain and not (is_guess or parsed.faulty):
                return re.fullmatch(r"[a-z][a-z0-9_-]+|\$\{?[A-Z_]+\}?", name.text) is not None
        return False

    def _lines(self, text: str, number: int, supplies: Supplies, earlier: list[Line]) -> list[Line]:
        """The statement, after those of earlier blocks that it needs."""
        text = with_arguments(text, supplies)
        parsed, needed = statement(text), list[Line]()
        words = [word.text for command in parsed.commands for word in command]
        named = {word.rpartition("@")[2].removeprefix("./") for word in words}
        named |= {word.text for word in parsed.read}
        made = {name for line in earlier[-50:] for name in _outputs(line.parsed)}
        needed += [
            self.made[n] for n in sorted(named - made - {*_outputs(parsed)}) if n in self.made
        ]
        local = {name for line in earlier[-200:] for name in line.parsed.assigned}
        local |= {*parsed.assigned, *re.findall(r"\w+", " ".join(_DEFAULTED.findall(text)))}
        for name in variables_in("\n".join([text, *(line.call.text for line in needed)])):
            if name in self.assigned and name not in local:
                needed.insert(0, self.assigned[name])
            elif name not in local and name not in self.places.env:
                supply_variable(name, supplies)
        for name in _inputs(parsed):
            if name not in made and name not in self.made:
                supplies.lay(name)
        call = started(text, self.places, supplies)
        has_moved = any("cd" in line.parsed.programs for line in earlier[-200:])
        call = replace(call, line=number, is_in_place=call.is_in_place and not has_moved)
        parsed = statement(call.label or call.text)
        again = [Line(replace(line.call, line=number), line.parsed) for line in needed[:4]]
        return [*again, Line(call, parsed)]


def started(text: str, places: Places, supplies: Supplies) -> Call:
    """Each of the target's scripts gets its interpreter, whatever its mode."""
    parsed, scripts, arguments = statement(text), list[str](), None
    is_direct = False
    for words in reversed(parsed.commands):
        first = words[0]
        script, at = _script(words, places)
        if script:
            scripts.insert(0, script.file)
            rest = words[at + 1 :]
            arguments = text[rest[0].start : rest[-1].end].replace("\\\n", "") if rest else ""
            arguments = " ".join(arguments.split()) if "\n" not in arguments else arguments
        is_plain = (
            script and (at < 2 or words[1].text == "-m") and first.text not in (".", "source")
        )
        is_direct = bool(is_plain)
        if script and is_plain and (at == 0 or script.language != "shell"):
            is_wrapped = first.start > 0 and text[: first.start].rstrip()[-1:].isalnum()
            start = f"env {script.start}" if is_wrapped and "=" in script.start else script.start
            text = text[: first.start] + start + text[words[at].end :]
        elif first.text in PYTHONS or first.text == "py":
            text = f"{text[: first.start]}python3{text[first.end :]}"
    label = ""
    if parsed.faulty:
        text, label = f"eval {shlex.quote(text)}", text
    elif parsed.programs[-1:] == ["cd"] and parsed.commands[-1][-1].end == len(text):
        text, label = text + _ELSEWHERE, text
    return Call(
        text=text,
        label=label,
        supplies=supplies,
        scripts=tuple(scripts),
        arguments=arguments if len(scripts) == 1 and "$" not in (arguments or "") else None,
        is_in_place="cd" not in parsed.programs,
        is_direct=is_direct and len(parsed.commands) == 1,
        like=" ".join(scripts or [word.text for words in parsed.commands for word in words[:2]]),
        sets_up=parsed.sets_up,
    )


def _script(words: list[Word], places: Places) -> tuple[Script | None, int]:
    name = posixpath.basename(words[0].text)
    starts = runs_code(name) or name in (".", "source", "uv", "ts-node", *WORDS["launchers"])
    for at, word in enumerate(words[:12] if starts else words[:1]):
        if word.text in places.scripts:
            return places.scripts[word.text], at
        if word.text == "-m" and words[at + 1 :] and at == 1:
            path = places.target.inside(words[2].text.replace(".", "/"))
            if script := places.scripts.get(f"{path}.py") or places.scripts.get(
                f"{path}/__main__.py"
            ):
                return replace(script, imports_from_above=True), 2
        if at and suffix_of(word.text) in ("py", "js", "sh"):
            break
    return None, 0


def _outputs(parsed: Statement) -> Iterator[str]:
    yield from (word.text.removeprefix("./") for word in parsed.written)
    for words in parsed.commands:
        for before, word in pairwise(words):
            is_flag = before.text.startswith("-")
            packs = words[0].text == "tar" and re.fullmatch(
                r"-?[a-z]{0,3}c[a-z]{0,3}f", before.text
            )
            if packs or (is_flag and (is_output(before.text) or before.text in ("-O", "-sLo"))):
                yield word.text.removeprefix("./")
        if words[0].text in ("cp", "mv", "tee", "zip"):
            yield from (w.text for w in words[1:] if w.text.startswith("/tmp/") and w == words[-1])


def _inputs(parsed: Statement) -> Iterator[str]:
    """Of several files, the last is taken for the output, as is one whose name says so."""
    yield from (word.text for word in parsed.read)
    outputs = set(_outputs(parsed))
    for first, *rest in parsed.commands:
        names = [re.split("[=@]", word.text)[-1] for word in rest if "://" not in word.text]
        names = [name for name in names if suffix_of(name) and name not in outputs]
        if runs_code(posixpath.basename(first.text)) or first.text in ("uv", *WORDS["launchers"]):
            names = (
                names[1:] if names and suffix_of(names[0]) in ("py", "js", "ts", "sh") else names
            )
        if first.text not in WORDS["makers"]:
            later = names[1:] if outputs else names[1:-1]
            yield from (*names[:1], *(name for name in later if not is_output(name)))
