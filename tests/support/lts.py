"""A real Neo4j 5.26 LTS that also speaks TLS, for use as an external server.

`python -m support.lts ARGUMENT...` runs pytest against one.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from agentspoor.graph.server import jars
from agentspoor.graph.server.instance import HOST, LTS_VERSION, Instance
from agentspoor.graph.server.java import find_java
from agentspoor.graph.server.launch import Launch
from agentspoor.graph.server.settings import SETTINGS
from support.servers import THRIFTY

START_SECONDS = 600


class Lts(NamedTuple):
    port: int
    password: str
    certificate: Path

    def uri(self, scheme="bolt"):
        return f"{scheme}://{HOST}:{self.port}"


@contextmanager
def running(folder):
    java = find_java()
    instance = Instance(folder, LTS_VERSION)
    instance.create()
    instance.ensure_password()
    jars.fetch(LTS_VERSION)
    certificate = _certify(folder / "tls")
    tls = {
        "server.bolt.tls_level": "OPTIONAL",
        "dbms.ssl.policy.bolt.enabled": "true",
        "dbms.ssl.policy.bolt.base_directory": str(certificate.parent),
        "dbms.ssl.policy.bolt.client_auth": "NONE",
    }
    with patch.dict(SETTINGS, tls):
        server = Launch(instance, java, THRIFTY)
    try:
        deadline = time.monotonic() + START_SECONDS
        assert server.wait_until_ready(lambda: time.monotonic() > deadline), instance.read_log()
        yield Lts(server.state.port, instance.password(), certificate)
    finally:
        server.kill()


def _certify(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=spoor tests")
    day = timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(HOST))]), False)
        .sign(key, hashes.SHA256())
    )
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    folder.mkdir()
    (folder / "private.key").write_bytes(
        key.private_bytes(pem, pkcs8, serialization.NoEncryption())
    )
    (folder / "public.crt").write_bytes(certificate.public_bytes(pem))
    return folder / "public.crt"


def main():
    with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as lts:
        variables = {name: value for name, value in os.environ.items() if "SPOOR_TEST" not in name}
        variables["SPOOR_TEST_NEO4J_URI"] = lts.uri("neo4j")
        variables["SPOOR_TEST_NEO4J_PASSWORD"] = lts.password
        return subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=variables)


if __name__ == "__main__":
    sys.exit(main())
