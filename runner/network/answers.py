"""What the sinkhole says, so that a script gets past its request. No answer does anything."""

import json
import re

import h11

from .settings import Reply

BLANK = Reply(200, "text/plain", b"\n")
"""Piped to a shell, or run by one, it succeeds."""

# Python, Node and Perl take this line too, and the kernel runs it.
_PROGRAM = Reply(200, "application/octet-stream", b"#!/bin/sh\n")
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
    download = request.method == b"GET" and _DOWNLOAD.search(path)
    if path.endswith(".json") or ("json" in types and not download):
        return _document(host)
    if download:
        return _PROGRAM
    if path.endswith((".html", ".htm")):
        return _PAGE
    if request.method != b"GET" or query or _API.search(host + path):
        # What these fetch may be piped to a shell, which would stumble over JSON.
        piped = headers.get(b"user-agent", "").startswith(("curl", "wget", "git/"))
        return BLANK if piped else _document(host)
    return BLANK if path.endswith("/") or _SUFFIX.search(path) else _PROGRAM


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
