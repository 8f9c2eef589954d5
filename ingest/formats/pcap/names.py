"""The host name that a client asks for at the start of a connection."""

import re
from typing import Literal, NamedTuple

TLS_HANDSHAKE = b"\x16\x03"
_CLIENT_HELLO = 1
_SERVER_NAME, _ENCRYPTED_HELLO = 0, 0xFE0D
_REQUEST = re.compile(rb"([A-Z][A-Z_-]{2,19}) (\S+) HTTP/1\.[01]\r?\n")
_PARTIAL_REQUEST = re.compile(rb"[A-Z][A-Z_-]{0,19}(?: [^\n]*)?")
_HOST_HEADER = re.compile(rb"\nhost:[ \t]*(\S*)[ \t]*\r?\n", re.IGNORECASE)
_HEADERS_END = re.compile(rb"\n\r?\n")
_ABSOLUTE_TARGET = re.compile(rb"[A-Za-z]+://([^/?#]+)")
_UNPRINTABLE = re.compile(rb"[^\x21-\x7e]")
_MAX_NAME_BYTES = 255


class Greeting(NamedTuple):
    """What the first bytes came to. They may name nobody."""

    name: str | None = None
    named_by: Literal["sni", "http"] | None = None
    encrypted_hello: bool = False
    complete: bool = True
    """False while more bytes could still add something."""


def printable(name: bytes) -> str:
    """A host name in lower case, with bytes that belong in none written as `\\xNN`."""
    escaped = _UNPRINTABLE.sub(lambda byte: b"\\x%02x" % byte[0][0], name[:_MAX_NAME_BYTES].lower())
    return escaped.decode("ascii").removesuffix(".")


def greeting(data: bytes) -> Greeting:
    if TLS_HANDSHAKE.startswith(data[:2]):
        return _tls(data)
    if request := _REQUEST.match(data):
        return _http(request[1], request[2], data)
    return Greeting(complete=not _PARTIAL_REQUEST.fullmatch(data))


def _http(method: bytes, target: bytes, data: bytes) -> Greeting:
    # A proxy goes by the target, whatever the Host header says.
    if method == b"CONNECT":
        return _authority(target)
    if absolute := _ABSOLUTE_TARGET.match(target):
        return _authority(absolute[1])
    end = _HEADERS_END.search(data)
    if host := _HOST_HEADER.search(data, 0, end.end() if end else len(data)):
        return _authority(host[1])
    return Greeting(complete=bool(end))


def _authority(authority: bytes) -> Greeting:
    host = authority.rpartition(b"@")[2]
    host = host[1:].partition(b"]")[0] if host.startswith(b"[") else host.partition(b":")[0]
    name = printable(host)
    return Greeting(name, "http") if name else Greeting()


def _tls(data: bytes) -> Greeting:
    """A hello can span TLS records as well as segments. A cut one gives what it has so far."""
    hello = bytearray()
    at = 0
    while data[at : at + 2] == TLS_HANDSHAKE:
        record, at = _vector(data, at + 3, 2)
        hello += record
    if hello and hello[0] != _CLIENT_HELLO:
        return Greeting()
    body, end = _vector(bytes(hello), 1, 3)
    return _client_hello(body)._replace(complete=end <= len(hello))


def _vector(data: bytes, at: int, width: int) -> tuple[bytes, int]:
    """The bytes that follow a length of `width` bytes, and where they should end."""
    end = at + width + int.from_bytes(data[at : at + width])
    return data[at + width : end], end


def _client_hello(body: bytes) -> Greeting:
    at = 34
    # The session id, the cipher suites and the compression methods.
    for width in (1, 2, 1):
        at = _vector(body, at, width)[1]
    extensions, at = _vector(body, at, 2)[0], 0
    name, encrypted = None, False
    while at + 4 <= len(extensions):
        kind = int.from_bytes(extensions[at : at + 2])
        value, at = _vector(extensions, at + 2, 2)
        encrypted = encrypted or kind == _ENCRYPTED_HELLO
        if kind == _SERVER_NAME and at <= len(extensions):
            name = printable(_vector(value, 3, 2)[0]) or None
    return Greeting(name, "sni" if name else None, encrypted)
