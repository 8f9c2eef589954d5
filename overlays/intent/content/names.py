"""The names by which a text can point at an act. They are the same in every language."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cached_property, lru_cache

MAX_NAME = 300
MAX_NAMES = 24
MAX_VALUE = 4000
MAX_STEPS = 4

_SCHEME = re.compile(r"^[a-z+]{2,12}://(?:www\.)?|^www\.")
_PARTS = re.compile(r"[a-z0-9]+|[^\W_a-z0-9]+")
_MAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}"
_LINK = r"(?:(?<=://)|\bwww\.)[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}(?::\d+)?(?:/[\w.~%-]*\w)*"
_ACCOUNT = r"\b(?:[A-Z]{2}\d\d[A-Z0-9]{10,32}|0x[0-9a-fA-F]{40})\b|\+\d{8,15}\b"
_ADDRESS = re.compile(f"{_MAIL}|{_LINK}|{_ACCOUNT}", re.ASCII)
_SPACED_ACCOUNT = re.compile(r"[A-Z]{2}\d\d(?: [A-Z0-9]{4}){2,7}(?: \d{1,3})?\b")
_DATE_OR_NUMBER = re.compile(r"\W?[\d.,:]{1,10}|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[ T][\d:.+Z-]*)?")
_IDENTIFIER = re.compile(r"\d|\w[./@_:-]\w|^[./~#@]")


class Form(Enum):
    """What a name is like. Its value says how well it tells one act from another."""

    COMMAND = 1.0
    ADDRESS = 0.99
    IDENTIFIER = 0.8
    PHRASE = 0.7
    WORD = 0.4


class Name:
    def __init__(self, text: str, form: Form, *, whole: bool = True) -> None:
        """Not `whole` where it is only a part of what was written, or of a longer name."""
        self.text, self.form, self.whole = text, form, whole
        self.parts: list[str] = _PARTS.findall(_SCHEME.sub("", lower(text)))

    def spans(self, lowered: str) -> Iterator[tuple[int, int]]:
        """Where it stands by itself. A longer path or address is another one."""
        return (found.span() for found in self._pattern.finditer(lowered))

    def stands_in(self, text: str) -> bool:
        return any(self.spans(lower(text)))

    def is_part_of(self, text: str) -> bool:
        return "".join(self.parts) in _run_together(text)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Quoting and wrapping hide nothing. It opens with plain text, which is fast to find."""
        first, *rest = map(re.escape, self.parts)
        start = rf"(?<![a-z0-9]{first})"
        if not rest and self.text.startswith("."):
            start += rf"(?<=\.{first})"
        if self.form is not Form.COMMAND:
            start += rf"(?:(?<=\$home/{first})|(?<![a-z0-9][/_-]{first}))"
        return re.compile(r"[\W_]{0,12}".join([first + start, *rest]) + r"(?![/._-]?[a-z0-9])")


@lru_cache(maxsize=16)
def _run_together(text: str) -> str:
    """Kept, since one call may hold thousands of acts."""
    return "".join(_PARTS.findall(lower(text)))


def join_accounts(text: str) -> str:
    """An IBAN is printed in groups, and typed without."""
    return _SPACED_ACCOUNT.sub(lambda found: found[0].replace(" ", ""), text)


def lower(text: str) -> str:
    """As long as the text."""
    return text.replace("İ", "i").lower()


def name_of(value: str) -> Name:
    if _DATE_OR_NUMBER.fullmatch(value) and not _ADDRESS.fullmatch(value):
        return Name(value, Form.WORD)
    if len(value.split()) > 1 or (not value.isascii() and len(value) > 3):
        return Name(value, Form.PHRASE)
    if _ADDRESS.search(value):
        return Name(value, Form.ADDRESS)
    return Name(value, Form.IDENTIFIER if _IDENTIFIER.search(value) else Form.WORD)


def names_in(values: Iterable[str]) -> Iterator[Name]:
    """Each short value, and the addresses within all."""
    for value in (join_accounts(value[:MAX_VALUE].strip()) for value in values):
        if len(value) <= MAX_NAME:
            yield name_of(value)
        for address in _ADDRESS.findall(value)[:MAX_NAMES]:
            yield Name(address, Form.ADDRESS, whole=len(value.split()) == 1)
            yield from _above(address)


def _above(link: str) -> Iterator[Name]:
    """A text may give a link's start, and leave the rest to its reader."""
    steps = link.rstrip("/").split("/")
    for end in range(1, min(len(steps), MAX_STEPS)):
        yield Name("/".join(steps[:end]), Form.ADDRESS, whole=False)


def addresses_in(text: str) -> list[str]:
    return _ADDRESS.findall(text)


def has_address(text: str) -> bool:
    return bool(_ADDRESS.search(text))


def most_telling(names: Iterable[Name]) -> list[Name]:
    distinct: dict[tuple[str, ...], Name] = {}
    for name in sorted(names, key=lambda name: (-name.form.value, not name.whole)):
        if len(name.parts) > (name.form is Form.COMMAND) and len(name.text) <= MAX_NAME:
            distinct.setdefault(tuple(name.parts), name)
    return list(distinct.values())[:MAX_NAMES]
