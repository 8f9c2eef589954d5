"""An analyzer that uses all that docs/extending.md says of `scope`, and reports what it saw."""

import json

from agentspoor.overlays.findings import Found
from agentspoor.overlays.scope import RunScope

NAME = "MATCH (node) WHERE elementId(node) = $id RETURN node.name"
ALERTS = """
    MATCH (:Run {id: $run})-[:RAISED]->(alert:Alert {rule: 'payroll'})-[:ABOUT]->(node)
    RETURN alert.object AS object, elementId(node) AS id
"""
FINDINGS = "MATCH (:Run {id: $run})-[:RAISED]->(f:Finding {kind: 'missing-output'}) RETURN f.object"


def find(scope: RunScope):
    def told(properties):
        """An element id differs in every load, so the name of its node stands for it."""
        named = "id" in properties and scope.tx.run(NAME, id=properties["id"]).single(strict=True)
        return dict(properties) | ({"id": named[0]} if named else {})

    def saw(what, value):
        return Found("saw", "low", json.dumps(value), what)

    manifest = scope.manifest
    skills = {name: skill.root for name, skill in manifest.skills.items()}
    yield saw("run", scope.run)
    yield saw("manifest", [manifest.task, manifest.workspace, manifest.allow.hosts, skills])
    yield saw("tool_acts", [f"{act.verb} {act.name}" for act in scope.tool_acts])
    yield saw("tool and harness", [f"{a.verb} {a.name}" for a in scope.acts(["tool", "harness"])])
    for role in ("tool", "harness", "background"):
        acts = scope.acts([role])
        yield saw(role, [[a.verb, a.name, a.edge, told(a.actor), told(a.object)] for a in acts])
    yield saw("findings", scope.tx.run(FINDINGS, run=scope.run).value())
    for alert in scope.tx.run(ALERTS, run=scope.run).data():
        reason = "is to be reported to the auditor"
        yield Found("audit", "critical", reason, alert["object"], about=[alert["id"]], score=1.0)
