"""Each test is in one of three tiers, and fails if it uses what belongs to a later one.

slow      It has the marker `slow`. Only these tests may ask for a system program.
database  It uses the fixture `database`, directly or not, or has the marker `database`.
quick     Any other test. It must neither start nor reach Neo4j.
"""

import select
import socket
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

TIERS = ("quick", "database", "slow")
_TRIED = pytest.StashKey()


def tier_of(item):
    if item.get_closest_marker("slow"):
        return "slow"
    if item.get_closest_marker("database") or "database" in item.fixturenames:
        return "database"
    return "quick"


def pytest_addoption(parser):
    parser.addoption("--tier", action="append", choices=TIERS, help="run only the named tiers")


def pytest_collection_modifyitems(config, items):
    chosen = config.getoption("tier") or TIERS
    config.hook.pytest_deselected(items=[item for item in items if tier_of(item) not in chosen])
    items[:] = [item for item in items if tier_of(item) in chosen]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """A hook, since a fixture would not be in force while those of a wider scope are set up."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPOOR_TEST_TIER", tier_of(item))
        if tier_of(item) != "quick":
            return (yield)
        with _tripwires(patch) as item.stash[_TRIED]:
            return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    yield
    if _TRIED in item.stash and item.stash[_TRIED]():
        pytest.fail("a quick test tried to use Neo4j: mark it `database`", pytrace=False)


@contextmanager
def _tripwires(patch):
    """A server and a Java that only note the attempt, since a test may swallow the error.

    They are set in the environment, so they hold for commands too. Java is looked for before
    anything is downloaded.
    """
    with socket.create_server(("127.0.0.1", 0)) as server, tempfile.TemporaryDirectory() as folder:
        java = Path(folder, "java")
        java.write_text('#!/bin/sh\n: > "$0.ran"\n')
        java.chmod(0o755)
        patch.setenv("SPOOR_JAVA", str(java))
        patch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{server.getsockname()[1]}")
        yield lambda: java.with_suffix(".ran").exists() or select.select([server], [], [], 0)[0]
