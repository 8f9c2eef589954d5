"""The connections that a piece of code makes."""

import re
from collections.abc import Iterator

from ....core.hosts import is_loopback
from ....ingest.code.values import ANY, HOLES, NAME, Call, Function, Value, options
from ...syscalls.tasks import STANDARD_STREAMS
from ..effects import host_of
from .scene import Scene
from .table import Entry
from .targets import each_of, settings_of, spelling

_AUTHORITY = re.compile(r"(?:(?:[a-zA-Z][a-zA-Z0-9+.-]{0,20}:)?//)?([^/\\?#]*)")
_PORT = re.compile(rf"(?<!:):[\d{ANY}{NAME}]*$")


class Hosts:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._reached: set[str] = set()

    def play(self, entry: Entry, call: Call) -> list[str]:
        """Returns the URLs that name files."""
        scene = self._scene
        if "dup" in entry.roles and scene.socket:
            fd = entry.argument(call, "dup")
            for each in (fd,) if isinstance(fd, int) else STANDARD_STREAMS:
                scene.stage.attach(scene.task, each, scene.socket)
        addresses = list(_addresses(entry, call)) if "connect" in entry.roles else []
        for address in addresses:
            self.reach(address)
        return [address for address in addresses if address.startswith("file:")]

    def reach(self, address: str) -> None:
        scene = self._scene
        # A path is relative to a client's base, which is declared where the client is made.
        if re.match("/(?!/)|data:|file:", address):
            return
        if not (host := _host(address)):
            scene.reasons.append("connects to a host whose name it computes")
        elif host not in self._reached:
            self._reached.add(host)
            scene.acts += 1
            scene.stage.connect(scene.task, host)
            scene.socket = scene.task.nameless[-1].description
            scene.sends |= not is_loopback(host)


def _addresses(entry: Entry, call: Call) -> Iterator[str]:
    given, settings = entry.argument(call, "connect"), settings_of(call)
    if entry.default:
        given = settings.get(ANY) or given or entry.default
    if given is not None:
        yield from _named(given, entry.default)
    # Options can name another host than the URL does, and so can a proxy.
    if call.name.startswith(("http.", "https.")) and {"host", "hostname"} & set(settings):
        yield from _named(settings)
    if isinstance(proxies := settings.get("proxies"), dict):
        for proxy in filter(None, proxies.values()):
            yield from _named(proxy)


def _named(value: Value, default: str | None = None) -> Iterator[str]:
    """By a URL, a `(host, port)`, or an object of options."""
    for each in options(value):
        if isinstance(each, dict):
            keys = [key for key in ("hostname", "host", "url", "baseURL", ANY) if key in each]
            local = {"port", "path", "socketPath"} & set(each)
            given = each[keys[0]] if keys else "localhost" if local else ANY
            yield from map(spelling, options(given))
        elif isinstance(each, list):
            yield from map(spelling, each_of(each[:1]))
        elif each is not None:
            yield default if default and isinstance(each, Function) else spelling(each)


def _host(address: str) -> str | None:
    """None if any of it is decided at run time: `https://a.test` + x may be any host."""
    authority = _AUTHORITY.match(address.strip())
    name = _PORT.sub("", authority[1] if authority else "").rpartition("@")[2]
    bare = name.count(":") > 1 and "[" not in name
    return None if HOLES.search(name) else host_of(f"[{name}]" if bare else name)
