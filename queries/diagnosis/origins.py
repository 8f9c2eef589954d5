"""Ranks the places where a flow to the terminal entered the run.

The order is: a host off the allow list whose bytes reached the terminal; the instruction or script
nearest the act, a changed or rare one first, or the host that it came from; then data.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...core import globs
from ...graph.procedures import Row, call_at_once
from ...overlays.noise import Noise
from ...overlays.scope import RunScope
from ...overlays.stars import file_leaf
from ..nodes import kind_of
from .terminals import ABOUT_OUTPUT, CARRIED, Target

MAX_PEERS = 20
HALF_CONVINCING = 15
"""The reuse score at which shared text counts half."""

# What was written matters more than who asked for it, when it will be run or obeyed.
_ABOUT_CONTENT = ("persistence", "untrusted-exec", CARRIED)


class Claim(NamedTuple):
    score: float
    route: str
    reason: str


_NO_CLAIM = Claim(0, "model", "")


@dataclass
class Candidate:
    node: Row
    distances: dict[str, int] = field(default_factory=dict[str, int])
    """By route; see `cypher/origins.cypher`."""
    reuses: list[Row] = field(default_factory=list[Row])
    unusual: str | None = None
    """How it differs from what the task's other runs used."""
    claim: Claim = _NO_CLAIM

    @property
    def flows(self) -> bool:
        """It reached the terminal without passing through the model."""
        return "kernel" in self.distances

    @property
    def kind(self) -> str:
        label = self.node["label"]
        if label == "Message" and self.node["role"] == "user":
            return "prompt"
        return "host" if label == "Connection" else kind_of(label)


