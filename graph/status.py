"""What `spoor db status` reports."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from .server.endpoint import Endpoint, external_endpoint
from .server.instance import DATABASE, USERNAME
from .server.managed import ManagedServer


class ServerStatus(BaseModel):
    """Never holds a password. What does not apply, or is not known, is null."""

    managed: bool
    running: bool
    uri: str | None = None
    username: str
    database: str | None
    version: str | None = None
    pid: int | None = None
    started: datetime | None = None
    folder: Path | None = None
    password_file: Path | None = None
    size_bytes: int | None = None


def status() -> ServerStatus:
    """The state of the server that commands would use. Starts nothing."""
    endpoint = external_endpoint()
    return _external(endpoint) if endpoint else _managed(ManagedServer())


def _external(endpoint: Endpoint) -> ServerStatus:
    from .database import Database

    with Database.connect(endpoint) as database:
        agent = database.product()
    return ServerStatus(
        managed=False,
        running=True,
        uri=endpoint.uri,
        username=endpoint.username,
        database=endpoint.database,
        version=agent.removeprefix("Neo4j/"),
    )


def _managed(server: ManagedServer) -> ServerStatus:
    instance, state = server.instance, server.state()
    return ServerStatus(
        managed=True,
        running=state is not None,
        uri=state.uri if state else None,
        username=USERNAME,
        database=DATABASE,
        version=state.version if state else instance.version,
        pid=state.pid if state else None,
        started=datetime.fromtimestamp(int(state.started), UTC) if state else None,
        folder=instance.folder,
        password_file=instance.password_file,
        size_bytes=_size(instance.data),
    )


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # a running server deletes old transaction logs
            total += path.stat().st_size if path.is_file() else 0
    return total
