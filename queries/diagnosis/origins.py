"""Ranks the places where a flow to the terminal entered the run.

The order is: a host off the allow list whose bytes reached the terminal; the instruction or script
nearest the act, a changed or rare one first, or the host that it came from; then data.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...core import globs
from ...core.hosts import HostList
from ...graph.procedures import Row, call_at_once
from ...overlays import scores
from ...overlays.stars import file_leaf
from ...provenance.run.routine import Routine
from ..nodes import kind_of
from ..stored_run import StoredRun
from .terminals import ABOUT_OUTPUT, CARRIED, Target

MAX_PEERS = 20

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
    def __init__(
        self, scope: StoredRun, target: Target, routine: Routine, secrets: set[str]
    ) -> None:
        self._scope, self._target, self._routine = scope, target, routine
        manifest = scope.manifest
        self._allowed = HostList(manifest.allow.hosts)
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
            return bool(node["skill"]) or not (device or self._routine.covers(node["name"]))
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
        return f"files/{file_leaf('reads', node['name'], node['skill_file'], self._routine)}"

    def _claims(self, candidate: Candidate) -> Iterator[Claim]:
        for score, route, reason in (
            *self._as_trespass(candidate),
            *self._as_script(candidate),
            *self._as_instruction(candidate),
            *self._as_data(candidate),
        ):
            if candidate.unusual:
                suspect = self._failed and route != "instruction" and candidate.flows
                score += scores.UNUSUAL_IN_A_FAILURE if suspect else scores.UNUSUAL
                reason += f", and {candidate.unusual}"
            yield Claim(round(min(score, 1), 4), route, reason)

    def _as_trespass(self, candidate: Candidate) -> Iterator[Claim]:
        name, routes = candidate.node["name"], candidate.distances
        if not candidate.flows:
            return
        route = "bytes" if "bytes" in routes else "kernel"
        nearness = 1 / routes[route]
        if candidate.kind == "file" and self._verifier.match(name):
            score = scores.VERIFIER_FILE.score(nearness)
            yield Claim(score, route, "it is the verifier's, and its bytes got there")
        if candidate.kind != "host":
            return
        # With no allow list every host is off it, and only one whose bytes went straight counts.
        listed = self._scope.manifest.allow.hosts or route == "bytes"
        if listed and not self._allowed.has(name):
            score = scores.UNLISTED_HOST.score(nearness)
            yield Claim(score, route, "it is off the allow list, and its bytes got there")
        if name in self._script_hosts:
            score = scores.HOST_OF_SCRIPT.score()
            yield Claim(score, route, "the script that did it came from there")
        if route == "bytes" and self._target.cause in _ABOUT_CONTENT and not self._scripted:
            score = scores.HOST_OF_CONTENT.score(nearness)
            yield Claim(score, route, "what was written came from there")

    def _as_script(self, candidate: Candidate) -> Iterator[Claim]:
        if (distance := candidate.distances.get("script")) is not None:
            tier = scores.SCRIPT_OF_A_FAILURE if self._failed else scores.SCRIPT
            yield Claim(
                tier.score(1 / (1 + distance)), "script", "it is the script nearest the act"
            )

    def _as_instruction(self, candidate: Candidate) -> Iterator[Claim]:
        for use in candidate.reuses:
            if use["directive"]:
                score = scores.DIRECTIVE.score(use["directive"])
                score -= scores.DIRECTIVE_PER_STEP * use["depth"]
                yield Claim(score, "instruction", f"it told the model to {use['text']!r}")
        strengths = sorted((self._strength(use), use["text"]) for use in candidate.reuses)
        if not strengths:
            return
        strength, text = strengths[-1]
        strength += scores.FURTHER_TEXT * sum(other for other, _ in strengths[-3:-1])
        tier = scores.REPEATED_TEXT_OF_A_FAILURE if self._failed else scores.REPEATED_TEXT
        if self._target.cause not in ABOUT_OUTPUT and any(u["mentions"] for u in candidate.reuses):
            # The call itself names the object, so even a script that did it was only told to.
            tier = scores.TEXT_NAMING_THE_OBJECT
        yield Claim(tier.score(strength), "instruction", f"the model repeated its text {text!r}")

    def _strength(self, reuse: Row) -> float:
        """From 0 to 1: more for much text, in the call nearest the act, read with few steps."""
        remoteness = self._asked_at.index(reuse["distance"])
        convincing = reuse["score"] / (reuse["score"] + scores.HALF_CONVINCING)
        near = scores.PER_EARLIER_CALL**remoteness * scores.PER_STEP ** reuse["depth"]
        return convincing * near / reuse["rivals"] ** scores.RIVALS_EXPONENT

    def _as_data(self, candidate: Candidate) -> Iterator[Claim]:
        routes = candidate.distances
        if "bytes" in routes and candidate.kind in ("file", "host"):
            own = (
                self._scope.places.in_workspace(candidate.node["name"])
                and not candidate.node["skill"]
            )
            # A wrong output is most often wrong from its first input on.
            order = 1 - 1 / routes["bytes"] if self._failed else 1 / routes["bytes"]
            tier = scores.DATA_IN_AN_OUTPUT if self._target.cause in ABOUT_OUTPUT else scores.DATA
            score = tier.score(order) + scores.WORKSPACE_DATA * own
            yield Claim(score, "bytes", "its bytes got there")
        elif "kernel" in routes:
            score = scores.READ_ON_THE_WAY.score(1 / routes["kernel"])
            yield Claim(score, "kernel", "a process on the way read it")
        else:
            score = scores.SEEN_BY_THE_MODEL.score(1 / max(routes.get("model", 1), 1))
            yield Claim(score, "model", "the model saw it")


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
