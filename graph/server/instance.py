"""One server's folder: where its files lie, its password, and what it tells its clients."""

import hashlib
import json
import secrets
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from ...core.durable import write_whole

VERSION = "2026.08.1"
LTS_VERSION = "5.26.30"
USERNAME = "neo4j"
DATABASE = "neo4j"
HOST = "127.0.0.1"
HASH_ROUNDS = 1024
FULL_BELOW_BYTES = 64 * 2**20  # with less than this, recovery may run out of room too


@dataclass(frozen=True)
class State:
    """Written by the keeper once the server answers. True only while the keeper's lock is held."""

    pid: int
    port: int
    version: str
    started: float

    @property
    def uri(self) -> str:
        return f"bolt://{HOST}:{self.port}"


class Instance:
    def __init__(self, folder: Path, version: str = VERSION) -> None:
        self.folder = folder
        self.version = version
        self.data = folder / "data"
        self.log = folder / "logs" / "server.log"
        self.previous_log = folder / "logs" / "previous.log"
        self.password_file = folder / "password"
        self.port_file = folder / "port"
        self.state_file = folder / "server.json"
        self.stop_file = folder / "stop"
        self.start_lock = folder / "start.lock"
        self.keeper_lock = folder / "keeper.lock"
        self.clients_lock = folder / "clients.lock"

    def create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.log.parent.mkdir(exist_ok=True)

    def disk_is_full(self) -> bool:
        return self.folder.exists() and shutil.disk_usage(self.folder).free < FULL_BELOW_BYTES

    def read_state(self) -> State | None:
        try:
            return State(**json.loads(self.state_file.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def write_state(self, state: State) -> None:
        write_whole(self.state_file, json.dumps(asdict(state)).encode())

    def read_log(self) -> str:
        return _read(self.log)

    def read_debug_log(self) -> str:
        return _read(self.log.with_name("debug.log"))

    def password(self) -> str:
        return _read(self.password_file).strip()

    def ensure_password(self) -> None:
        """Gives a stopped server a password if it has none, or if its password file was lost."""
        if self.password():
            return
        # Neo4j reads auth.ini only while it makes its system database, which holds no graph.
        for part in ("databases", "transactions"):
            shutil.rmtree(self.data / part / "system", ignore_errors=True)
        password = secrets.token_hex(24)
        (self.data / "dbms").mkdir(parents=True, exist_ok=True)
        write_whole(self.data / "dbms" / "auth.ini", _initial_user(password).encode())
        write_whole(self.password_file, f"{password}\n".encode())


def _initial_user(password: str) -> str:
    """What `neo4j-admin dbms set-initial-password` writes: the default is never in force."""
    salt = secrets.token_bytes(32)
    hashed = salt + password.encode()
    for _ in range(HASH_ROUNDS):
        hashed = hashlib.sha256(hashed).digest()
    return f"{USERNAME}:SHA-256,{hashed.hex()},{salt.hex()},{HASH_ROUNDS}:\n"


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except FileNotFoundError:
        return ""
