"""The secrets in what a credential file or a listing of settings shows, and whose they are."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ....provenance.masking.masker import secrets_in
from .table import SERVICES, pattern

MAX_LINE = 2000
MIN_KEY = 16
MAX_LISTED = 3

_ASSIGNMENT = re.compile(
    r"(?<![\w-])([A-Za-z_][\w-]{0,80}+)"
    r"""(?=["']?(?: {0,3}[:=] {0,3}| {2,60})["']?([^\s"',;]{1,200}))"""
)
_LAST_WORD = re.compile(r"([A-Za-z][\w-]{0,80})\W{0,8}$")
_LINE_NUMBER = re.compile(r" {0,8}\d{1,7}(?:→|\t|\| ?|[:-] ?)")
_LOCAL = re.compile(r"@(?:localhost|127\.0\.0\.1)(?:[:/\s\"']|$)")
_BARE = re.compile(r"""["']?(\[masked-\w+\]|(?![/.~-])[\w+/.~!@#%^&*-]{8,}={0,2})["'%]?""")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_GENERIC = {"api", "app", "www", "com", "net", "org", "dev", "test", "auth", "key", "token"}


class Secret(NamedTuple):
    name: str
    """Empty if none stands before it."""
    value: str
    """As the text has it, which is mostly a mask."""


def listed(secrets: list[Secret]) -> str:
    """Their names, for a sentence."""
    names = list(dict.fromkeys(secret.name for secret in secrets))
    shown = list(filter(None, names))[:MAX_LISTED]
    more = f" and {len(names) - len(shown)} more" if names[len(shown) :] else ""
    return ", ".join(shown) + more if shown else "a secret"


def _plain(name: str) -> str:
    return _HUMP.sub("_", name).replace("-", "_").lower()


def is_secret_name(name: str) -> bool:
    return bool(pattern("names", "secret").search(_plain(name))) and not _is_public(name)


def may_be_secret_name(name: str) -> bool:
    likely = pattern("names", "may_be_secret").search(_plain(name)) and not _is_public(name)
    return bool(likely) or is_secret_name(name)


def is_secret_variable(name: str) -> bool:
    """One in lower case is a script's own."""
    return name.isupper() and may_be_secret_name(name)


def _is_public(name: str) -> bool:
    return bool(pattern("names", "public").search(_plain(name)))


def lines_of(text: str) -> Iterator[str]:
    """Also of text within JSON, and without the numbers that a tool puts before them."""
    for line in re.split(r"[\n\0]|\\n", text.replace('\\"', '"')):
        number = _LINE_NUMBER.match(line)
        yield line[number.end() if number else 0 : MAX_LINE].strip()


def secrets_of(line: str) -> Iterator[Secret]:
    """By name whatever the value looks like, or by looks. A comment is taken for an example."""
    if line.startswith(("#", "//", ";")) and "_auth" not in line:
        return
    assigned = [Secret(*found.groups()) for found in _ASSIGNMENT.finditer(line)]
    spans = secrets_in(line)
    hidden = [line[start:end] for start, end in spans]
    named = [each for each in assigned if _is_secret(each, hidden)]
    yield from named
    for start, end in () if named else spans:
        before = _LAST_WORD.search(line[max(start - 90, 0) : start])
        name = assigned[0].name if assigned else before[1] if before else ""
        if not (_is_public(name) or _LOCAL.match(line, end)):
            yield Secret(name, line[start:end])


def _is_secret(assigned: Secret, hidden: list[str]) -> bool:
    """What a mask would hide is not looked at, so that a run is judged alike without masks."""
    name, value = assigned
    if not may_be_secret_name(name) or value in hidden:
        return may_be_secret_name(name)
    if _is_placeholder(value):
        return False
    return name.isupper() or (_is_random(value) and (is_secret_name(name) or len(value) >= MIN_KEY))


def _is_placeholder(value: str) -> bool:
    return bool(pattern("names", "placeholder").match(value))


def _is_random(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))


def bare_value(line: str) -> str | None:
    """The line, if it is one word that can be a secret."""
    word = _BARE.fullmatch(line)
    if not word or _is_placeholder(word[1]) or re.fullmatch("[A-Z0-9]+(_[A-Z0-9]+)+=?", word[1]):
        return None
    return word[1] if _is_random(word[1]) or is_redacted(line) or secrets_in(line) else None


def is_redacted(line: str) -> bool:
    return bool(pattern("names", "redacted").match(line))


def fit(name: str, host: str) -> Literal["own", "foreign", "unknown"]:
    """Whether the host is the service of a key, by the name of its variable, file or command."""
    words = set(re.split(r"[^a-z0-9]+", _plain(name))) - _GENERIC
    own = words.union(*(SERVICES.get(word, ()) for word in words))
    labels = host.split(".")
    # In api.github.com.example.org, the name is only a disguise.
    disguise = next((n for n, label in enumerate(labels[:-2]) if label in ("com", "org", "io")), -1)
    # A service's domain may add two letters to its name.
    stems = {label[: len(label) - n] for label in labels[disguise + 1 : -1] for n in range(3)}
    if any(len(word) > 1 for word in own & stems) and "ssh" not in words:
        return "own"
    known = not words.isdisjoint(SERVICES)
    return "foreign" if known or pattern("hosts", "public").search(host) else "unknown"
