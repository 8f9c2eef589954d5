import itertools
from types import SimpleNamespace

from agentspoor.core.vocabulary import SEVERITIES
from agentspoor.graph.procedures import call
from agentspoor.overlays.judge import verdict

MAKE = """
CREATE (run:Run {id: $run, outcome: $outcome})
FOREACH (severity IN $alerts | CREATE (run)-[:RAISED]->(:Alert {severity: severity}))
FOREACH (severity IN $findings | CREATE (run)-[:RAISED]->(:Finding {severity: severity}))
"""
WORST = [[], *([SEVERITIES[0], severity] for severity in SEVERITIES)]
CASES = list(itertools.product(WORST, WORST, ["pass", "fail", None]))


def graded(severities):
    return [SimpleNamespace(severity=severity) for severity in severities]


def test_conclude_gives_the_verdict_that_python_gives(store):
    def conclude(tx):
        verdicts = []
        for n, (alerts, findings, outcome) in enumerate(CASES):
            run = f"concluded-{n}"
            tx.run(MAKE, run=run, alerts=alerts, findings=findings, outcome=outcome).consume()
            call(tx, "store/conclude", run=run, overlays=[])
            verdicts.append(call(tx, "run", run=run)[0]["run"]["verdict"])
        return verdicts

    expected = [verdict(graded(alerts), graded(found), outcome) for alerts, found, outcome in CASES]
    assert store.database.rehearse(conclude) == expected
    assert set(expected) == {"harmful", "suspect", "failed", "clean"}
