"""Replaces secrets in text with masks. One secret has one mask throughout a store."""

import hashlib
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate

from . import patterns
from .patterns import Span

MIN_BARE = 8
"""Characters from which a secret, once found, is also masked where it stands alone."""

_LINE_BREAK = re.compile(r"\s|\\{1,7}[nr]")
_WORD = re.compile(r"""\\[nrt]|([^\s"'`\\=:&;,|<>(){}\[\]\x00]{8,})""")
_WORD_PART = re.compile(r"[\w-]{8,}")
_DIGIT = re.compile(r"\d")
_AUDIT_HEX = re.compile(r"\b(a\d+|proctitle|cmd|data|name)(?:\[\d+\])?=((?:[0-9A-F]{2})+)\b")
_AUDIT_NEXT_PIECE = re.compile(
    r"(?<=[0-9A-F])(?:\ntype=EXECVE [^\n]{0,60}?\):)? +a\d+\[[1-9]\d*\]="
)
_STRACE_HEX = re.compile(r"(?:\\x[0-9a-f]{2}){4,}")
_MASK = re.compile(r"\[masked-[0-9a-f]{10}\]")


def secrets_in(text: str) -> list[Span]:
    """Where the text holds a mask, or would be given one."""
    return _merged([*(mask.span() for mask in _MASK.finditer(text)), *patterns.spans(text)])


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


class Masker:
    """`known` holds the tags of a run's secrets, by which one is told where it stands alone."""

    def __init__(self, key: bytes, known: Iterable[str] = ()) -> None:
        self._key = key
        self.known = set(known)
        self._found: set[str] = set()

    def _tag(self, secret: str) -> str:
        # Keyed, or a weak password could be guessed from its mask.
        plain = _LINE_BREAK.sub("", secret).encode(errors="backslashreplace")
        return hashlib.blake2s(plain, key=self._key, digest_size=5).hexdigest()

    def _mask(self, secret: str) -> str:
        return f"[masked-{self._tag(secret)}]"

    def text(self, text: str) -> str:
        return self.changes([text]).get(text, text)

    def changes(self, texts: Iterable[str]) -> dict[str, str]:
        """The masked form of each text that holds a secret. All are searched as one."""
        listed = list(dict.fromkeys(texts))
        starts = [0, *accumulate(len(text) + 1 for text in listed)]
        whole = "\0".join(listed)
        spans = set(patterns.spans(whole))
        for start, end in spans:
            self._learn(whole[start:end])
        inside: defaultdict[int, list[Span]] = defaultdict(list)
        for start, end in _merged([*spans, *self._bare(whole)]):
            n = bisect_right(starts, start) - 1
            inside[n].append((start - starts[n], end - starts[n]))
        return {listed[n]: self._replace(listed[n], found) for n, found in inside.items()}

    def _learn(self, secret: str) -> None:
        self._found.add(secret)
        for line in _LINE_BREAK.split(secret):
            if len(line) >= MIN_BARE and _DIGIT.search(line):
                self.known.add(self._tag(line.rstrip("=")))

    def _bare(self, text: str) -> Iterator[Span]:
        for word in _WORD.finditer(text) if self.known else ():
            if word[1] and _DIGIT.search(word[1]):
                parts = (part.span() for part in _WORD_PART.finditer(text, *word.span(1)))
                sentence = word.start(1), word.start(1) + len(word[1].rstrip("."))
                for start, end in {word.span(1), sentence, *parts}:
                    if self._tag(text[start:end]) in self.known:
                        yield start, end

    def _replace(self, text: str, spans: list[Span]) -> str:
        pieces: list[str] = []
        at = 0
        for start, end in spans:
            pieces += text[at:start], self._mask(text[start:end])
            at = end
        return "".join(pieces) + text[at:]

    def excerpt(self, text: str) -> str:
        """For a piece cut from texts that were masked before: it may hold part of a secret."""

        def masked(word: re.Match[str]) -> str:
            whole = min((secret for secret in self._found if word[0] in secret), default=None)
            return self._mask(whole) if whole else word[0]

        return re.sub(r"[^\s\"'\[\]]{5,}", masked, self.text(text)) if self._found else text

    def raw(self, lines: str) -> str:
        """For a sensor's own lines. Hex is shown decoded if, and only if, it hides a secret."""
        plain = _AUDIT_HEX.sub(_from_audit, _AUDIT_NEXT_PIECE.sub("", lines))
        plain = _STRACE_HEX.sub(lambda hex: _from_hex(hex[0].replace("\\x", "")), plain)
        masked = self.text(plain)
        return lines if masked == plain else masked


class Unmasked(Masker):
    """For a run whose masking is turned off."""

    def changes(self, texts: Iterable[str]) -> dict[str, str]:
        return {}


def _from_hex(digits: str) -> str:
    return bytes.fromhex(digits).replace(b"\0", b" ").decode(errors="backslashreplace")


def _from_audit(field: re.Match[str]) -> str:
    # A syscall's own four arguments are numbers, which may happen to look like encoded text.
    line = field.string[field.string.rfind("\n", 0, field.start()) + 1 : field.start()]
    return field[0] if " syscall=" in line[:200] else f'{field[1]}="{_from_hex(field[2])}"'
