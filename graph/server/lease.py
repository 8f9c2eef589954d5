"""A client's hold on the managed server: keeps it from retiring, and finds out why it failed."""

import os
import socket
import time
from contextlib import suppress
from typing import BinaryIO

from neo4j.exceptions import AuthError, DatabaseError, DatabaseUnavailable

from ...core.errors import EnvironmentFault
from . import faults
from .endpoint import Endpoint
from .instance import DATABASE, HOST, USERNAME, State
from .locks import lock
from .managed import POLL_SECONDS, ManagedServer

DYING_SECONDS = 10
OUT_OF_MEMORY = "Terminating due to java.lang.OutOfMemoryError"
CLOCK_SLACK = 0.02  # files are stamped by a coarser clock than time.time()


class Lease:
    def __init__(self, server: ManagedServer) -> None:
        self._server = server
        self._instance = server.instance
        self._held: BinaryIO | None = None
        self._state: State | None = None

    def locate(self) -> Endpoint:
        """Where the server answers, having started it if need be."""
        try:
            self._hold()
            self._state = self._server.start()
            return self._endpoint(self._state)
        except OSError as error:
            place = error.filename or self._instance.folder
            raise EnvironmentFault(
                f"cannot set up the database: {place}: {error.strerror or error}"
            ) from error

    def serves(self, endpoint: Endpoint) -> bool:
        """Asked before each use: the port of a dead server may be another program's by now."""
        state = self._server.state()
        return state is not None and state == self._state and self._endpoint(state) == endpoint

    def release(self) -> None:
        if self._held:
            self._held.close()

    def examine(self, error: Exception, endpoint: Endpoint, began: float) -> bool:
        """Whether the server was lost to an attempt that began then, so that a new one may help."""
        if isinstance(error, AuthError):
            return self._instance.password() != endpoint.password
        if isinstance(error, DatabaseError | DatabaseUnavailable):
            if self._instance.disk_is_full():
                raise faults.full_disk() from error
            broken = isinstance(error, DatabaseUnavailable) or "to be restarted" in error.message
            if broken:
                self._server.stop(started_before=began)
            return broken
        if not isinstance(error, faults.DISCONNECTED):
            return False
        self._await_end()
        if self._ran_out_of_memory(began):
            raise faults.out_of_memory(endpoint) from error
        return True

    def _endpoint(self, state: State) -> Endpoint:
        return Endpoint(state.uri, USERNAME, self._instance.password(), DATABASE, managed=True)

    def _hold(self) -> None:
        """Takes the lock anew each time, since the folder may have been deleted and remade."""
        self._instance.create()
        held = lock(self._instance.clients_lock, shared=True)
        os.utime(held.fileno())
        self.release()
        self._held = held

    def _await_end(self) -> None:
        """A server that has just died is listed as up until its keeper has noticed."""
        deadline = time.monotonic() + DYING_SECONDS
        time.sleep(POLL_SECONDS)
        while (state := self._server.state()) and not _listens(state.port):
            if time.monotonic() > deadline:
                self._server.stop(started_before=state.started + 1)
            time.sleep(POLL_SECONDS)

    def _ran_out_of_memory(self, since: float) -> bool:
        # Another client may have started the next server already.
        for log in (self._instance.log, self._instance.previous_log):
            with suppress(FileNotFoundError):
                recent = log.stat().st_mtime >= since - CLOCK_SLACK
                if recent and f"\n{OUT_OF_MEMORY}" in log.read_text(errors="replace"):
                    return True
        return False


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((HOST, port)) == 0
