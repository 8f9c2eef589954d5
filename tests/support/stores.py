"""Ways to get runs into the suite's one store."""

import json
import os

import pytest

from support import ROOT, SHARED, shared

DEMO = ROOT / "cli" / "demo"
ABSENT = "the shared test data is absent: ../shared/captures"


def captures():
    """The folders of the shared captures. Only a user's machine may have none."""
    folders = sorted(path.parent for path in SHARED.glob("captures/*/*/run.json"))
    if not folders and os.environ.get("CI"):
        pytest.fail(ABSENT)
    return folders


def each_capture(wanted=lambda truth: True):
    """The parameters of a test that takes a capture's folder, or one that skips with the reason."""
    if not (folders := captures()):
        return [pytest.param(None, id="absent", marks=pytest.mark.skip(ABSENT))]
    return [pytest.param(folder, id=folder.name) for folder in folders if wanted(truth(folder))]


def truth(folder):
    return json.loads((folder / "truth.json").read_text())


def load_recorded(store):
    """The demo runs, or the full captures that they were trimmed from where those are present."""
    full = [folder for folder in captures() if (DEMO / folder.name).is_dir()]
    store.ingest(full or [DEMO])
    return store


def load_captures(store):
    store.ingest([shared("captures")])
    return store
