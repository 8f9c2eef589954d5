"""Tells the failures of a server or its machine from those of a query, and words them."""

import re
from typing import cast

from neo4j.exceptions import (
    AuthError,
    ConfigurationError,
    ConnectionAcquisitionTimeoutError,
    DatabaseError,
    IncompleteCommit,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
)

from ...core.errors import EnvironmentFault
from .endpoint import Endpoint

OLDEST = (5, 26)
NEEDS_NEWER = f"spoor needs Neo4j {OLDEST[0]}.{OLDEST[1]} or later"
DISCONNECTED = (ServiceUnavailable, SessionExpired, ConnectionAcquisitionTimeoutError)
FULL_DISK = re.compile("No space left on device|Disk quota exceeded")


def check_version(agent: str, endpoint: Endpoint) -> None:
    version = re.match(r"Neo4j/(\d+)\.(\d+)", agent)
    if not version or (int(version[1]), int(version[2])) < OLDEST:
        raise EnvironmentFault(f"the server at {endpoint.uri} is {agent}; {NEEDS_NEWER}")


def out_of_memory(endpoint: Endpoint) -> EnvironmentFault:
    advice = (
        "For a larger heap, run `spoor db stop` and set SPOOR_DB_HEAP, such as 12g."
        if endpoint.managed
        else "Raise the server's heap and its transaction memory limits."
    )
    return EnvironmentFault(f"the database ran out of memory. {advice}")


def full_disk() -> EnvironmentFault:
    return EnvironmentFault("the database's disk is full. Free some space and try again.")


def timed_out(error: BaseException) -> bool:
    """Whether the address has kept us waiting once already."""
    return (
        isinstance(error, ConnectionAcquisitionTimeoutError) or "timed out" in _root(error).lower()
    )


def lasting_fault(error: Exception, endpoint: Endpoint, *, lost: bool) -> EnvironmentFault | None:
    """The fault behind an error that no retry would cure, if it is one."""
    server = f"the database at {endpoint.uri}"
    if isinstance(error, IncompleteCommit):
        return EnvironmentFault(f"lost {server} during a commit, which may or may not have held")
    if isinstance(error, ConfigurationError):
        return EnvironmentFault(f"cannot use {server} ({NEEDS_NEWER}): {error}")
    if lost or not isinstance(error, Neo4jError):
        return None
    if isinstance(error, AuthError) or error.title == "AuthenticationRateLimit":
        return EnvironmentFault(f"{server} refused the login. {_login_advice(endpoint)}")
    if error.title == "CredentialsExpired":
        return EnvironmentFault(f"{server} wants the password of {endpoint.username} changed first")
    if error.title == "DatabaseNotFound" and not endpoint.managed:
        return EnvironmentFault(f"{server} has no such database. Check NEO4J_DATABASE.")
    if "OutOfMemory" in error.title or error.title == "TransactionMemoryLimit":
        return out_of_memory(endpoint)
    if error.classification != "ClientError" and FULL_DISK.search(error.message):
        return full_disk()
    return unavailable(error, endpoint) if isinstance(error, DatabaseError) else None


def unavailable(error: Exception, endpoint: Endpoint) -> EnvironmentFault:
    advice = "See `spoor db logs`." if endpoint.managed else "Check NEO4J_URI and the server."
    if isinstance(error, Neo4jError):
        return EnvironmentFault(f"the database at {endpoint.uri} failed: {error.message}\n{advice}")
    return EnvironmentFault(
        f"cannot reach the database at {endpoint.uri}: {_root(error)}\n{advice}"
    )


def _root(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
        if isinstance(error, ExceptionGroup):  # routing gathers a failure for each address
            error = cast("ExceptionGroup[Exception]", error).exceptions[-1]
    return getattr(error, "strerror", None) or str(error).partition("\n")[0]


def _login_advice(endpoint: Endpoint) -> str:
    if endpoint.managed:
        return "Delete neo4j/password in spoor's home folder to have a new password made."
    return "Check NEO4J_USERNAME and NEO4J_PASSWORD."
