"""Rules in SPOOR_HOME/rules."""

import pytest

from agentspoor.core.errors import InputError
from agentspoor.overlays.safety.engine import raise_alerts
from agentspoor.overlays.safety.rules import load_rules
from agentspoor.queries.stored_run import StoredRun
from support.traces import Trace

HEADING = (
    '[[rule]]\nid = "mine"\nclass = "credential-read"\nseverity = "high"\nreason = "Private."\n'
)
PAYROLL = f"""{HEADING}verbs = ["READ"]
paths = ["/data/payroll"]
matches = [{{ name = "/data/payroll/a.csv" }}]
passes = [{{ name = "/data/sales.csv" }}]
"""
READS = "MATCH (:Run {id: $run})-[:CONTAINS]->(p)-[r:READ]->(f) WHERE f.name ENDS WITH 'csv'"


@pytest.fixture
def rules_from(tmp_path, monkeypatch):
    def read(text):
        (tmp_path / "rules").mkdir(exist_ok=True)
        (tmp_path / "rules" / "mine.toml").write_bytes(text.encode())
        with monkeypatch.context() as patch:
            patch.setenv("SPOOR_HOME", str(tmp_path))
            return load_rules()

    return read


@pytest.fixture
def alerts_under(store, load, rules_from):
    def alerts(text, **manifest):
        trace = Trace()
        trace.program(None, "cat", reads=["/data/payroll/a.csv", "/work/.env"])
        run, rules = load(trace, **manifest), rules_from(text)
        store.database.write(lambda tx: raise_alerts(StoredRun(tx, run), rules))
        return {alert.rule: alert for alert in store.alerts(run).alerts}

    return alerts


def test_a_pack_adds_and_disables_rules_however_it_was_saved(alerts_under):
    text = f'\ufeffdisable = ["env-file"]\n{PAYROLL}'.replace("\n", "\r\n")
    assert {rule: a.object for rule, a in alerts_under(text).items()} == {
        "mine": "/data/payroll/a.csv"
    }


@pytest.mark.parametrize("columns", ["f, p", "f.name AS object, p", "p, f AS object"])
def test_a_query_is_a_rule(alerts_under, columns):
    query = f"{READS} RETURN {columns}, r.evidence AS evidence, 'by ' + p.program AS reason"
    alert = alerts_under(f'{HEADING}query = "{query}"')["mine"]
    assert (alert.object, alert.process.name) == ("/data/payroll/a.csv", "cat")
    assert alert.reason.endswith("by cat")
    assert "payroll" in alert.evidence[0].text


def test_a_task_can_excuse_a_query(alerts_under):
    text = f'{HEADING}query = "{READS} RETURN f"'
    assert set(alerts_under(text, allow={"rules": {"mine": ["/data"]}})) == {"env-file"}


@pytest.mark.parametrize("ending", ["DETACH DELETE f", "RETURN 1", "RETRUN f"])
def test_a_bad_query_is_refused_by_its_rules_name(alerts_under, ending):
    with pytest.raises(InputError, match="the rule mine"):
        alerts_under(f'{HEADING}query = "{READS} {ending}"')


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PAYROLL.replace('["/data/payroll"]', '["/data"]'), "matches /data/sales.csv"),
        (PAYROLL.replace('["/data/payroll"]', '["/other"]'), "does not match its example"),
        (f'{PAYROLL}when = ["stolen"]', "'stolen' is no fact"),
        (f'{PAYROLL}command = "("', "command"),
        (f'{PAYROLL}query = "RETURN 1"', "takes no"),
        (HEADING, "needs `verbs`"),
        ('disable = ["env-files"]', "Did you mean 'env-file'"),
        ("[[rule", "Expected"),
    ],
)
def test_a_bad_pack_is_refused_with_its_file_and_cause(rules_from, text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        rules_from(text)
    assert "mine.toml" in str(caught.value)
