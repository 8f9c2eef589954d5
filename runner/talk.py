"""Lets a function on the host talk with a command, over its standard input and output."""

import io
import math
import os
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from threading import Event, Thread
from typing import IO, TYPE_CHECKING

from .backend import Sink

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, WriteableBuffer

Talk = Callable[[IO[bytes], IO[bytes]], None]
"""Runs on the host beside a command, and is given that command's input and output.

Once the command has ended, writing raises BrokenPipeError and reading comes to an end.
"""

PARTING_SECONDS = 5.0
"""How long a command may go on after its talk has returned."""


def telling(content: bytes) -> Talk:
    def tell(stdin: IO[bytes], stdout: IO[bytes]) -> None:
        stdin.write(content)
        stdin.close()
        while stdout.read(io.DEFAULT_BUFFER_SIZE):
            pass

    return tell


class Line(Event):
    """The command's side. As an event, it is set when the command should be stopped."""

    def __init__(self, stdin: int, cancel: Event | None) -> None:
        super().__init__()
        self.stdin = stdin
        self.output = SimpleQueue[bytes]()
        """Never blocks the back end, which must keep watching the limits."""
        self.parted = math.inf
        self._cancel = cancel or Event()

    @property
    def hung_up(self) -> bool:
        return time.monotonic() > self.parted + PARTING_SECONDS and not self._cancel.is_set()

    def is_set(self) -> bool:
        return self._cancel.is_set() or self.hung_up


@contextmanager
def talking(talk: Talk, copy: Sink, cancel: Event | None) -> Generator[Line]:
    """`copy` gets what the talk writes. What the talk raises is raised at the end."""
    # A pipe, since a command can open its input anew for writing, were it a file of the host's.
    theirs, ours = os.pipe()
    line = Line(theirs, cancel)
    errors: list[Exception] = []

    def run() -> None:
        try:
            with suppress(BrokenPipeError), io.BufferedWriter(_Input(ours, copy)) as stdin:
                talk(stdin, io.BufferedReader(_Output(line.output)))
        except Exception as error:
            errors.append(error)
        finally:
            line.parted = time.monotonic()

    thread = Thread(target=run, daemon=True)
    thread.start()
    try:
        yield line
    finally:
        os.close(theirs)
        line.output.put(b"")
        thread.join()
    if errors:
        raise errors[0]


class _Input(io.FileIO):
    def __init__(self, descriptor: int, copy: Sink) -> None:
        super().__init__(descriptor, "w")
        self._copy = copy

    def write(self, data: "ReadableBuffer", /) -> int:
        written = super().write(data)
        self._copy(bytes(memoryview(data)[:written]))
        return written


class _Output(io.RawIOBase):
    def __init__(self, chunks: SimpleQueue[bytes]) -> None:
        self._chunks = iter(chunks.get, b"")
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        room = memoryview(buffer)
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(room), len(rest))
        room[:size], self._rest = rest[:size], rest[size:]
        return size
