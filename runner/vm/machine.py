"""A running QEMU process, and the host's end of its serial port."""

import os
import select
import socket
import subprocess
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ...core.errors import EnvironmentFault
from ..images.tools import find
from .guest.wire import CHUNK, Frame, pack, unpack

CONSOLE_BYTES = 1 << 14
SHOWN_LINES = 12


class Machine:
    def __init__(self, process: "subprocess.Popen[bytes]", port: socket.socket) -> None:
        assert process.stdout
        self._process = process
        self._console = process.stdout.fileno()
        self._port = port
        self._said = b""
        self._incoming = bytearray()
        self._outgoing = bytearray()
        self._source: int | None = None

    def kill(self) -> None:
        self._process.kill()

    def send(self, frame: Frame, payload: bytes = b"") -> None:
        """Only queues the frame: a guest that does not read must not block the host."""
        self._outgoing += pack(frame, payload)

    def feed(self, source: int | None) -> None:
        """Sends one frame of input, as soon as the descriptor has any."""
        self._source = source

    def receive(self, timeout: float) -> tuple[Frame, bytes] | None:
        """The next frame, if one is whole by the time that anything has moved."""
        try:
            if message := unpack(self._incoming):
                return message
            self._move(timeout)
            return unpack(self._incoming)
        except ValueError as error:
            raise self.fault(f"the guest sent nonsense: {error}") from None

    def fault(self, cause: str) -> EnvironmentFault:
        """Ends the guest, and explains with the last words on its console."""
        self.kill()
        while self._listen():
            pass
        before_panic = self._said.partition(b"Kernel panic - not syncing: Attempted to kill init")[
            0
        ]
        lines = before_panic.decode(errors="replace").splitlines()[-SHOWN_LINES:]
        return EnvironmentFault("\n".join([cause, *lines]))

    def _move(self, timeout: float) -> None:
        poll = select.poll()
        poll.register(self._console, select.POLLIN)
        poll.register(self._port, select.POLLIN | (select.POLLOUT if self._outgoing else 0))
        if self._source is not None:
            poll.register(self._source, select.POLLIN)
        for descriptor, events in poll.poll(timeout * 1000):
            if descriptor == self._console:
                self._listen()
            elif descriptor == self._source:
                self._source = None
                self.send(Frame.INPUT, os.read(descriptor, CHUNK))
            elif events == select.POLLOUT:
                with suppress(BlockingIOError, ConnectionError):
                    del self._outgoing[: self._port.send(self._outgoing)]
            else:
                self._incoming += self._read_port()

    def _read_port(self) -> bytes:
        with suppress(ConnectionError):
            if chunk := self._port.recv(CHUNK):
                return chunk
        raise self.fault("the guest is gone")

    def _listen(self) -> bool:
        chunk = os.read(self._console, CHUNK)
        self._said = (self._said + chunk)[-CONSOLE_BYTES:]
        return bool(chunk)


@contextmanager
def launch(
    prefix: Sequence[str], command_line: Callable[[int], list[str]], scratch: Path
) -> Generator[Machine]:
    """Starts QEMU so that it dies with spoor. `command_line` takes the port's descriptor."""
    ours, theirs = socket.socketpair()
    ours.setblocking(False)
    with (
        ours,
        theirs,
        subprocess.Popen(
            [*prefix, find("setpriv"), "--pdeathsig", "KILL", *command_line(theirs.fileno())],
            env={"TMPDIR": str(scratch.absolute())},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        ) as process,
    ):
        theirs.close()
        try:
            yield Machine(process, ours)
        finally:
            process.kill()
