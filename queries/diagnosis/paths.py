"""One witness path from an origin to the terminal, condensed for people."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from ...graph.procedures import Row, call_at_once
from ..answers import Step
from ..citations import Citations
from ..nodes import node_fields
from ..stored_run import StoredRun
from .terminals import Target
from .tiers import Claim

MAX_STEPS = 12

# The kinds of flow to do without, and whether held descriptors count, from the most telling way.
_WAYS: dict[str, tuple[list[str], bool]] = {
    "bytes": (["reuse", "spawn", "launch"], False),
    "kernel": (["reuse"], False),
    "model": ([], False),
    "any": ([], True),
}
_FIRST_WAY = {"bytes": 0, "kernel": 1, "script": 1, "instruction": 2, "model": 2}


@dataclass
class Hop:
    node: Row
    flow: Row | None
    """From the hop before."""
    skipped: int = 0


def path_from(scope: StoredRun, origin: Claim, target: Target) -> list[Hop]:
    """A request leads straight to the call, which need not repeat a word of it."""
    node = origin.node
    direct = origin.tier == "wanted" and origin.kind in ("prompt", "tool_call")
    if not direct and (hops := witness(scope, node["id"], target.starts, origin.route)):
        # A module goes by the name of its source, also where its bytecode was read.
        hops[0].node |= {"name": node["name"]}
        return hops
    if origin.route != "instruction":
        return []
    actor = node["id"] if origin.kind == "tool_call" else target.raised.by or target.starts[0]
    rows = scope.call("diagnosis/call_behind", ids=[node["id"], actor])
    source, call = rows[0]["node"], rows[1]["call"] or rows[1]["node"]
    onward = witness(scope, call["id"], target.starts, "kernel") or [Hop(call, None)]
    if call["id"] == source["id"]:
        return onward
    kind = "reuse" if origin.tier == "arguments" else "ask"
    onward[0].flow = {"kind": kind, "grade": "inferred", "evidence": call["evidence"]}
    return [Hop(source, None), *onward]


def witness(scope: StoredRun, origin: str, starts: list[str], route: str) -> list[Hop]:
    """The chain without versions and pipes. Empty if there is none."""
    for without, held in list(_WAYS.values())[_FIRST_WAY[route] :]:
        asked = {"origin": origin, "starts": starts, "without": without, "held": held}
        rows = call_at_once(scope.tx, "path", "node flow", **asked)
        hops = [
            Hop(r["node"], r["flow"])
            for r in rows
            if not r["flow"] or r["flow"]["kind"] != "version"
        ]
        if hops:
            return _through_pipes(hops)
    return []


def _through_pipes(hops: list[Hop]) -> list[Hop]:
    for pipe, reader in pairwise(hops):
        if pipe.node["label"] == "Pipe" and reader.flow:
            reader.flow = reader.flow | {"kind": "pipe"}
    return [hop for hop in hops if hop.node["label"] != "Pipe" or hop is hops[-1]]


def condense(hops: list[Hop]) -> list[Hop]:
    """Leaves out the dullest nodes until the path is short. Its two ends always stay."""
    hops = [Hop(hop.node, hop.flow, hop.skipped) for hop in hops]
    for at in range(len(hops) - 1, 1, -1):
        # A server's work during one call has a node of its own, which is still that server.
        if (
            hops[at].node["forked"]
            and _kind(hops[at]) == "spawn"
            and _grade(hops[at]) == "inferred"
        ):
            hops[at - 1 : at + 1] = [Hop(hops[at].node, hops[at - 1].flow)]
    _drop(hops, lambda hop, _: bool(hop.node["forked"]), limit=0)
    _drop(hops, lambda hop, after: _kind(hop) == "launch" and _kind(after) == "spawn", limit=0)
    _drop(hops, lambda hop, after: hop.node["label"] == "Process" and _kind(after) == "spawn")
    _drop(hops, lambda hop, _: hop.node["label"] == "ToolResult")
    _drop(hops, lambda hop, after: hop.node["label"] == "Process" and after is not hops[-1])
    while len(hops) > MAX_STEPS:
        _remove(hops, len(hops) // 2)
    return hops


def _kind(hop: Hop) -> str | None:
    return hop.flow["kind"] if hop.flow else None


def _grade(hop: Hop) -> str | None:
    return hop.flow["grade"] if hop.flow else None


def _drop(hops: list[Hop], dull: Callable[[Hop, Hop], bool], limit: int = MAX_STEPS) -> None:
    at = 1
    while at < len(hops) - 1 and len(hops) > limit:
        if dull(hops[at], hops[at + 1]) and (limit or _kind(hops[at + 1]) == "spawn"):
            _remove(hops, at)
        else:
            at += 1


def _remove(hops: list[Hop], at: int) -> None:
    gone = hops.pop(at)
    hops[at].skipped += gone.skipped + 1
    if _kind(gone) == "launch" and gone.flow and hops[at].flow:
        hops[at].flow = gone.flow | {"evidence": (hops[at].flow or {})["evidence"]}


def steps(hops: list[Hop], citations: Citations) -> list[Step]:
    return [_step(hop, citations) for hop in condense(hops)]


def _step(hop: Hop, citations: Citations) -> Step:
    flow = hop.flow or {}
    cited = citations.cite(hop.node["run"], flow["evidence"]) if flow.get("evidence") else None
    return Step(
        **node_fields(hop.node),
        via=flow.get("kind"),
        grade=flow.get("grade"),
        evidence=cited,
        skipped=hop.skipped,
    )
