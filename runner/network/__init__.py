"""The private network in which every run takes place."""

from ...core.hosts import SERVICE_HOST
from .decoys import Decoy, decoy_variables, make_decoy, make_decoys
from .namespaces import probe
from .network import Network, open_network
from .settings import ModelAccess, NetworkSettings, Reply

__all__ = [
    "SERVICE_HOST",
    "Decoy",
    "ModelAccess",
    "Network",
    "NetworkSettings",
    "Reply",
    "decoy_variables",
    "make_decoy",
    "make_decoys",
    "open_network",
    "probe",
]
