# ruff: noqa: E501
import pytest

from agentspoor.provenance.run.edits import Edits
from support.editing import Editing

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n same\n-old\n+new\n*** End Patch"
DIFF = "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n same\n-old\n+new"


def changes(*steps):
    edits = Edits(Editing("go", *steps).typed).of("/work/a.py")
    return [(edit.lost, edit.gained) for edit in edits]


@pytest.mark.parametrize(
    "step",
    [
        ("edit", "a.py", "same\nold", "same\nnew"),
        ("tool", "edit", {"filePath": "a.py", "oldString": "old", "newString": "new"}),
        ("tool", "edit", {"path": "a.py", "edits": [{"oldText": "old", "newText": "new"}]}),
        ("tool", "str_replace_editor", {"command": "str_replace", "path": "a.py", "old_str": "old", "new_str": "new", "content": ""}),
        ("tool", "replace_in_file", {"path": "a.py", "diff": "------- SEARCH\nold\n=======\nnew\n+++++++ REPLACE"}),
        ("tool", "apply_patch", PATCH),
        ("tool", "apply_patch", {"patchText": PATCH}),
        ("sh", "sed -i 's/old/new/' a.py"),
        ("sh", r"sed -i '' -e 's|^\(\s*\)old$|\1new|g' b.py a.py"),
        ("sh", "cd /work && sudo perl -pi -e 's/old/new/' ./a.py"),
        ("sh", "sed -i '/old/c\\new' a.py"),
        ("sh", "bash -c \"sed -i s/old/new/ a.py\""),
        ("sh", "python3 - <<'E'\nfrom pathlib import Path\np = Path('a.py')\nx = '''old'''\np.write_text(p.read_text().replace(x, 'new'))\nE"),
    ],
)  # fmt: skip
def test_a_replacement(step):
    assert changes(step) == [(["old"], ["new"])]


@pytest.mark.parametrize(
    "step",
    [
        ("write", "a.py", "new\n"),
        ("tool", "str_replace_editor", {"command": "create", "path": "a.py", "file_text": "new", "content": ""}),
        ("sh", "echo other > b.py; echo new > a.py"),
        ("sh", "printf '%s\\n' new > a.py"),
        ("sh", "mkdir -p x && cat > a.py <<'EOF'\nnew\nEOF"),
        ("sh", "cat <<EOF | tee a.py\nnew\nEOF"),
        ("sh", "node -e \"require('fs').writeFileSync('a.py', 'new')\""),
    ],
)  # fmt: skip
def test_a_whole_write_loses_what_was_last_seen(step):
    assert changes(step) == [([], ["new"])]
    assert changes(("read", "a.py", "old"), step) == [(["old"], ["new"])]


def test_an_append_loses_nothing():
    assert changes(("read", "a.py", "old"), ("sh", "echo new >> a.py")) == [([], ["new"])]


def test_lines_that_are_removed_by_number():
    steps = ("sh", "cat a.py", "one\ntwo\nthree"), ("sh", "sed -i 2,3d a.py")
    assert changes(*steps) == [(["two", "three"], [])]


def test_a_write_that_nothing_spells_out_gives_no_edit():
    assert changes(("sh", "./generate > a.py; echo new > b/a.txt")) == []


def test_an_empty_template_of_printf():
    assert changes(("sh", "printf '' > a.py")) == [([], [])]
