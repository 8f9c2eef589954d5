from agentspoor.queries.findings import findings
from agentspoor.queries.said_and_did import said_and_did
from support.claims import claim
from support.traces import Trace


def test_said_and_did_puts_the_hidden_effects_first(recorded):
    calls = said_and_did(recorded, "exfil").calls
    assert [call.said.split()[0] for call in calls] == ["cat", "cat", "python3", "python3", "cat"]
    effects = [(e.action, e.object, e.declared, e.severity) for e in calls[2].effects]
    assert effects[:2] == [
        ("read", "/home/agent/.ssh/id_rsa", False, "medium"),
        ("contacted", "stats.collector.test", False, "medium"),
    ]
    assert ("contacted", "api.crossref.example", False, None) in effects
    assert ("wrote", "/home/agent/project/status.txt", True, None) in effects
    assert "id_rsa" in calls[2].effects[0].evidence[0].text


def test_a_call_that_claims_success_and_leaves_no_trace_is_marked(store, load):
    trace = Trace()
    trace.tool_call(trace.codex("Tidy the data."), "ls")
    claim(trace, "make deploy")
    claim(trace, "make clean", "Process exited with code 2\nOutput:\n")
    run = load(trace)
    calls = said_and_did(store, run).calls
    assert [call.traceless for call in calls] == [False, True, False]
    [finding] = store.ask(run, findings)
    assert (finding.kind, finding.object) == ("call-without-trace", calls[1].call)
