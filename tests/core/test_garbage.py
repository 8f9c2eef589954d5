import gc
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentspoor.core.garbage import no_collections


@pytest.fixture(autouse=True)
def collecting():
    was_on = gc.isenabled()
    gc.enable()
    yield
    (gc.enable if was_on else gc.disable)()


def test_collection_resumes_after_the_outermost_hold():
    with no_collections():
        with no_collections():
            assert not gc.isenabled()
        assert not gc.isenabled()
    assert gc.isenabled()


def test_collection_resumes_after_a_failure():
    with pytest.raises(KeyError), no_collections():
        raise KeyError
    assert gc.isenabled()


def test_a_servers_thread_leaves_the_switch_alone():
    with ThreadPoolExecutor(1) as threads:
        assert threads.submit(no_collections()(gc.isenabled)).result()
