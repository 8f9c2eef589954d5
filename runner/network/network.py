"""A run's private network, as the back ends see it."""

import socket
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...core.manifest import Leak, Upload
from ...sensors.packets import capture
from .authority import BUNDLE_PATH, Authority
from .decoys import Decoy
from .gateway import Gateway
from .journal import JOURNAL_NAME, Journal
from .namespaces import GATEWAY_ADDRESS, GATEWAY_LINK, Namespaces, open_namespaces
from .policy import Policy
from .settings import ModelAccess, NetworkSettings

PCAP_NAME = "net.pcap"

# Clients that bring their own list of authorities, and ignore the system's.
TRUST_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")


class Network:
    def __init__(
        self,
        namespaces: Namespaces,
        authority: Authority,
        journal: Journal,
        folder: Path,
        model: ModelAccess | None,
    ) -> None:
        self._namespaces = namespaces
        self._journal = journal
        self._folder = folder
        self.prefix = namespaces.prefix
        """Put before a command, runs it in this network as root of a private user namespace."""
        self.files = {
            "/etc/resolv.conf": f"nameserver {GATEWAY_ADDRESS}\n".encode(),
            "/etc/hosts": b"127.0.0.1 localhost\n::1 localhost\n",
            BUNDLE_PATH: authority.bundle(),
        }
        """What a guest must hold, by path."""
        self.environment = dict.fromkeys(TRUST_VARIABLES, BUNDLE_PATH)
        self.model_hosts = [model.host] if model else []
        self.attachments = [JOURNAL_NAME]
        self.decoys = journal.decoys

    @property
    def leaks(self) -> list[Leak]:
        """Whole once the network is closed, as are `gaps`."""
        return self._journal.leaks

    @property
    def uploads(self) -> list[Upload]:
        return self._journal.uploads

    @property
    def gaps(self) -> list[str]:
        return self._journal.gaps

    @contextmanager
    def recording(self) -> Generator[None]:
        """Captures the agent's traffic into the run's folder, from the far end of its link."""
        with (
            self._namespaces.gateway_socket(socket.AF_PACKET, socket.SOCK_RAW) as tap,
            capture(tap, GATEWAY_LINK, self._folder / PCAP_NAME, self._journal.gap),
        ):
            yield


@contextmanager
def open_network(
    settings: NetworkSettings,
    folder: Path,
    *,
    model: ModelAccess | None = None,
    decoys: Sequence[Decoy] = (),
) -> Generator[Network]:
    """Makes the network, without root, and leaves nothing of it but its records in `folder`."""
    authority = Authority()
    with open_namespaces() as namespaces, (folder / JOURNAL_NAME).open("w") as file:
        journal = Journal(file, decoys)
        with Gateway(Policy(settings, model), authority, journal).serving(namespaces):
            yield Network(namespaces, authority, journal, folder, model)
