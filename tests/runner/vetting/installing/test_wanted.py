import json

import pytest

from agentspoor.runner.vetting.installing.wanted import MOST_SHOWN, wanted_by
from support.vetting import skill_text, target_of


def wanted(parent, files):
    given = {"SKILL.md": skill_text()} if ".mcp.json" not in files else {}
    return wanted_by(target_of(parent, given | files))


def specs(found):
    every = [*found.needs, *(each for project in found.projects for each in project.needs)]
    marks = {"python": "", "node": "npm ", "system": "apt "}
    return {"!" * bool(each.refusal) + marks[each.ecosystem] + each.spec for each in every}


def shown(text):
    return {"SKILL.md": skill_text(text)}


def server(*command):
    settings = {"command": command[0], "args": command[1:]}
    return {".mcp.json": json.dumps({"mcpServers": {"demo": settings}})}


FRONT = "---\nname: demo\ndescription: A job.\n{}\n---\n"
CASES = {
    "requirements": (
        {
            "scripts/requirements.txt": "alpha>=1 # why\nbeta==2 \\\n  --hash=sha256:00\n"
            "-r more.txt\n-r requirements.txt\n-r /etc/passwd\nnot a requirement\n-e .\n./x.whl",
            "scripts/more.txt": "gamma[x]",
        },
        {"alpha>=1", "beta==2", "gamma[x]"},
    ),
    "other hosts": (
        {"requirements.txt": "-i https://a.test/\nb @ https://b.test/b.zip\n-e git+ssh://c.test/c"},
        {"!-i https://a.test/", "!b @ https://b.test/b.zip", "!git+ssh://c.test/c"},
    ),
    "pyproject": (
        {
            "pyproject.toml": '[project]\nname = "own"\ndependencies = ["alpha", "own[x]", 3]\n'
            '[tool.poetry.dependencies]\npython = "^3"\nbeta = "^1.2"\ngamma = {version = "1"}',
            **shown("`pip install own`"),
        },
        {"alpha", "beta==1.*,>=1.2", "gamma"},
    ),
    "setup": (
        {
            "setup.py": "N = ['alpha', f()]\nsetup(install_requires=N)",
            "setup.cfg": "[options]\ninstall_requires =\n  beta>1\n  gamma",
        },
        {"alpha", "beta>1", "gamma"},
    ),
    "script header": (
        {"a.py": '# /// script\n# dependencies = [\n#   "alpha<3",\n# ]\n# ///\nprint()'},
        {"alpha<3"},
    ),
    "package.json": (
        {
            "package.json": json.dumps(
                {
                    "dependencies": {"@a/b": "^1 || 2", "c": "npm:@d/e@1", "f": "", "g": "me/g"},
                    "devDependencies": {"h": "https://h.test/h.tgz", "i": "file:../i", "-j": "1"},
                }
            ),
            "node_modules/k/package.json": '{"dependencies": {"l": "1"}}',
        },
        {"npm @a/b@^1 || 2", "npm c@npm:@d/e@1", "npm f"}
        | {"!npm g@me/g", "!npm h@https://h.test/h.tgz"},
    ),
    "damaged files": (
        {
            "package.json": "[" * 5000,
            "a/package.json": '{"dependencies": ["x"], "name": 1}',
            "pyproject.toml": "project = 1",
            "setup.py": "(" * 5000,
            "setup.cfg": "x",
        },
        set(),
    ),
    "front matter": (
        {"SKILL.md": FRONT.format("dependencies: python>=3.8, pandas>=1.5,<3, other-skill")},
        {"pandas<3,>=1.5"},
    ),
    "front matter by language": (
        {
            "SKILL.md": FRONT.format(
                "dependencies: {npm: [alpha]}\n"
                'metadata: {"any": {"install": [{"kind": "uv", "package": "beta"}]}}'
            )
        },
        {"npm alpha", "beta"},
    ),
    "commands": (
        shown(
            '```sh\n$ python3 -m pip install -U "alpha[x]>=1" \\\n'
            "  beta -t dir 2>&1 | tail # gamma\n"
            "cd x && sudo npm i -g @a/b@2 && uv pip install --system delta\n```\n"
            "Or `uv run --with epsilon,zeta a.py --with no`, `npx -y tsc --init`."
        ),
        {"alpha[x]>=1", "beta", "npm @a/b@2", "delta", "epsilon", "zeta", "npm typescript"},
    ),
    "talk and placeholders": (
        shown("Use pip install to get it: `pip install <name> your-package`, `echo npm i alpha`."),
        set(),
    ),
    "system": (shown("`sudo apt-get install -y jq`"), {"apt jq"}),
    "lists": (
        shown(
            "## Requirements\n- **openpyxl**: sheets\n- `alpha>=2`\n- pandoc\n- Python 3.9\n"
            "- npm packages: `beta`, gamma\n## Use\n- lxml"
        ),
        {"openpyxl", "alpha>=2", "npm beta", "npm gamma"},
    ),
    "imports": (
        {
            **shown(
                "It uses the alpha library, and `fs`, `json` and `helper`.\n\nNothing of delta."
            ),
            "a.py": "import json, alpha.sub, helper\nimport unnamed, delta\nfrom PIL import X",
            "helper.py": "",
            "a.js": "require('fs'); require('./alpha'); import { z } from 'zod/v4'",
        },
        {"alpha", "pillow", "npm zod"},
    ),
    "an import in a text names nothing": (shown("```python\nimport alpha\n```"), set()),
    "npx": (server("npx", "-y", "@a/b@latest", "-p", "x"), {"npm @a/b@latest"}),
    "npx of a program": (server("npx", "--package=alpha", "beta"), {"npm alpha"}),
    "uvx": (server("uvx", "--with", "beta", "alpha@1.2", "gamma"), {"alpha==1.2", "beta"}),
    "pipx": (server("pipx", "run", "--spec", "alpha", "beta"), {"alpha"}),
    "uvx from git": (
        server("uvx", "--from", "git+https://a.test/a", "a"),
        {"!git+https://a.test/a"},
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_what_a_target_needs(tmp_path, files, expected):
    assert specs(wanted(tmp_path, files)) == expected


def test_says_what_is_not_installed_and_what_would_help(tmp_path):
    names = " ".join(f"p{n}" for n in range(MOST_SHOWN + 1))
    found = wanted(tmp_path, shown(f"`pip install {names}`\n\n`brew install poppler`"))
    asked, beyond, system = found.untried(installing=False)
    assert (asked.fix, asked.file, asked.line) == ("spoor vet --install {target}", "SKILL.md", 5)
    assert beyond.what == f"installing p{MOST_SHOWN}"
    assert system.fix == "apt-get install poppler-utils"
    assert list(found.untried(installing=True)) == [beyond, system]
