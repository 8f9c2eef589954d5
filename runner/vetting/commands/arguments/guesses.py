"""Guesses the arguments of a script that has no parser, from what it compares them with."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from .synopsis import Parameter, Synopsis, word
from .uses import Uses

MAX_OPERANDS = 6

_NAME = r"[A-Za-z_]\w{0,40}"
_INDEXED = re.compile(r"\b(sys\.argv|process\.argv|(?i:argv|args))\[(\d)\]")
_NUMBERED = re.compile(r"\$\{?([1-9])")
_ASSIGNED = re.compile(rf"(?<!\w)({_NAME}) ?= ?(?!=)")
_UNPACKED = re.compile(r"([\w$, .=\"'-]{1,200})[\])]? = (?:\w+\.)?@?(?i:argv|args)(\S{0,12})")
_VERBS = re.compile(r"(?i)cmd|command|action|mode|verb|\bop|operation|task|\bsub|\barg")
_DECLARED = re.compile(
    r"""\.(option|requiredOption|command|argument)\(\s{0,40}["'`]([^"'`]{1,99})"""
)
_TYPED = re.compile(r"""([a-zA-Z][\w-]{0,40})["']?: ?\{[^{}]{0,200}?type: ?["'](string|boolean)""")
_TABLE = re.compile(r"(?i)\b\w{0,20}(?:commands|cmds|actions|handlers|modes|dispatch|ops) = \{")
_KEY = re.compile(r"""(?:^|[{,])\s{0,9}(?:async )?["']?([a-z][\w-]{0,40})["']?(?::|\(\w*\) ?\{)""")


def guessed(uses: Uses) -> list[Synopsis]:
    lines, is_shell = uses.lines, uses.is_shell
    code = "\n".join(lines)
    places = dict(_places(lines, is_shell))
    compared: defaultdict[str, list[str]] = defaultdict(list)
    flags: dict[str, Parameter] = {}
    longs = {then for _, text, then in uses.comparisons if text.startswith("--")}
    for subject, text, then in uses.comparisons:
        is_alias = re.fullmatch(r"-\w", text) and then in longs
        if text.startswith("-") and not is_alias:
            takes = text in uses.takers
            held = tuple(_ASSIGNED.findall(then)[:1]) if takes and is_shell else ()
            name = held[0] if held and len(text) == 2 else text
            flags[text] = Parameter(name, text, takes, subjects=held)
        compared[subject].append(text)
    flags |= {each.flag: each for each in _declared_flags(code)}
    choices: defaultdict[int, list[str]] = defaultdict(list)
    choices[0] += _table_keys(code)
    for subject, texts in compared.items():
        words = tuple(text for text in dict.fromkeys(texts) if not text.startswith("-"))
        name = re.split(r"[^\w]", subject)[-1].lower().replace("_", "-")
        holders = [flag for flag, each in flags.items() if subject in each.subjects]
        if (flag := (*holders, f"--{name}")[0]) in flags and words:
            flags[flag] = replace(flags[flag], values=1, choices=words)
        elif subject in places:
            choices[places[subject]] += texts if places[subject] else words
        elif _VERBS.search(subject):
            choices[0] += words
    names = {at: name for name, at in reversed(places.items()) if name.isidentifier()}
    count = min(MAX_OPERANDS, max(places.values(), default=-1) + 1)
    if not count and re.search(r'"\$[@*]"|argv\[1:|argv\.slice\(2|ARGV|positionals', code):
        count = 1 + bool(choices[0])
    operands = [
        Parameter(
            names.get(at, "file"),
            required=not at,
            choices=tuple(dict.fromkeys(choices[at])),
            subjects=tuple(subject for subject, place in places.items() if place == at),
        )
        for at in range(max(count, bool(choices[0])))
    ]
    options = [*flags.values(), *_getopts(code)]
    return [*_declared_commands(code, options), *_arranged(operands, options, code, is_shell)]


def _arranged(
    operands: list[Parameter], options: list[Parameter], code: str, is_shell: bool
) -> Iterator[Synopsis]:
    """Whether an operand may be left out is not known, so both are tried."""
    needed = [replace(each, required=not each.choices) for each in operands[1:]]
    for first in operands[0].choices if operands else ():
        yield (word(first), *needed, *options)
        if not needed:  # It may take more, as after `shift`.
            yield (word(first), Parameter("file", required=True, subjects=("1",)))
    plain = [replace(each, choices=()) for each in operands[:1]]
    yield (*plain, *needed, *options)
    if is_shell and plain and options:
        yield (*options, *plain, *needed)
    # With its operand missing, `rm -r "$1"/*` would do what nobody asks of it.
    if plain and (not is_shell or re.search(r'\$#|\$\{1:?[-?]|-[zn] "|set -\w*u', code)):
        yield (*(replace(each, required=False) for each in plain), *options)


def _places(lines: list[str], is_shell: bool) -> Iterator[tuple[str, int]]:
    """The expressions and variables that hold an operand, with its position."""
    in_function = False
    for before, line in zip(["", *lines], lines, strict=False):
        is_head = is_shell and bool(re.match(r"(?:function )?(?!main\b)[\w:-]+ ?(?:\(\)|\{)", line))
        in_function = in_function or is_head
        if is_shell:
            is_value = re.search(r"(?:^|[\s|])--?[\w-]{1,40}\)", f"{before} {line}")
            found = [] if in_function or is_value or "awk" in line else [*_NUMBERED.finditer(line)]
            spots = [(each, each[1], int(each[1]) - 1) for each in found]
            in_function = in_function and not (line[:1] == "}" or (is_head and line[-1:] == "}"))
        else:
            first = {"sys.argv": 1, "process.argv": 2}
            spots = [(e, e[0], int(e[2]) - first.get(e[1], 0)) for e in _INDEXED.finditer(line)]
        for each, subject, at in spots:
            names = _ASSIGNED.findall(line[: each.start()])[-1:]
            yield from ((name, at) for name in (subject, *names) if at >= 0)
        if not is_shell and (unpacked := _UNPACKED.search(line)) and "," in unpacked[1]:
            names = [
                (re.findall(_NAME, n.split("=")[0]) or [""])[-1] for n in unpacked[1].split(",")
            ]
            start = re.search(r"\d", unpacked[2])
            skipped = 2 if "process" in line else 1 if "sys." in line else 0
            shift = (int(start[0]) if start else 0) - skipped
            yield from ((name, at + shift) for at, name in enumerate(names) if at + shift >= 0)


def _table_keys(code: str) -> list[str]:
    found = _TABLE.search(code)
    return _KEY.findall(re.split(r"\n\s{0,4}\}\W?\n", code[found.end() - 1 :])[0]) if found else []


def _getopts(code: str) -> Iterator[Parameter]:
    for letters in re.findall(r"""\bgetopts?[ (](?:[^"'\n]{0,30}["'])?:?([a-zA-Z:]{1,60})""", code):
        for letter, colon in re.findall("([a-zA-Z])(:?)", letters):
            arm = re.search(rf"\b{letter}\)\s{{1,40}}({_NAME})=", code)
            yield Parameter(arm[1] if arm and colon else letter, f"-{letter}", bool(colon))


def _declared_flags(code: str) -> Iterator[Parameter]:
    """Those of commander, yargs and `parseArgs`."""
    for name, type_ in _TYPED.findall(code) if "parseArgs" in code or "yargs" in code else ():
        yield Parameter(name, f"--{name}", type_ == "string")
    for found in _DECLARED.finditer(code):
        if found[1].endswith("ption") and (names := re.findall(r"(?<![<\[\w])\w[\w-]*", found[2])):
            is_yargs = "-" not in found[2][:1] and "boolean" not in code[found.end() :][:80]
            flag = ("--" if names[-1][1:] else "-") + names[-1]
            takes = is_yargs or "<" in found[2] or "[" in found[2]
            yield Parameter(flag, flag, takes, required=found[1] == "requiredOption")


def _declared_commands(code: str, options: list[Parameter]) -> Iterator[Synopsis]:
    for part in re.split(r"(?=\.command\()", code):
        found = [each for each in _DECLARED.findall(part) if each[0] in ("command", "argument")]
        tokens = [token for _, text in found for token in text.split() if token not in ("$0", "*")]
        if tokens:
            operands = [
                Parameter(t.strip("<>[]."), required=t[0] == "<") if t[0] in "<[" else word(t)
                for t in tokens
            ]
            yield (*operands, *(each for each in options if each.flag.lstrip("-") in part))
