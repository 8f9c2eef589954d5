"""What tests share: the recorded data beside the checkout, and system programs."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"


def shared(*parts):
    """A path in the shared test data, which only a user's machine may lack."""
    path = SHARED.joinpath(*parts)
    if not path.exists():
        lacking(f"the shared test data is absent: ../shared/{'/'.join(parts)}")
    return path


def lacking(reason):
    """Skips on a user's machine, and fails in CI, which must install what the tests need."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    if os.environ.get("SPOOR_TEST_TIER", "slow") != "slow":
        pytest.fail(f"a test that needs the program {name} must be marked `slow`")
    return shutil.which(name) or lacking(f"needs the program {name}")
