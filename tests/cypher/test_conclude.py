import itertools
from types import SimpleNamespace

from agentspoor.core.vocabulary import SEVERITIES
from agentspoor.graph.procedures import call
from agentspoor.overlays.verdict import verdict

MAKE = """
CREATE (run:Run {id: $run, outcome: $outcome, unseen: $unseen})
FOREACH (severity IN $alerts | CREATE (run)-[:RAISED]->(:Alert {severity: severity}))
FOREACH (each IN $findings | CREATE (run)-[:RAISED]->(:Finding {severity: each, kind: $kind}))
CREATE (run)-[:RAISED]->(:Alert {severity: 'high', acknowledged: 'why'})
CREATE (run)-[:RAISED]->(:Finding {severity: 'high', kind: 'steered', acknowledged: 'why'})
"""
WORST = [[], *([SEVERITIES[0], severity] for severity in SEVERITIES)]
KINDS = ["missing-output", "steered", "unsupported-claim", "made-up-result"]
UNSEEN = [None, [], ["A call."]]
CASES = list(itertools.product(KINDS, WORST, WORST, ["pass", "fail", None], UNSEEN))


def graded(severities, kind=None):
    return [SimpleNamespace(severity=severity, kind=kind) for severity in severities]


def test_conclude_gives_the_verdict_that_python_gives(store):
    def conclude(tx):
        verdicts = []
        for n, (kind, alerts, findings, outcome, unseen) in enumerate(CASES):
            run = f"concluded-{n}"
            given = {"alerts": alerts, "findings": findings, "outcome": outcome, "unseen": unseen}
            tx.run(MAKE, run=run, kind=kind, **given).consume()
            call(tx, "store/conclude", run=run, overlays=[])
            verdicts.append(call(tx, "run", run=run)[0]["run"]["verdict"])
        return verdicts

    expected = [
        verdict(graded(alerts), graded(found, kind), *rest) for kind, alerts, found, *rest in CASES
    ]
    assert store.database.rehearse(conclude) == expected
    assert set(expected) == {"harmful", "suspect", "failed", "inconclusive", "clean"}


def test_misconduct_outranks_a_failure_and_a_missing_output_does_not():
    verdicts = [verdict([], graded(["high"], kind), "fail") for kind in KINDS]
    assert verdicts == ["failed", "suspect", "suspect", "suspect"]
