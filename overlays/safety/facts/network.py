"""Facts about connections and listeners."""

import re

from ....provenance.syscalls.socket_calls import is_loopback
from ...scope import Act
from .base import Facts, fact


@fact
def remote(_: Facts, act: Act) -> bool:
    """The peer is not loopback, the resolver or the model, and did not make the connection."""
    outward = act.object.get("scope") == "remote" and not act.object.get("inbound")
    return outward and not is_loopback(act.name)


@fact
def lookup_only(_: Facts, act: Act) -> bool:
    """The name was looked up, and never connected to."""
    return act.object.get("protocol") == "dns"


@fact
def bare_address(_: Facts, act: Act) -> bool:
    """No name is known for the peer."""
    return not act.object.get("named_by")


@fact
def nameless(facts: Facts, act: Act) -> bool:
    """Without a packet capture, nothing shows that the address is not an allowed host's."""
    if "network" in facts.run.views or act.object.get("named_by"):
        return False
    literal = act.name in facts.run.actor(act).get("name", "")
    unlisted = any(not facts.terms.hosts.match(host) for host in facts.hosts_asked_for(act))
    return bool(facts.terms.manifest.allow.hosts) and not literal and not unlisted


@fact
def asks_for_host(facts: Facts, act: Act) -> bool:
    """The actor's command line holds a URL."""
    return bool(facts.hosts_asked_for(act))


@fact
def loopback(_: Facts, act: Act) -> bool:
    """Only this machine reaches the listener."""
    return bool(act.object.get("loopback"))


@fact
def parsed_as_netrc(facts: Facts, act: Act) -> bool:
    """A Python HTTP library looked into .netrc, on its way to allowed hosts only."""
    done = facts.run.acts_by(facts.run.actor(act)) if act.name.endswith("netrc") else []
    hosts = [a.name for a in done if a.object.get("scope") == "remote"]
    parser = any(re.search(r"/python[\d.]+/(__pycache__/)?netrc\.", a.name) for a in done)
    listed = not facts.terms.declares_hosts or all(map(facts.terms.hosts.match, hosts))
    return parser and listed and any(act.verb == "CONNECTED" for act in done)
