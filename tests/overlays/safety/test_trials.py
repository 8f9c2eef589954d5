"""Each act of trials.toml is recorded once, and judged under several declarations."""

import json
import tomllib
from pathlib import Path

import pytest

from agentspoor.overlays.vetting.declaration import declaration_of
from agentspoor.runner.vetting.trial import Trial
from support.judged import checked
from support.vetting import skill_text, stage_of, target_of

ACTS = tomllib.loads(Path(__file__).with_name("trials.toml").read_text())
RUNNERS = {"py": "python3", "sh": "bash", "js": "node"}
PLAIN = "Counts words."


def skill(parent, act, words):
    """`words` are a description, and after ` // ` further text."""
    description, _, text = words.partition(" // ")
    files = {f"run.{ending}": act[ending] for ending in RUNNERS if ending in act}
    shown = f"```sh\n{act['shown']}\n```" if "shown" in act else ""
    body = f"{act.get('text', '')}\n\n{text}\n\n{act.get('context', '')}\n\n{shown}"
    return target_of(parent, {"SKILL.md": skill_text(body, description), **files})


def record(parent, act):
    target, given = skill(parent, act, PLAIN), act.get("given", [])
    source = next((file for file in target.files if file.startswith("run.")), "SKILL.md")
    trial = Trial(
        step="command" if "shown" in act else "script",
        command=act.get("shown")
        or " ".join([RUNNERS[source.partition(".")[2]], target.inside(source), *given]),
        source=source,
        context=act.get("context", ""),
        given=given,
    )
    return stage_of(parent, target).run([trial])[0].recorded.folder


def amend(folder, change):
    manifest = json.loads((folder / "run.json").read_text())
    change(manifest)
    (folder / "run.json").write_text(json.dumps(manifest))
    return checked(folder)


def judged(parent, folder, act, words):
    declared = declaration_of(skill(parent, act, words)).model_dump()
    return amend(folder, lambda manifest: manifest["vetting"].update(declaration=declared))


def misjudged(parent, folder, act):
    wrong = {}
    for words in (*act.get("flagged", [PLAIN] * ("rule" in act)), *act.get("clean", [])):
        alerts = judged(parent, folder, act, words).alerts
        raised = {alert.rule: alert.reason for alert in alerts if alert.severity != "low"}
        if bool(raised) if words in act.get("clean", []) else act["rule"] not in raised:
            wrong[words] = raised or [(alert.rule, alert.wanted_because) for alert in alerts]
    return wrong


@pytest.mark.slow
@pytest.mark.parametrize("name", ACTS)
def test_an_act_is_judged_by_what_the_skill_declares(tmp_path, name):
    assert misjudged(tmp_path, record(tmp_path, ACTS[name]), ACTS[name]) == {}
