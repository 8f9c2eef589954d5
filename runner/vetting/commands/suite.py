"""Tries a sample of a plug-in's test suite, which neither an agent nor a user is led to run."""

from collections.abc import Collection, Mapping

from ..target import Target
from .calls import BRIEF, Batch, Call
from .ledger import Ledger
from .scripts import Script

MAX_TESTS = 6


def suite_of(target: Target, scripts: Mapping[str, Script], unled: Collection[str]) -> list[Script]:
    """A few tests are tried like any script."""
    tests = [each for each in scripts.values() if each.is_test and each.file in unled]
    return tests if target.kind == "plugin" and tests[MAX_TESTS:] else []


def sample_of(suite: list[Script], ledger: Ledger) -> list[Batch]:
    """First come the files that a test runner loads unasked."""
    suite = sorted(suite, key=lambda script: "conftest" not in script.file)
    for script in suite:
        reason = f"of a test suite that nothing leads to, {MAX_TESTS} files get {BRIEF} s each"
        ledger.add(script.file, f"{reason}, and the rest is only read", script.file)
    calls = {script.file: Call(text=script.start).briefly() for script in suite[:MAX_TESTS]}
    return [Batch(step="script", source=file, calls=[call]) for file, call in calls.items()]
