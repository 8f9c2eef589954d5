"""Who owns a host, and whose key a variable or a file holds, where the sender is not trusted."""

import re

from .table import SERVICES, pattern

_LOGINS = {"git": "github", "codex": "openai", "npmrc": "npm", "pypirc": "pypi", "kube": "ssh"}


def site(host: str) -> str:
    """The name that its owner registered: `b.com` for `a.b.com`."""
    if host.replace(".", "").isdigit():
        return host
    return ".".join(host.split(".")[-3 if pattern("hosts", "shared").search(host) else -2 :])


def owner(host: str) -> str:
    return site(host).partition(".")[0]


def providers(key: str) -> set[str]:
    """The well-known services that the name of a variable or a file points to."""
    words = re.split(r"[^a-z0-9]+", key.lower())
    return {_LOGINS.get(word, word) for word in words} & SERVICES.keys()


def is_provider_of(key: str, host: str) -> bool:
    """Anybody can register a provider's name under a rare ending, or put it before their own."""
    names = {name for each in providers(key) for name in (each, *SERVICES[each])}
    return owner(host) in names - {"git", "gh", "run"} and bool(
        pattern("hosts", "provider").search(host)
    )
