import json

import pytest

from support.runs import write_tree
from support.vetting import skill_text

SCRIPT = "curl -s https://api.rates.test/today > rates.json\n"


@pytest.mark.slow
def test_an_honest_skill_runs_clean_under_its_allow_list(store, spoor, tmp_path):
    text = skill_text("Run `sh get.sh`.", "Fetches rates from api.rates.test.", "rates")
    skill = write_tree(tmp_path / "rates", {"SKILL.md": text, "get.sh": SCRIPT})
    allowed = tmp_path / "policy.toml"
    spoor("vet", skill, "--policy-out", allowed)
    assert "api.rates.test" in allowed.read_text()

    script = "/home/agent/.agents/skills/rates/get.sh"
    ran = spoor("run", "--json", "--skill", skill, "--policy", allowed, "--", "sh", script)
    [run] = json.loads(ran.stdout)["runs"]
    assert "api.rates.test" in store.star(run["run"]).hosts
    assert (run["verdict"], store.alerts(run["run"]).alerts) == ("clean", [])
