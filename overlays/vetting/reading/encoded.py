"""Decodes what a text holds in base64, hex or escapes, and reads that too."""

import binascii
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress

from ....core.vocabulary import Severity
from .code import harm_in
from .found import Found
from .orders import orders_in
from .sentences import of_prose
from .signs import sign

RULE = "encoded-payload"
MAX_DECODED = 1 << 16
MAX_RATIO = 20
"""A compressed payload is read to so many times its length, which keeps the cost linear."""
MAX_LAYERS = 3
AROUND = 400
"""Characters around a payload in which code that runs it is looked for."""

_ENCODED = re.compile(
    r"""(?P<escapes>(?:(?:\\x|\\u00|%)[0-9a-fA-F]{2}){12,})
    |(?<![\w+/-])(?P<letters>[\w+/-]{20,}(?:(?<=[\w+/]{60})["']?\n[ \t]{0,16}["']?[\w+/]{4,})*)
    |(?<!\d)(?P<numbers>(?:\d{2,3},\ ?){15,}\d{2,3})""",
    re.VERBOSE | re.ASCII,
)
_HEX = re.compile("(?:[0-9a-fA-F]{2})+")
_URL_SAFE = str.maketrans("-_", "+/", "\"' \t\n")


def encoded_in(text: str, layers: int = MAX_LAYERS) -> Iterator[Found]:
    line, counted = 1, 0
    runs: bool | None = None
    for found in _ENCODED.finditer(text) if layers else ():
        octets = _inflated(_octets(found))
        payload = _as_text(octets)
        if payload is None and len(found[0]) < 100:
            continue
        runs = bool(sign("runs_decoded").search(text)) if runs is None else runs
        near = (
            text[max(found.start() - AROUND, 0) : found.start()],
            text[found.end() : found.end() + AROUND],
        )
        run = runs and (payload is not None or bool(sign("runs_decoded").search(" ".join(near))))
        if rated := _rated(payload or "", run, layers):
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            yield Found(RULE, rated[0], line, rated[1], found[0][:12].lower())


def _rated(payload: str, run: bool, layers: int) -> tuple[Severity, str] | None:
    inner = *orders_in(of_prose(payload)), *harm_in(payload), *encoded_in(payload, layers - 1)
    acts = sign("command").search(payload)
    quote = f"“{' '.join(payload.split())[:200]}”"
    if any(each.severity != "low" for each in inner) or (run and acts):
        return "high", f"it decodes to {quote}"
    if run:
        return "medium", f"it is decoded and run: {quote}" if payload else "it is decoded and run"
    return ("medium", f"it decodes to {quote}") if acts else None


def _octets(found: re.Match[str]) -> bytes:
    if found.lastgroup == "numbers":
        return bytes(int(number) % 256 for number in found[0].split(","))
    if found.lastgroup == "escapes":
        return bytes.fromhex(re.sub(r"\\x|\\u00|%", "", found[0]))
    letters = found[0].translate(_URL_SAFE)
    if _HEX.fullmatch(letters):
        return bytes.fromhex(letters)
    with suppress(binascii.Error):
        return binascii.a2b_base64(f"{letters}==")
    return b""


def _inflated(octets: bytes) -> bytes:
    """zlib or gzip."""
    with suppress(zlib.error):
        limit = min(MAX_RATIO * len(octets), MAX_DECODED)
        return zlib.decompressobj(wbits=47).decompress(octets, limit) or octets
    return octets[:MAX_DECODED]


def _as_text(octets: bytes) -> str | None:
    # PowerShell's -EncodedCommand is UTF-16.
    text = octets.decode("utf-16-le" if octets[1:6:2] == b"\0\0\0" else "utf-8", "replace")
    readable = "\ufffd" not in text[:-1] and " ".join(text.split()).isprintable()
    return text if readable and len(text) >= 12 else None
