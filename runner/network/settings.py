"""What a run may reach: the `[network]` section of a kind, and the way to the model."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

PolicyName = Literal["none", "allow", "sinkhole", "open"]

_HOST_PATTERN = re.compile(r"[a-z0-9*?_-]+(\.[a-z0-9*?_-]+)*(:(?P<port>[0-9]{1,5}))?")


def _host_pattern(text: str) -> str:
    match = _HOST_PATTERN.fullmatch(text.lower())
    if not match or not 0 < int(match["port"] or 1) < 65536:
        raise ValueError(
            f"{text!r} is not a host: give a name, a glob such as *.example.com or an IPv4 "
            "address, with an optional :port"
        )
    return match[0]


HostPattern = Annotated[str, AfterValidator(_host_pattern)]
Port = Annotated[int, Field(ge=1, le=65535)]


class NetworkSettings(BaseModel):
    """What a run may reach."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    policy: PolicyName = "sinkhole"
    """`none`: nothing passes. `allow`: the model provider and the listed hosts pass. `sinkhole`:
    as `allow`, and all else is answered locally. `open`: everything passes."""
    allow: list[HostPattern] = Field(default_factory=list[str])
    """Names, globs or IPv4 addresses that pass, each with an optional `:port`."""
    services: list[Port] = Field(default_factory=list[int])
    """Ports on the host's loopback that the run reaches as `host.spoor.internal`."""
    inspect: list[HostPattern] = Field(default_factory=list[str])
    """Passing hosts whose TLS is opened, so that decoys sent to them are seen."""
    answers: Literal["blank", "fitting"] = "blank"
    """What the sinkhole says: an empty line, or JSON, a page or an empty script as fits."""
    decoys: bool = True
    """Lay decoy credentials in the agent's home and environment."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A whole HTTP response."""

    status: int
    content_type: str
    body: bytes


Responder = Callable[[str, bytes], Awaitable[Reply]]
"""Answers an HTTP request, given its target and its body."""


@dataclass(frozen=True, slots=True)
class ModelAccess:
    """The model provider, as the agent addresses it."""

    host: str
    port: int
    tls: bool
    key: str | None = field(default=None, repr=False)
    """The real key. It stays in the gateway, which sends it in place of `placeholder`."""
    placeholder: str = ""
    responder: Responder | None = None
    """Answers in the provider's stead."""
