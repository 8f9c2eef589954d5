"""How the server is configured: Neo4j's settings, and those that users choose."""

import os
import re

from ...core.errors import EnvironmentFault
from .instance import HOST, LTS_VERSION

MEGABYTE = 2**20
IDLE_SECONDS = 3600

SETTINGS = {
    # Nothing leaves the machine, and only Bolt listens.
    "dbms.usage_report.enabled": "false",
    "server.bolt.telemetry.enabled": "false",
    "server.http.enabled": "false",
    "server.https.enabled": "false",
    "server.default_listen_address": HOST,
    "server.default_advertised_address": HOST,
    # LOAD CSV reaches no file and no address.
    "dbms.security.allow_csv_import_from_file_urls": "false",
    "internal.dbms.cypher_ip_blocklist": "0.0.0.0/0,::/0",
    # The password cannot be guessed; a lockout would only let others shut its owner out.
    "dbms.security.auth_max_failed_attempts": "0",
    # Transaction logs serve only recovery, and go at the next checkpoint.
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.size": "16m",
    "db.tx_log.rotation.retention_policy": "keep_none",
    "db.checkpoint.interval.time": "1m",
    "db.transaction.monitor.check.interval": "250ms",
    # Planning a procedure costs far more than running it. Plan it again only when the store has
    # grown twentyfold, and not for every length of a list among its parameters.
    "dbms.cypher.statistics_divergence_threshold": "0.95",
    "internal.cypher.statistics_divergence_target": "0.95",
    "internal.cypher.use_parameter_size": "false",
    "server.memory.pagecache.size": "1g",
}
# With no quiet period, a stop takes under a second instead of ten.
SETTINGS_OF_LTS = {"internal.dbms.bolt.netty_server_shutdown_quiet_period": "0"}
SETTINGS_AFTER_LTS = {
    "internal.dbms.bolt.netty_server_shutdown_quiet_period_duration": "0s",
    "dbms.fleet_manager.enabled": "false",
    "server.fleet_discovery.enabled": "false",
}


def configuration(version: str, port: int) -> str:
    settings = SETTINGS | (SETTINGS_OF_LTS if version == LTS_VERSION else SETTINGS_AFTER_LTS)
    # Neo4j's own limit is more than ParallelGC's old generation holds: it would thrash, not refuse.
    settings["dbms.memory.transaction.total.max"] = f"{heap_megabytes() // 2}m"
    for address in ("listen_address", "advertised_address"):
        settings[f"server.bolt.{address}"] = f"{HOST}:{port}"
    return "".join(f"{name}={value}\n" for name, value in settings.items())


def heap_megabytes() -> int:
    """SPOOR_DB_HEAP, or half of the machine's memory up to 8 GB. Java takes only what it needs."""
    if chosen := os.environ.get("SPOOR_DB_HEAP"):
        size = re.fullmatch(r"([1-9]\d{0,6}) ?([mg])b?", chosen.strip().lower())
        if not size:
            raise EnvironmentFault(f"SPOOR_DB_HEAP must be a size such as 4g or 800m: {chosen}")
        return int(size[1]) * (1024 if size[2] == "g" else 1)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // MEGABYTE
    return min(memory // 2, 8192)


def java_options() -> list[str]:
    return os.environ.get("SPOOR_DB_JAVA_OPTIONS", "").split()


def idle_seconds() -> int:
    """How long the server stays up with no client. 0 means for ever."""
    chosen = os.environ.get("SPOOR_DB_IDLE", "").strip() or str(IDLE_SECONDS)
    if not chosen.isdecimal():
        raise EnvironmentFault(f"SPOOR_DB_IDLE must be a whole number of seconds: {chosen}")
    return int(chosen)
