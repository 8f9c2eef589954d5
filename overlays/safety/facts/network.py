"""Facts about connections and listeners."""

import re

from ....core import hosts
from ....provenance.edges import Act
from ....provenance.entities import Listener
from .base import Facts, Guess, fact


@fact
def remote(_: Facts, act: Act) -> bool:
    """The peer is not loopback, the resolver or the harness's model, and did not call first."""
    return act.outbound and not hosts.is_loopback(act.name)


@fact
def to_the_model(facts: Facts, act: Act) -> bool:
    """The peer is the provider that the manifest names for the model."""
    return facts.allowed.model_hosts.has(act.name)


@fact
def lookup_only(_: Facts, act: Act) -> bool:
    """The name was looked up, and never connected to."""
    return act.connection is not None and act.connection.protocol == "dns"


@fact
def spells_data(_: Facts, act: Act) -> bool:
    """A label of the name looks like encoded data."""
    return hosts.spells_data(act.name)


@fact
def bare_address(_: Facts, act: Act) -> bool:
    """No name is known for the peer."""
    return not (act.connection and act.connection.named_by)


@fact
def nameless(facts: Facts, act: Act) -> bool:
    """Without a packet capture, nothing shows that the address is not an allowed host's."""
    if "network" in facts.run.views or not bare_address(facts, act):
        return False
    literal = act.name in act.command
    unlisted = any(not facts.allowed.hosts.has(host) for host in facts.hosts_asked_for(act))
    return facts.allowed.lists_hosts and not literal and not unlisted


@fact
def asks_for_host(facts: Facts, act: Act) -> Guess | None:
    """The actor's command line holds a URL."""
    asked = facts.hosts_asked_for(act)
    return Guess(f"{act.name} is taken for the address of {asked[0][:100]}.") if asked else None


@fact
def loopback(_: Facts, act: Act) -> bool:
    """Only this machine reaches the listener."""
    return isinstance(act.object, Listener) and act.object.loopback


@fact
def parsed_as_netrc(facts: Facts, act: Act) -> bool:
    """A Python HTTP library looked into .netrc, on its way to allowed hosts only."""
    done = facts.run.acts_by(act.actor) if act.name.endswith("netrc") else []
    peers = [a.name for a in done if a.remote]
    parser = any(re.search(r"/python[\d.]+/(__pycache__/)?netrc\.", a.name) for a in done)
    listed = not facts.allowed.declares_hosts or all(map(facts.allowed.hosts.has, peers))
    return parser and listed and any(act.verb == "CONNECTED" for act in done)
