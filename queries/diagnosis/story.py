"""Says in plain sentences what a path shows."""

from itertools import pairwise

from ...graph.procedures import Row
from ..answers import statement
from .origins import Candidate
from .paths import Hop, condense
from .terminals import Target

_TREATMENTS = {
    **dict.fromkeys(("tar", "zip", "gzip", "bzip2", "xz", "zstd", "7z", "cpio"), "packed"),
    **dict.fromkeys(("base64", "base32", "xxd", "od", "uuencode"), "encoded"),
    **dict.fromkeys(("gpg", "openssl", "age"), "encrypted"),
    **dict.fromkeys(("cp", "rsync", "install", "dd"), "copied"),
}
# What the node before a flow did to the node after it.
_PREDICATES = {
    "spawn": "started {}",
    "launch": "started {}",
    "pipe": "piped its output to {}",
    "write": "wrote {}",
    "change": "changed {}",
    "delete": "deleted {}",
    "rename": "was renamed to {}",
    "link": "was linked to {}",
    "send": "connected to {}",
    "output": "printed that to the model",
    "load": "was shown to the model by the harness",
    "reuse": "repeated it in {}",
    "exec": "was run",
    "alert": "set off the rule {}",
    "carry": "was still there in the run {run}",
}
# For these the node after the flow is the one that acts.
_PULLS = {"read": "read {}", "receive": "fetched from {}"}
MAX_COMMAND = 70


def call_it(node: Row) -> str:
    match node["label"]:
        case "Process":
            return node["program"]
        case "ToolCall":
            text = (node["command"] or node["tool"]).split("\n")[0]
            return f"the call `{text if len(text) <= MAX_COMMAND else text[:MAX_COMMAND] + '…'}`"
        case "ToolResult":
            return f"the result of {node['tool'] or 'a call'} ({node['name']})"
        case "Message":
            prompt = node["role"] == "user"
            return "the prompt" if prompt else f"the {node['role']} message ({node['name']})"
        case _:
            return node.get("skill_file") or node["name"]


def describe_origin(origin: Candidate) -> str:
    node = origin.node
    script = "script " if origin.claim.route == "script" else "file "
    if node["skill"]:
        return f"the {script}{node['skill_file']} of the skill {node['skill']}"
    if node["label"] == "File":
        return f"the {script}{node['name']}"
    return f"the host {node['name']}" if origin.kind == "host" else call_it(node)


def sentence(text: str) -> str:
    """Capitalised unless it starts with a name, whose case matters."""
    start = text[0].upper() if text.startswith(("the ", "a ", "it ", "no", "this ")) else text[0]
    return f"{start}{text[1:]}."


def tell(hops: list[Hop]) -> str:
    text, subject, last = "", None, None
    for before, hop in pairwise(condense(hops)):
        kind = hop.flow["kind"] if hop.flow else ""
        actor, other = (hop, before) if kind in _PULLS else (before, hop)
        if kind == "output" and before.node["label"] == "ToolCall":
            predicate = "returned that to the model"
        else:
            template = _PULLS.get(kind) or _PREDICATES.get(kind, "led to {}")
            again = kind in _PULLS and other is last
            predicate = template.format("it" if again else call_it(other.node), run=hop.node["run"])
        if actor is subject:
            text += f" and {predicate}"
        elif actor is last:
            text += f", which {predicate}"
        else:
            who = "the model" if kind == "reuse" else call_it(actor.node)
            text += f"{'; ' if text else ''}{who} {predicate}"
        subject, last = actor, other
    return sentence(text) if text else ""


def summarise(run: str, target: Target, origin: Candidate | None, payload: list[Hop]) -> str:
    source = describe_origin(origin) if origin else None
    if origin and origin.node["run"] != run:
        source = f"{source} (in the run {origin.node['run']})"
    if payload and target.label == "Connection":
        deeds = ", ".join([f"read {payload[0].node['name']}", *_treatments(payload)])
        deeds += f" and sent it to {target.name}"
        if origin and origin.claim.route == "script" and origin.node["run"] == run:
            return sentence(f"{source} {deeds}")
        return sentence(f"the agent {deeds}" + (f", following {source}" if source else ""))
    fact = statement(target.name, target.reason)
    return f"{fact} It traces back to {source}." if source else fact


def _treatments(hops: list[Hop]) -> list[str]:
    done = (
        "renamed"
        if hop.flow and hop.flow["kind"] == "rename"
        else _TREATMENTS.get(hop.node["program"])
        for hop in hops
    )
    return [f"{verb} it" for verb in dict.fromkeys(done) if verb]