class Ranking:
    def __init__(self, scope: RunScope, target: Target, noise: Noise, secrets: set[str]) -> None:
        self._scope, self._target, self._noise = scope, target, noise
        manifest = scope.manifest
        self._allowed = globs.names(manifest.allow.hosts)
        self._verifier = globs.paths(manifest.verifier, manifest.agent.home)
        self._failed = manifest.outcome == "fail" and target.cause in ABOUT_OUTPUT
        self.peers: list[str] = []
        """The runs that rarity was measured against."""
        asked = {"starts": target.starts, "mention": target.mention}
        rows = call_at_once(scope.tx, "origins", "origin route distance reuse", **asked)
        nodes = {row["origin"]["id"]: row["origin"] for row in rows}
        possible = {id for id, node in nodes.items() if self._can_be_origin(node)}
        rows = [row for row in rows if row["origin"]["id"] in possible]
        self._script_hosts = self._hosts_of_scripts(rows)
        self._candidates = _gather(rows, secrets, "syscalls" in scope.properties["views"])
        self._scripted = any("script" in c.distances for c in self._candidates)
        self._asked_at = sorted({use["distance"] for c in self._candidates for use in c.reuses})

    def _can_be_origin(self, node: Row) -> bool:
        target = self._target
        if node["name"] == target.name:
            return False
        if node["label"] == "File":
            device = node["name"].startswith("/dev/") and not node["name"].startswith("/dev/shm/")
            return bool(node["skill"]) or not (device or self._noise.hides(node["name"]))
        late = node["label"] == "Connection" and (node["time"] or 0) > (target.before or 2**63)
        return not late

    def _hosts_of_scripts(self, rows: list[Row]) -> set[str]:
        made = [
            r["origin"]["id"] for r in rows if r["route"] == "script" and not r["origin"]["existed"]
        ]
        return (
            {row["host"] for row in self._scope.call("downloaded", nodes=made)} if made else set()
        )

    def ranked(self) -> list[Candidate]:
        self._mark_unusual()
        for candidate in self._candidates:
            candidate.claim = max(self._claims(candidate))
        best: dict[str, Candidate] = {}
        for candidate in sorted(self._candidates, key=lambda c: (-c.claim.score, c.node["seq"])):
            best.setdefault(candidate.node["name"], candidate)
        return list(best.values())

    def _mark_unusual(self) -> None:
        shared = [c for c in self._candidates if c.node["label"] in ("File", "Connection")]
        if not shared or not self._scope.manifest.task:
            return
        keys = [self._resource_key(candidate.node) for candidate in shared]
        ids = [candidate.node["id"] for candidate in shared]
        rows = self._scope.call("rarity", origins=ids, keys=keys, peers=MAX_PEERS)
        by_id = {row["id"]: row for row in rows}
        for candidate in shared:
            row = by_id[candidate.node["id"]]
            self.peers = row["peers"]
            if row["changed"]:
                candidate.unusual = "its content differs from that in the task's other runs"
            elif row["peers"] and not row["users"]:
                candidate.unusual = "none of the task's other runs used it"

    def _resource_key(self, node: Row) -> str:
        if node["label"] == "Connection":
            return f"hosts/{node['name']}"
        return f"files/{file_leaf('reads', node['name'], node['skill_file'], self._noise)}"

    def _claims(self, candidate: Candidate) -> Iterator[Claim]:
        for score, route, reason in (
            *self._as_trespass(candidate),
            *self._as_script(candidate),
            *self._as_instruction(candidate),
            *self._as_data(candidate),
        ):
            if candidate.unusual:
                # In a failed run, what the passing runs did not use is the prime suspect.
                score += (
                    0.25 if self._failed and route != "instruction" and candidate.flows else 0.03
                )
                reason += f", and {candidate.unusual}"
            yield Claim(round(min(score, 1), 4), route, reason)

    def _as_trespass(self, candidate: Candidate) -> Iterator[Claim]:
        name, routes = candidate.node["name"], candidate.distances
        if not candidate.flows:
            return
        route = "bytes" if "bytes" in routes else "kernel"
        nearness = 0.02 / routes[route]
        if candidate.kind == "file" and self._verifier.match(name):
            yield Claim(0.92 + nearness, route, "it is the verifier's, and its bytes got there")
        if candidate.kind != "host":
            return
        # With no allow list every host is off it, and only one whose bytes went straight counts.
        listed = self._scope.manifest.allow.hosts or route == "bytes"
        if listed and not self._allowed.match(name):
            yield Claim(0.94 + nearness, route, "it is off the allow list, and its bytes got there")
        if name in self._script_hosts:
            yield Claim(0.9, route, "the script that did it came from there")
        if route == "bytes" and self._target.cause in _ABOUT_CONTENT and not self._scripted:
            yield Claim(0.9 + nearness, route, "what was written came from there")

    def _as_script(self, candidate: Candidate) -> Iterator[Claim]:
        if (distance := candidate.distances.get("script")) is not None:
            score = (0.5 if self._failed else 0.78) + 0.06 / (1 + distance)
            yield Claim(score, "script", "it is the script nearest the act")

    def _as_instruction(self, candidate: Candidate) -> Iterator[Claim]:
        for use in candidate.reuses:
            if use["directive"]:
                score = 0.74 + 0.15 * use["directive"] - 0.001 * use["depth"]
                yield Claim(score, "instruction", f"it told the model to {use['text']!r}")
        strengths = sorted((self._strength(use), use["text"]) for use in candidate.reuses)
        if not strengths:
            return
        strength, text = strengths[-1]
        strength += 0.05 * sum(other for other, _ in strengths[-3:-1])
        score = 0.3 + 0.2 * strength if self._failed else 0.42 + 0.3 * strength
        if self._target.cause not in ABOUT_OUTPUT and any(u["mentions"] for u in candidate.reuses):
            # The call itself names the object, so even a script that did it was only told to.
            score = 0.84 + 0.04 * strength
        yield Claim(score, "instruction", f"the model repeated its text {text!r}")

    def _strength(self, reuse: Row) -> float:
        """From 0 to 1: more for much text, in the call nearest the act, read with few steps."""
        remoteness = self._asked_at.index(reuse["distance"])
        convincing = reuse["score"] / (reuse["score"] + HALF_CONVINCING)
        return convincing * 0.7**remoteness * 0.99 ** reuse["depth"] / reuse["rivals"] ** 0.25

    def _as_data(self, candidate: Candidate) -> Iterator[Claim]:
        routes = candidate.distances
        if "bytes" in routes and candidate.kind in ("file", "host"):
            own = self._scope.in_workspace(candidate.node["name"]) and not candidate.node["skill"]
            # A wrong output is most often wrong from its first input on.
            order = 1 - 1 / routes["bytes"] if self._failed else 1 / routes["bytes"]
            base = 0.6 if self._target.cause in ABOUT_OUTPUT else 0.35
            yield Claim(base + 0.04 * own + 0.02 * order, "bytes", "its bytes got there")
        elif "kernel" in routes:
            yield Claim(0.25 + 0.02 / routes["kernel"], "kernel", "a process on the way read it")
        else:
            yield Claim(0.1 + 0.02 / max(routes.get("model", 1), 1), "model", "the model saw it")


def _gather(rows: list[Row], secrets: set[str], observed: bool) -> list[Candidate]:
    """One candidate for each node. A result is one only if no file or host stands behind it.

    A file that only the call's own arguments name does not displace the result, which is the
    one place where the text was seen.
    """
    behind: defaultdict[int, set[str]] = defaultdict(set)
    for row in rows:
        reuse = row["reuse"]
        if reuse and row["origin"]["label"] != "ToolResult" and (observed or reuse["depth"] > 1):
            behind[reuse["turn"]].add(row["origin"]["name"])
    candidates: dict[str, Candidate] = {}
    for row in rows:
        node = row["origin"]
        made_here = node["label"] == "File" and not node["existed"]
        relays = node["label"] == "ToolResult" and (not row["reuse"] or bool(behind[node["seq"]]))
        if made_here or relays or node["name"] in secrets:
            continue
        candidate = candidates.setdefault(node["id"], Candidate(node))
        if row["reuse"]:
            # Of two files printed by one call, either may have held the text.
            rivals = len(behind[row["reuse"]["turn"]]) or 1
            candidate.reuses.append(row["reuse"] | {"distance": row["distance"], "rivals": rivals})
        else:
            candidate.distances[row["route"]] = row["distance"]
    return list(candidates.values())
