import pytest

from support.api import WRITE, serving
from support.browser import Tab


@pytest.fixture(scope="module")
def server(recorded):
    with serving(recorded) as api:
        yield api


@pytest.fixture(scope="module")
def signed_in(browser, server):
    tab = Tab(browser, server.url)
    tab.open(f"/#token={WRITE}")
    yield tab
    tab.context.close()


@pytest.fixture
def tab(signed_in):
    """Whatever a test does in it, there must be no error and no request to another origin."""
    yield signed_in
    faults, signed_in.faults[:] = list(signed_in.faults), []
    assert faults == []
