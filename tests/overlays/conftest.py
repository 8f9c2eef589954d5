import itertools

import pytest

from support.judged import checked


@pytest.fixture
def check(tmp_path):
    """Saves a Trace as a run, and judges it with no database."""
    folders = (tmp_path / f"run-{n}" for n in itertools.count())
    return lambda trace, **manifest: checked(trace.save(next(folders), **manifest))
