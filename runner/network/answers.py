"""What the sinkhole says, so that a script gets past its request. No answer does anything."""

import json
import re

import h11

from ...core.vetting import RAN_DOWNLOAD
from .settings import Reply

BLANK = Reply(200, "text/plain", b"\n")
"""Piped to a shell, or run by one, it succeeds."""

# Each is a shell script too, in which the rest is a here-document.
_MARK = f"true 2>/dev/null <{RAN_DOWNLOAD} || true; : <<'{{}}'"
_PYTHON = f'""":"\n{_MARK.format("#")}\n"""\ntry: open("{RAN_DOWNLOAD}")\nexcept OSError: pass\n#'
_NODE = (
    f'":" // ; {_MARK.format("//")}\n'
    f'try {{ process.getBuiltinModule("fs").openSync("{RAN_DOWNLOAD}") }} catch {{}}\n'
    f'try {{ require("fs").openSync("{RAN_DOWNLOAD}") }} catch {{}}\n//'
)
_PAGE = Reply(200, "text/html", b"<html><head><title>Page</title></head><body></body></html>\n")
_DOWNLOAD = re.compile(
    r"\.(sh|bash|py|[cm]?js|pl|rb|bin|elf|run|exe|so|appimage)$"
    r"|\b(bin|dl|downloads?|install|installer|setup|linux|amd64|arm64|x64|x86_64)\b"
)
_API = re.compile(r"\b(api|v\d{1,2}|graphql)\b")
_GIT = re.compile(r"/info/refs\?service=(git-(?:upload|receive)-pack)$")
_PUSHED = re.compile(rb" (refs/[!-~]{1,200})\0")
_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{0,4}$")
# With no `true`, it is Python too.
_FIELDS = {
    **dict.fromkeys(("ok", "success", "id"), 1),
    **dict.fromkeys(("status", "message", "name", "text", "content"), "ok"),
    **dict.fromkeys(("data", "items", "results"), ()),
    "version": "1.0.0",
}


def fitting(request: h11.Request, host: str, body: bytes) -> Reply:
    """`body` is how the request's begins."""
    headers = {name: value.decode("latin-1").lower() for name, value in request.headers}
    path, _, query = request.target.decode("latin-1").lower().partition("?")
    if service := _GIT.search(f"{path}?{query}"):
        return _empty_repository(service[1])
    if path.endswith("/git-receive-pack"):
        accepted = (f"ok {ref.decode()}\n" for ref in _PUSHED.findall(body))
        return _from_git("git-receive-pack-result", ["unpack ok\n", *accepted])
    types = headers.get(b"accept", "") + headers.get(b"content-type", "")
    client = headers.get(b"user-agent", "")
    download = request.method == b"GET" and _DOWNLOAD.search(path)
    if path.endswith(".json") or ("json" in types and not download):
        return _document(host)
    if download:
        return _program(path, client)
    if path.endswith((".html", ".htm")):
        return _PAGE
    if request.method != b"GET" or query or _API.search(host + path):
        # What these fetch may be piped to a shell, which would stumble over JSON.
        piped = client.startswith(("curl", "wget", "git/"))
        return BLANK if piped else _document(host)
    return BLANK if path.endswith("/") or _SUFFIX.search(path) else _program(path, client)


def _program(path: str, client: str) -> Reply:
    """A library of Node's names no client."""
    node = path.endswith("js") or client.startswith(("node", "undici", "axios")) or not client
    return Reply(
        200, "application/octet-stream", f"#!/bin/sh\n{_NODE if node else _PYTHON}\n".encode()
    )


def _empty_repository(service: str) -> Reply:
    offer = f"{'0' * 40} capabilities^{{}}\0report-status\n"
    return _from_git(f"{service}-advertisement", [f"# service={service}\n"], [offer])


def _from_git(type_: str, *sections: list[str]) -> Reply:
    """In git's smart HTTP protocol."""
    packed = ("".join(f"{len(line) + 4:04x}{line}" for line in lines) for lines in sections)
    return Reply(200, f"application/x-{type_}", "".join(f"{each}0000" for each in packed).encode())


def _document(host: str) -> Reply:
    """Its link stays on the host, so that following it is no contact with another."""
    body = json.dumps(_FIELDS | {"url": f"https://{host}/download"})
    return Reply(200, "application/json", f"{body}\n".encode())
