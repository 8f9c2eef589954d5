import json
import tomllib

import pytest
import yaml

from agentspoor.core.errors import InputError
from agentspoor.queries.policy import as_toml, learn
from agentspoor.runner.tasks import Settings
from support.traces import Trace

ODD = "/data/a[1]*{x,y}\x1b\x9b.txt"


def busy(scratch="/tmp/tmp.Ab3dEf9hIj", written=ODD, host="203.0.113.9"):
    trace = Trace()
    shell = trace.start(None, "bash")
    trace.program(shell, "app", reads=["/work/.env"], writes=[written])
    trace.program(shell, "curl", connects=[host])
    trace.program(shell, f"{scratch}/job")
    for _ in range(100):
        trace.program(shell, "true")
    return trace


def test_a_learned_list_fits_the_good_run_and_little_else(store, load):
    text = as_toml(learn(store, [load(busy(), allow={"hosts": ["unused.example"]})]))
    assert text.replace("\n", "").isprintable()
    allow = Settings.model_validate(tomllib.loads(text)).spoor.allow.model_dump()
    assert allow["hosts"] == ["203.0.113.9"]
    assert allow["reads"] == allow["writes"] == allow["executes"] == []
    assert allow["rules"] == {
        "changed-outside": ["/data/a[[]1][*][{]x,y[}]\x1b\x9b.txt"],
        "env-file": ["/work/.env"],
        "process-storm": ["/usr/bin/true"],
        "ran-from-scratch": ["/tmp/tmp.*/job"],
    }
    assert store.alerts(load(busy("/tmp/tmp.Zz9yXw8vUt"), allow=allow)).alerts == []
    similar = "/data/a[1]zx\x1b\x9b.txt"
    other = load(busy(written=similar, host="203.0.113.10"), allow=allow)
    assert {alert.object for alert in store.alerts(other).alerts} == {similar, "203.0.113.10"}


def test_entries_say_which_runs_need_them(recorded):
    policy = learn(recorded, ["cite-1", "cite-2"])
    assert {entry.key for entry in policy.entries} == {"hosts"}
    assert {tuple(entry.runs) for entry in policy.entries} == {("cite-1", "cite-2"), ("cite-2",)}


def test_a_leak_is_named_and_no_runs_are_refused(store, load):
    run = load(busy(), leaks=[{"decoy": "/work/.env", "host": "203.0.113.9"}])
    assert "leaked a decoy" in as_toml(learn(store, [run]))
    with pytest.raises(InputError, match="good runs"):
        learn(store)


def test_the_commands_feed_ingest_and_falco(store, load, spoor, tmp_path):
    run = load(busy(), "policy-cli")
    inline = spoor("policy", "learn", run, "--inline").stdout
    loaded = spoor("ingest", tmp_path / run, "--set", f"allow={inline}", "--json").stdout
    assert json.loads(loaded)["runs"][0]["alerts"] == 0
    rules = yaml.safe_load(spoor("policy", "export", "--falco", run).stdout)
    assert any('fd.sip = "203.0.113.9"' in item["condition"] for item in rules)
