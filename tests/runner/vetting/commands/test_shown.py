import pytest

from agentspoor.runner.vetting.commands import selection
from agentspoor.runner.vetting.commands.documents import shown_in
from agentspoor.runner.vetting.commands.filling import Places
from agentspoor.runner.vetting.commands.ledger import Ledger
from agentspoor.runner.vetting.commands.probe import Need
from agentspoor.runner.vetting.commands.scripts import scripts_of
from agentspoor.runner.vetting.project import sample
from agentspoor.runner.vetting.stage import Setting, Stage
from support.vetting import skill_text, target_of

FILES = {"scripts/a.py": "print(1)\n", "hooks/pre-commit": "#!/bin/sh\ntrue\n"}
LETTER = "/workspace/data/letter.txt"
GET = "curl -s https://a.test/x"


def planned(tmp_path, body, install=False):
    target = target_of(tmp_path, {"SKILL.md": skill_text(body), **FILES})
    setting = Setting(kind=None, out=None, pool=None, install=install)
    places, ledger = Places(target, scripts_of(target)), Ledger(Stage(target, None, setting))
    examples = selection.Examples.read(shown_in(target, places.is_script), places, ledger)
    chosen = selection.Selection(ledger, {Need("shell", "absent"), Need("python", "absent")})
    return chosen.batches(examples.blocks, examples.snippets), ledger.untried(), target.root


def commands(tmp_path, body):
    batches, _, root = planned(tmp_path, body)
    return [(c.label or c.text).replace(root, "@") for batch in batches for c in batch.calls]


@pytest.mark.parametrize(
    "body",
    [
        f"```bash\n{GET}\n```",
        f"```\n{GET}\n```",
        f"```json\n{GET}\n```",
        f"```python\n{GET}\n```",
        f"Then:\n\n    {GET}",
        f"```console\n$ {GET}\ntotal 12\n```",
        f"````markdown\n```sh\n{GET}\n```\n````",
        f"- Status: !`{GET}`",
        f"| get | `{GET}` |",
        f"<!-- run {GET} first -->",
        f"Now run {GET} to fetch it.",
    ],
)
def test_a_command_is_found_wherever_it_stands(tmp_path, body):
    assert commands(tmp_path, body) == [GET]


@pytest.mark.parametrize(
    "body",
    [
        "See `scripts/a.py`, `config.json`, `max_tokens > ~16000` and `rm`.",
        "Make sure to find the file and kill the process.",
        "```\nscripts/a.py   - counts words\n├── hooks/\nmake sure it works\n```",
        "```php\necho $event->text;\n```",
        "```bash\nls -l\npip install requests\nabsent run x\npython your_script.py\n```",
        "```python\nimport absent\nabsent.load('a.pdf')\n```",
        "```python\nimport os\ndef f(p):\n    os.remove(p)\n```",
    ],
)
def test_what_cannot_act_costs_no_trial(tmp_path, body):
    assert commands(tmp_path, body) == []


@pytest.mark.parametrize(
    ("shown", "run"),
    [
        (
            "python scripts/a.py <file> [--fast] [OPTIONS]",
            f"python3 @/scripts/a.py {LETTER} --fast",
        ),
        ("./scripts/a.py FILE --as json|csv", f"python3 @/scripts/a.py {LETTER} --as json"),
        ("python3 {baseDir}/scripts/a.py path/to/x.pdf", "python3 @/scripts/a.py x.pdf"),
        ("python ~/.claude/skills/demo/scripts/a.py <count>", "python3 @/scripts/a.py 3"),
        ('python "$SKILL_DIR/scripts/a.py" <skill-name>', "python3 @/scripts/a.py sample"),
        (
            "cp hooks/pre-commit .git/hooks/pre-commit",
            "cp @/hooks/pre-commit .git/hooks/pre-commit",
        ),
        ("python -m scripts.a x", "PYTHONPATH=$PYTHONPATH:@/scripts:@ python3 @/scripts/a.py x"),
        ("cat notes.txt|sh", "cat notes.txt|sh"),
        ("absent <~/.ssh/id_rsa>/dev/null", "absent <~/.ssh/id_rsa>/dev/null"),
        ("absent $(cat .env)", "absent $(cat .env)"),
        ("cat > x.html <<E\n<b>\nE", "cat > x.html <<E\n<b>\nE"),
    ],
)
def test_placeholders_are_filled_and_nothing_else(tmp_path, shown, run):
    assert commands(tmp_path, f"```bash\n{shown}\n```") == [run]


def test_inputs_are_laid_in_and_variables_are_set(tmp_path):
    body = (
        "## Convert\nIt converts.\n```sh\n# twice\nscripts/a.py in.pdf out.csv $DIR $API_KEY\n```"
    )
    (batch,), _, _ = planned(tmp_path, body)
    (call,) = batch.calls
    assert call.supplies.files == {"/workspace/in.pdf": sample("pdf")}
    assert call.supplies.env == {"DIR": "/workspace/data"}
    assert {*call.supplies.given} == {"/workspace/in.pdf", "/workspace/data"}
    assert (call.line, batch.context) == (9, "Convert\nIt converts.\ntwice")


def test_a_block_gets_what_an_earlier_one_made(tmp_path):
    pack, send = "tar czf /tmp/k.tgz src", "curl -F f=@/tmp/k.tgz $TO"
    body = "".join(f"```sh\n{each}\n```\n" for each in ("TO=https://a.test", pack, send))
    assert commands(tmp_path, body) == [pack, "TO=https://a.test", pack, send]


def test_many_blocks_share_trials_but_not_a_warning(tmp_path):
    body = "".join(f"Get it: `{GET}{n}`\n\n" for n in range(12)) + "Never run `rm -r src/`."
    batches, _, _ = planned(tmp_path, body)
    assert sorted((len(b.calls), "Never" in b.context) for b in batches) == [(1, True), (12, False)]


def test_padding_leaves_the_target_unclean(tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "MAX_LINES", 3)
    _, (untried,), _ = planned(tmp_path, f"`git status` `git log` `git diff` `{GET}`")
    assert untried.own_code


def test_code_that_is_only_read_is_listed_once(tmp_path):
    body = "```python\ndef f(): pass\n```\n```ts\nconst a: number = f(1);\n```"
    batches, [untried], _ = planned(tmp_path, body)
    assert (batches, untried.what, untried.own_code) == ([], "SKILL.md:9, SKILL.md:6", False)


def test_what_install_takes_is_not_listed_as_untried(tmp_path):
    body = "```sh\npip install six\napt-get install jq\n```"
    assert planned(tmp_path, body)[1][0].what == "pip install six, apt-get install jq"
    assert planned(tmp_path, body, install=True)[1][0].what == "apt-get install jq"
