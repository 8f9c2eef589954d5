"""Reads a usage text: one that a script printed, or one in its comments and strings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ..values import kind_of, suffix_of
from .synopsis import Parameter, Synopsis, word

MAX_LINE = 600
MAX_LINES = 5000

_USAGE = re.compile(r"(?i)\busage:")
_SELF = r"\$0|\$\{0[^}]{0,9}\}|\$\(basename [^)]{1,20}\)|\$?\{[^{}]{0,30}argv\[[01]\]\}|%\(prog\)s"
_TOKEN = re.compile(r"[\[\]()|]|<[^<>]{1,60}>|\{[^{}]{1,400}\}|\"[^\"]{1,80}\"|[^\s\[\]()|]+")
_OPTION = re.compile(
    r"\s{1,12}(?:-\w(?: \S{1,40})?[,|] ?)?(--?[a-zA-Z][\w-]{0,40})(?:, ?-\w)?"
    r"(?:([ =])(<[^<>]{1,60}>|\{[^{}]{1,400}\}|\[[^\[\]]{1,200}\]|[A-Z][A-Z_]{0,40}\b))?(\s.*|)$"
)
_HEADING = re.compile(r"(?i)\W{0,8}(?:\w{1,20} )?(?:(?:sub)?commands|actions|modes)\W{0,3}(.*)")
_PRINTS = re.compile(r"""^\s{0,16}(?:echo|printf?|console\.\w+|puts)[ (]{1,2}(?:-e )?f?["'`]|^#""")
_ANY = ("options", "option", "flags", "args", "opts", "arguments", "...")


def described(text: str, name: str) -> list[Synopsis]:
    """`name` is the script's own."""
    lines = [_PRINTS.sub("", line[:MAX_LINE]) for line in text.split("\n", MAX_LINES)[:MAX_LINES]]
    own = re.compile(rf"(?:(?<![\w.-]){re.escape(name)}|{_SELF})\"?(?= |$)")
    options = list(_options(lines))
    synopses = [tuple(_parameters(each)) for each in _lines(lines, own)]
    synopses += [tuple(_parameters(each)) for each in _commands(lines)]
    known = {each.flag for synopsis in synopses for each in synopsis}
    hints = {option.flag: option.hint for option in options}
    more = [option for option in options if option.flag not in known]
    return [
        (*(replace(each, hint=hints.get(each.flag, each.hint)) for each in synopsis), *more)
        for synopsis in dict.fromkeys(synopses or [()] * bool(more))
    ]


def _lines(lines: list[str], own: re.Pattern[str]) -> Iterator[str]:
    """What follows the script's name, from a line with `usage:` on."""
    since = None
    for at, line in enumerate(lines):
        usage = _USAGE.search(line)
        since = at if usage else since
        if since is None or at - since > 40:
            continue
        if found := own.search(line):
            rest = line[found.end() :]
        elif usage and (words := line[usage.end() :].split(None, 1))[1:]:
            rest = words[1]
        else:
            continue
        for following in lines[at + 1 : at + 30] if usage else ():
            if not re.match(r" {7,}[\w\[{(-]", following) or own.search(following):
                break
            rest += f" {following.strip()}"
        yield _cut(rest)


def _cut(line: str) -> str:
    """Without the comment, or the end of the string in which it stands."""
    line = re.split(r"""\s{2}|\s#|\s-\s|\\n|["'`]\s?(?:[);,}]|>&2|$)""", line.strip())[0]
    return line + '"' * (line.count('"') % 2)


def _commands(lines: list[str]) -> Iterator[str]:
    inside = False
    for line in lines:
        if ":" in line and (heading := _HEADING.fullmatch(line)):
            inside = True
            yield from re.findall(r"[a-z][\w-]*", heading[1]) if "," in heading[1] else ()
        elif inside and re.match(r"\s{1,8}[a-z]", line):
            yield _cut(line)
        elif line.strip(" \"');"):
            inside = False


def _options(lines: list[str]) -> Iterator[Parameter]:
    for before, line in pairwise(["", *lines]):
        if (found := _OPTION.match(line)) and not before.endswith("\\"):
            flag, sign, value, hint = found.groups("")
            choices = _choices(value)
            yield Parameter(
                flag, flag + sign.strip(), bool(value), False, choices, "", hint.strip()
            )


def _choices(token: str) -> tuple[str, ...]:
    choices = tuple(each.strip() for each in re.split("[|,]", token.strip("<>{}[]")))
    return choices if choices[1:] or token.startswith("{") else ()


def _parameters(line: str) -> Iterator[Parameter]:
    tokens = _TOKEN.findall(re.sub(r"(?<=\w)\|(?=\w)", ",", line))
    depth, at, is_other, operands = 0, 0, False, 0
    while at < len(tokens):
        token, at = tokens[at], at + 1
        depth += (token == "[") - (token == "]")
        is_other = token == "|" or (is_other and token not in "])")
        name, required = token.strip("<>\"'").removesuffix("..."), depth <= 0 and not is_other
        if token in "[]()|" or not name or name.lower() in _ANY or token == "--":
            continue
        if re.match(r"--?[a-zA-Z]", token):
            flag, sign, value = token.partition("=")
            following = "".join(tokens[at : at + 1])
            if not sign and following and following[0] not in "-[]()|":
                value, at = following, at + 1
            named = f"{value.strip('<>')} {flag}" if len(flag) == 2 else flag
            yield Parameter(named, flag + sign, bool(value), required, _choices(value), hint=value)
        elif choices := _choices(token):
            yield Parameter("choice", required=required, choices=choices)
        elif required and not operands and re.fullmatch(r"[a-z][a-z-]*", token) and _is_verb(token):
            yield word(token)
        else:
            operands += 1
            yield Parameter(name, required=required)


def _is_verb(token: str) -> bool:
    return kind_of(token) not in ("file", "folder", "url") and not suffix_of(token)
