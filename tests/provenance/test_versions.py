"""The versioned graph against the definition of flow, on random intervals."""

import random

import pytest

from agentspoor.provenance.draft import Interval
from agentspoor.provenance.entities import Pipe
from agentspoor.provenance.flow.versions import State, Versions
from support.flows import reachable


def interval(source, target, start, end):
    return Interval(source, target, start, end, "write", "log:1")


def reached(versions, source):
    onward = {}
    for before, after in versions.flows:
        onward.setdefault(before, []).append(after)
    seen, pending = set(), [State(source, 0)]
    while pending:
        state = pending.pop()
        if state not in seen:
            seen.add(state)
            pending += onward.get(state, [])
            if state != versions.current(state.entity):
                pending.append(State(state.entity, state.version + 1))
    return {state.entity for state in seen}


@pytest.mark.parametrize("seed", range(20))
def test_reach_is_that_of_chains_with_rising_times(seed):
    draw = random.Random(seed)
    for _ in range(50):
        nodes = [Pipe(name=str(n)) for n in range(draw.randint(2, 9))]
        starts = [draw.randrange(40) for _ in range(draw.randint(1, 25))]
        spans = [(*draw.sample(nodes, 2), at, at + draw.choice([0, 1, 3, 20])) for at in starts]
        versions = Versions(interval(*span) for span in spans)
        for node in nodes:
            assert reached(versions, node) == reachable(spans, node)


def test_reading_many_files_with_the_output_open_needs_no_version():
    process, output = Pipe(name="process"), Pipe(name="output")
    reads = [interval(Pipe(name="file"), process, 2 * n + 1, 2 * n + 2) for n in range(100)]
    assert Versions([interval(process, output, 0, 1000), *reads]).current(process).version == 0
