"""Starts, finds and stops the managed server, for any number of commands at once."""

import math
import subprocess
import sys
import time

from ...core.errors import EnvironmentFault
from ...core.home import home
from .instance import Instance, State
from .locks import is_locked, lock

POLL_SECONDS = 0.05
STOP_SECONDS = 90
LOG_LINES = 8


class ManagedServer:
    def __init__(self, instance: Instance | None = None) -> None:
        self.instance = instance or Instance(home() / "neo4j")

    def state(self) -> State | None:
        """Where the server answers, or None if it is not up."""
        return self.instance.read_state() if is_locked(self.instance.keeper_lock) else None

    def start(self) -> State:
        """The running server, started first if need be."""
        if state := self._usable():
            return state
        self.instance.create()
        with lock(self.instance.start_lock):
            # A keeper whose starter was interrupted may still be on its way up, or down.
            self._settle()
            return self._usable() or self._start_anew()

    def stop(self, *, started_before: float = math.inf) -> bool:
        """Stops the server and waits for its end. Returns whether there was one to stop."""
        from .launch import end_strays

        if not self.instance.folder.exists():
            return False
        with lock(self.instance.start_lock):
            if (state := self.state()) and state.started >= started_before:
                return False
            was_up = self._dismiss_keeper()
            end_strays(self.instance)
        return was_up

    def _usable(self) -> State | None:
        return self.state() if self.instance.password() else None

    def _settle(self) -> State | None:
        while is_locked(self.instance.keeper_lock):
            if state := self.instance.read_state():
                return state
            time.sleep(POLL_SECONDS)
        return None

    def _dismiss_keeper(self) -> bool:
        if not is_locked(self.instance.keeper_lock):
            return False
        self.instance.stop_file.touch()
        deadline = time.monotonic() + STOP_SECONDS
        while is_locked(self.instance.keeper_lock):
            if time.monotonic() > deadline:
                raise EnvironmentFault("the database does not stop. See `spoor db logs`.")
            time.sleep(POLL_SECONDS)
        return True

    def _start_anew(self) -> State:
        self._prepare()
        if sys.stderr.isatty():
            print("Starting the database. It stays up for later commands.", file=sys.stderr)
        self._spawn_keeper()
        if state := self._settle():
            return state
        if self.instance.disk_is_full():
            raise EnvironmentFault(
                f"the database did not start: the disk of {self.instance.folder} is full"
            )
        raise EnvironmentFault(
            f"the database did not start:\n{_causes(self.instance.read_log())}\n"
            "`spoor db logs` shows more."
        )

    def _prepare(self) -> None:
        from . import jars, settings
        from .java import find_java
        from .launch import end_strays

        # Faults in the user's choices are raised here, where the user sees them.
        settings.heap_megabytes()
        settings.idle_seconds()
        find_java()
        jars.fetch(self.instance.version)
        self._dismiss_keeper()
        end_strays(self.instance)
        self.instance.state_file.unlink(missing_ok=True)
        self.instance.stop_file.unlink(missing_ok=True)
        self.instance.ensure_password()
        if self.instance.log.exists():
            self.instance.log.replace(self.instance.previous_log)

    def _spawn_keeper(self) -> None:
        instance = self.instance
        with lock(instance.keeper_lock) as held, instance.log.open("ab") as log:
            arguments = [instance.folder, instance.version, str(held.fileno())]
            subprocess.run(
                [sys.executable, "-P", "-m", f"{__package__}.keeper", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[held.fileno()],
                start_new_session=True,
            )


def _causes(log: str) -> str:
    """The end of a log without its stack frames."""
    lines = [line for line in log.splitlines() if line.strip() and not line[0].isspace()]
    return "\n".join(f"  {line[:300]}" for line in lines[-LOG_LINES:])
