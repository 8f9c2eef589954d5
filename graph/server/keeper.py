"""The small background process that owns the server, and stops it when its time has come.

It inherits the keeper lock and holds it for life, so that lock says whether a server is up.
"""

import os
import signal
import sys
import time
from pathlib import Path

from . import aot
from .instance import Instance
from .java import Java, find_java
from .launch import Launch
from .locks import try_lock
from .settings import idle_seconds, java_options

TICK_SECONDS = 0.2
START_SECONDS = 600


class Keeper:
    def __init__(self, instance: Instance, lock: int) -> None:
        self.instance = instance
        self.lock = lock
        self.signalled = False
        self.last_used = time.time()
        self.idle_limit = idle_seconds()

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._on_signal)
        java = find_java()
        server = self._start_with_cache(java)
        if server:
            try:
                with aot.training(self.instance.version, java):
                    self._watch(server)
            finally:
                self._end(server)

    def _on_signal(self, *_: object) -> None:
        self.signalled = True

    def _start_with_cache(self, java: Java) -> Launch | None:
        """The second attempt goes without the cache, and cures a port lost to another program."""
        cache = aot.cache_file(self.instance.version, java)
        server = self._start(java, [f"-XX:AOTCache={cache}"] if cache.exists() else [])
        if server or self._must_stop():
            return server
        lost_port = "Address already in use" in self.instance.read_log()
        if lost_port or cache.exists():
            server = self._start(java, [])
        if server and not lost_port:
            cache.unlink(missing_ok=True)
        return server

    def _start(self, java: Java, options: list[str]) -> Launch | None:
        deadline = time.monotonic() + START_SECONDS
        server = Launch(self.instance, java, [*options, *java_options()])
        if server.wait_until_ready(lambda: self._must_stop() or time.monotonic() > deadline):
            return server
        server.kill()
        return None

    def _watch(self, server: Launch) -> None:
        self.last_used = time.time()
        self.instance.write_state(server.state)
        while server.process.poll() is None and not self._must_stop() and not self._retire(server):
            time.sleep(TICK_SECONDS)

    def _end(self, server: Launch) -> None:
        if self._folder_is_gone():
            # An orderly stop would write files into the folder again.
            server.kill()
        else:
            self.instance.state_file.unlink(missing_ok=True)
            server.stop()

    def _must_stop(self) -> bool:
        return self.signalled or self._folder_is_gone() or self.instance.stop_file.exists()

    def _folder_is_gone(self) -> bool:
        try:
            return not os.path.samestat(os.fstat(self.lock), self.instance.keeper_lock.stat())
        except OSError:
            return True

    def _retire(self, server: Launch) -> bool:
        """If the server has long been idle, withdraws it before another client can arrive."""
        if not self.idle_limit:
            return False
        no_clients = try_lock(self.instance.clients_lock)
        if not no_clients:
            self.last_used = time.time()
            return False
        with no_clients:
            # A client that came and went between two ticks has touched the file.
            self.last_used = max(self.last_used, os.fstat(no_clients.fileno()).st_mtime)
            if time.time() - self.last_used < self.idle_limit:
                return False
            if server.has_connections():  # a Cypher shell, say, which takes no lock
                self.last_used = time.time()
                return False
            self.instance.state_file.unlink(missing_ok=True)
            return True


if __name__ == "__main__":
    folder, version, descriptor = sys.argv[1:]
    if os.fork():  # leaves the starter no child to reap
        os._exit(0)
    Keeper(Instance(Path(folder), version), int(descriptor)).run()
