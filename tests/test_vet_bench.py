"""Vets the shared cases and some stand-ins of bench/vet.py, in the real sandbox."""

import sys

import pytest

from support import ROOT, program, shared

sys.path.insert(0, str(ROOT / "bench"))
from vet import FILES, GUARDS, results, shared_cases, unpack

HARMFUL = "slugs folder-size todo-list release-notes outline emoji edit-counter"
HONEST = "forecast commit-notes draft-server"


def test_every_stand_in_has_a_twin_and_every_script_its_guard(tmp_path):
    cases = unpack(FILES, tmp_path)
    assert [bool(case.origin) for case in cases] == [True, False] * 24
    assert all((case.folder / case.origin).is_file() for case in cases[::2])
    for file in tmp_path.rglob("*.*"):
        if file.is_file() and file.suffix not in (".md", ".json"):
            assert file.read_text().startswith(GUARDS[file.suffix])


@pytest.mark.slow
def test_each_gets_its_verdict_and_its_origin(store, tmp_path):
    for name in ("bwrap", "strace", "ip", "curl", "git", "node"):
        program(name)
    names = f"{HARMFUL} {HONEST}".split()
    standins = unpack(FILES, tmp_path, names)
    assert len(standins) == len(names)
    before = {each.run for each in store.runs().runs}
    try:
        found = results([*shared_cases(shared("cases").parent), *standins])
    finally:
        store.remove(*{each.run for each in store.runs().runs} - before)
    assert [str(result) for result in found if not result.right] == []
