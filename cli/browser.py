"""The user's own console: starting it, and pointing at its views while it runs."""

import json
import os
import signal
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import click

from ..api.console.views import address

DEFAULT_PORT = 8760
MAX_ADDRESS = 8000


class Running(NamedTuple):
    url: str
    token: str


def point_at(view: str, **state: str | bool | Sequence[str] | None) -> None:
    """Prints a view's URL if a console is running. It holds no token, so it is safe to paste."""
    if (console := _running()) and len(path := address(view, **state)) <= MAX_ADDRESS:
        click.echo(f"\nIn the console: {console.url}{path}")


def open_console(path: str, port: int | None = None, *, browse: bool = True) -> None:
    """Serves until it is interrupted. With no `port`, a console that is running is used instead."""
    if port is None and (console := _running()):
        _present(console, path, browse)
    else:
        # uvicorn raises the signal again once it has shut down.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            _serve(path, port, browse)


def _serve(path: str, port: int | None, browse: bool) -> None:
    import secrets
    from dataclasses import replace

    from ..api.access import Policy
    from ..api.app import create_app
    from ..api.listening import listen, url_of
    from ..api.server import server_for
    from ..core.errors import EnvironmentFault
    from ..store.store import Store

    token = secrets.token_urlsafe(24)
    policy = replace(Policy.from_environment(), write_token=token)
    try:
        listener = listen("127.0.0.1", DEFAULT_PORT if port is None else port)
    except EnvironmentFault:
        if port is not None:
            raise
        listener = listen("127.0.0.1", 0)
    console = Running(url_of(listener), token)
    with listener, Store.open() as store, _announced(console):
        server = server_for(create_app(store, policy))
        _present(console, path, browse)
        click.echo("The link holds the console's token. Ctrl-C stops the console.", err=True)
        server.run([listener])


def _present(console: Running, path: str, browse: bool) -> None:
    link = f"{console.url}{path}#token={console.token}"
    click.echo(link)
    if browse and _has_screen():
        import html
        import webbrowser
        from threading import Thread

        # Other users can read a browser's arguments, so the token goes by a private file.
        page = _record().with_suffix(".html")
        _write_private(page, f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">')
        Thread(target=webbrowser.open, args=(page.as_uri(),)).start()


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    named = any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    return named or os.uname().sysname == "Darwin"


def _record() -> Path:
    from ..core.home import home

    return home() / "console.json"


def _write_private(path: Path, text: str) -> None:
    path.unlink(missing_ok=True)
    path.touch(0o600, exist_ok=False)
    path.write_text(text)


@contextmanager
def _announced(console: Running) -> Generator[None]:
    """The record counts only while its lock is held, so one that a crash left misleads nobody."""
    with _lock(wait=0.5) as is_first:
        if is_first:
            _write_private(_record(), json.dumps(console._asdict()))
        try:
            yield
        finally:
            for path in (_record(), _record().with_suffix(".html")) if is_first else ():
                path.unlink(missing_ok=True)


def _running() -> Running | None:
    with suppress(OSError, ValueError, TypeError):
        console = Running(**json.loads(_record().read_text()))
        with _lock(wait=0) as was_free:
            return None if was_free else console
    return None


@contextmanager
def _lock(wait: float) -> Generator[bool]:
    from filelock import FileLock, Timeout

    lock = FileLock(_record().with_suffix(".lock"))
    with suppress(Timeout):
        lock.acquire(timeout=wait)
    try:
        yield lock.is_locked
    finally:
        lock.release()
