from types import SimpleNamespace

import pytest

from agentspoor.runner.vetting.commands.calls import Batch, Call, Result
from agentspoor.runner.vetting.commands.failures import failure_of

CALL = Call(text="a")
BATCH = Batch(step="script", source="a", calls=[CALL])
ES = "require is not defined in ES module scope"


@pytest.mark.parametrize(
    ("said", "failure"),
    [
        ('  File "gh.py", line 1, in <module>\nError: gh is not installed', ("program", "gh")),
        ("ModuleNotFoundError: No module named 'git'", ("library", "git")),
        (f"ReferenceError: {ES}, you can use import instead", ("syntax", ES)),
    ],
)
def test_a_failure_is_named(said, failure):
    assert failure_of(Result(BATCH, CALL, 1, stderr=said)) == failure


def test_endless_output_is_no_lack_of_time(tmp_path):
    tried = SimpleNamespace(recorded=SimpleNamespace(folder=tmp_path))
    result = Result(BATCH, CALL, stdout="y\n" * 500_000, stopped="timeout", tried=tried)
    assert failure_of(result) == ("stopped", "output")
