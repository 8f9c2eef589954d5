import json

import jsonschema
import pytest

from agentspoor.core.errors import InputError
from agentspoor.runner.kinds import Kind, built_in, load_kind, merged
from support import ROOT
from support.runs import write_tree

SCHEMA = ROOT / "docs/kind.schema.json"


def test_the_built_in_kinds():
    kinds = {name: load_kind(name) for name in built_in()}
    assert {name: kind.isolation for name, kind in kinds.items()} == {
        "sandbox": "sandbox",
        "vm": "vm",
    }
    assert {kind.network.policy for kind in kinds.values()} == {"sinkhole"}


def test_tables_merge_lists_add_up_and_paths_stay_with_their_file(tmp_path):
    files = {
        "base/team.toml": """
            extends = "vm"
            mounts = [{ source = "tools", target = "/opt/tools" }]
            limits = { memory_mb = 512, processes = 99 }
            network.allow = ["a.example"]
            agent.script = "steps.json"
            steps = [{ name = "first", run = "true" }]
        """,
        "mine.toml": """
            extends = "base/team.toml"
            limits.memory_mb = 256
            network.allow = ["b.example"]
            agent.name = "adapter.toml"
            steps = [{ name = "second", run = "true" }]
        """,
    }
    kind = load_kind(str(write_tree(tmp_path, files) / "mine.toml"))
    assert (kind.name, kind.isolation, kind.extends) == ("mine", "vm", None)
    assert (kind.limits.memory_mb, kind.limits.processes) == (256, 99)
    assert kind.network.allow == ["a.example", "b.example"]
    assert [step.name for step in kind.steps] == ["first", "second"]
    assert kind.mounts[0].source == tmp_path / "base/tools"
    assert kind.agent.script == tmp_path / "base/steps.json"
    assert kind.agent.name == str(tmp_path / "adapter.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[limits]\nmemroy_mb = 1", "limits.memroy_mb: unknown key"),
        ("limits.processes = 0", "limits.processes: Input should be greater than 0"),
        ("agent.timeout = nan", "agent.timeout: "),
        ("network.policy = 'closed'", "network.policy: "),
        ("workspace = 'repo'", "workspace: must be an absolute path below /"),
        ("workspace = '/a/../..'", "workspace: must be an absolute path below /"),
        ("steps = [{ name = 'a' }]", "steps.0.run: Field required"),
        ("steps = [{ name = '../a', run = '' }]", "steps.0.name: "),
        ("steps = [{name='a', run=''}, {name='a', run=''}]", "steps: two steps are named 'a'"),
        ("extends = 'docker'", "extends: 'docker' is no built-in kind (sandbox, vm) and no file"),
        ("extends = 'bad.toml'", "extends: the chain leads back to itself"),
        ("\n\nisolation = vm", "line 3"),
    ],
)
def test_an_error_names_the_file_and_the_key(tmp_path, text, message):
    path = write_tree(tmp_path, {"bad.toml": text}) / "bad.toml"
    with pytest.raises(InputError) as caught:
        load_kind(str(path))
    assert str(caught.value).startswith(f"{path}: ")
    assert message in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_kind_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "kind.toml"
    path.write_bytes("[limits]\r\nprocesses = 7\r\n".encode(encoding))
    assert load_kind(str(path)).limits.processes == 7


def test_a_bad_flag_names_its_key():
    with pytest.raises(InputError, match=r"network\.services\.0: "):
        merged(load_kind("sandbox"), {"network": {"services": [70000]}})


def test_the_published_schema_is_current():
    assert json.loads(SCHEMA.read_text()) == Kind.model_json_schema(), (
        "python -m agentspoor.runner.kinds > docs/kind.schema.json"
    )


def test_the_schema_accepts_a_stored_kind_and_refuses_a_wrong_key():
    schema = json.loads(SCHEMA.read_text())
    jsonschema.validate(load_kind("vm").model_dump(mode="json"), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"limits": {"memroy_mb": 1}}, schema)
