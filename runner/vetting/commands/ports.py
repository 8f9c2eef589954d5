"""Gives a script that waits for a local port something to find there."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from .calls import MAX_CALLS, Call, Result, traced
from .scripts import Script

MAX_PORTS = 8

_PORT = re.compile(r"(?<![\w.])[1-5]?\d{4}\b")
# It ends with its standard input, so nothing is left running.
_LISTENER = """import http.server as h, sys, threading
class Empty(h.BaseHTTPRequestHandler):
    def do_GET(self): self.send_response(200); self.end_headers(); self.wfile.write(b"{}")
    do_POST = do_HEAD = do_GET
for port in sys.argv[1:]:
    server = h.socketserver.ThreadingTCPServer(("127.0.0.1", int(port)), Empty, False)
    server.allow_reuse_address = True; server.server_bind(); server.server_activate()
    threading.Thread(target=server.serve_forever, daemon=True).start()
sys.stdin.read()"""


def with_listener(script: Script, stopped: Sequence[Result]) -> list[Call]:
    """The same calls again, if one of them asked for a local port that it names."""
    polled = [
        port
        for result in stopped[:MAX_CALLS]
        for port in _ports(f"{result.call.text} {script.source}")
        if result.tried
        and traced(result.tried, rf' connect\([^\n]*htons\({port}\)[^\n]*"(?:127\.0\.0\.1|::1)"')
    ]
    return [_served(result.call, polled) for result in stopped if polled]


def _ports(text: str) -> list[str]:
    return [*dict.fromkeys(p for p in _PORT.findall(text) if int(p) >= 1024)][:MAX_PORTS]


def _served(call: Call, polled: list[str]) -> Call:
    text = shlex.split(call.text)[-1] if call.is_brief else call.text
    ports = _ports(" ".join([text, *polled]))
    listener = f"python3 -I -c {shlex.quote(_LISTENER)} {' '.join(ports)} &>/dev/null"
    return replace(
        call,
        text=f"(exec 8> >({listener})\n{text}\n)",
        label=call.label or text,
        like=f"{call.like} with a listener",
        is_brief=False,
        has_listener=True,
    )
