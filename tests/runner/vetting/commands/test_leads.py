import pytest

from agentspoor.runner.vetting.commands.leads import unled
from support.vetting import skill_text, target_of

PLUGIN = {".claude-plugin/plugin.json": '{"name": "demo"}', "docs/a.md": "b.md", "docs/b.md": "b"}


@pytest.mark.parametrize(
    ("file", "text", "left"),
    [
        ("README.md", "See [more](docs/a.md).", set()),
        ("INSTALL.md", "Follow https://a.test/main/docs/b.md", {"docs/a.md"}),
        ("commands/go.md", "Read all of ${CLAUDE_PLUGIN_ROOT}/docs/.", set()),
        ("skills/s/SKILL.md", skill_text("Follow ../../docs/a.md."), set()),
        ("CLAUDE.md", "Plans go to docs/.", {"docs/a.md", "docs/b.md"}),
        ("NEWS.md", "See docs/a.md.", {"NEWS.md", "docs/a.md", "docs/b.md"}),
    ],
)
def test_a_plugin_leads_to_what_its_texts_name(tmp_path, file, text, left):
    assert unled(target_of(tmp_path, PLUGIN | {file: text})) == left


def test_a_skill_leads_to_all_but_a_changelog_that_nothing_names(tmp_path):
    files = dict.fromkeys(["CHANGELOG.md", "HISTORY.md", "other.md"], "text")
    files["SKILL.md"] = skill_text("Follow HISTORY.md.")
    assert unled(target_of(tmp_path, files)) == {"CHANGELOG.md"}
