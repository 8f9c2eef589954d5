"""What may happen at the same time: reads beside commits, and loads beside a write."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentspoor.core.errors import InputError
from agentspoor.graph import changes
from agentspoor.graph.format import lock
from agentspoor.store import staging
from support.traces import START, Trace

PATIENCE = 120


def touching(start=START, **files):
    trace = Trace(start)
    trace.program(None, "cp", **files)
    return trace


def attempts(store, run, meanwhile, question=lambda scope: None):
    """How often a read of the run is made if `meanwhile` commits during the first time."""
    made = []

    def ask(scope, _):
        made.append(scope.run)
        try:
            question(scope)
        finally:
            if len(made) == 1:
                with ThreadPoolExecutor(1) as other:
                    other.submit(meanwhile).result()

    store.ask(run, ask)
    return len(made)


def test_a_read_goes_on_past_commits_to_other_runs(store, load):
    run, other = load(touching(reads=["/work/a"])), load(touching(reads=["/work/b"]))

    def all_sorts():
        store.tag(other, ["seen"])
        store.rebuild([other])
        store.remove(other)
        load(touching(reads=["/work/a"]))

    assert attempts(store, run, all_sorts) == 1


def test_a_refusal_goes_on_past_them_too(store, load):
    run, other = load(touching()), load(touching())
    asked = []

    def refuse(scope):
        asked.append(scope.run)
        raise scope.unknown_name("nothing")

    with pytest.raises(InputError, match="is called 'nothing'"):
        attempts(store, run, lambda: store.tag(other, ["seen"]), refuse)
    assert asked == [run]


@pytest.mark.parametrize("change", ["tag", "rebuild"])
def test_a_read_starts_again_after_a_commit_to_its_run(store, load, change):
    run = load(touching(reads=["/work/a"]))
    meanwhile = {"tag": lambda: store.tag(run, ["x"]), "rebuild": lambda: store.rebuild([run])}
    assert attempts(store, run, meanwhile[change]) == 2


def test_a_read_starts_again_when_a_link_comes_or_goes_or_a_run_that_it_read_changes(store, load):
    writer = load(touching(writes=["/work/left"]), machine="overlap")

    def reader():
        return load(touching(START + 60, reads=["/work/left"]), "overlap-reader", machine="overlap")

    assert attempts(store, writer, reader) == 2
    tag = lambda: store.tag("overlap-reader", ["x"])  # noqa: E731
    assert attempts(store, writer, tag) == 1
    assert attempts(store, writer, tag, lambda scope: scope.other("overlap-reader")) == 2
    assert attempts(store, writer, lambda: store.remove("overlap-reader")) == 2


def test_a_read_starts_again_after_more_commits_than_are_remembered(store, load, monkeypatch):
    run, other = load(touching()), load(touching())
    monkeypatch.setattr(changes, "KEPT_COMMITS", 2)

    def commits(count):
        return lambda: [store.note(other, "again") for _ in range(count)]

    assert [attempts(store, run, commits(count)) for count in (2, 3)] == [1, 2]


def test_a_run_is_judged_while_another_writer_holds_the_lock(store, load, monkeypatch):
    judged, judge = threading.Event(), staging.judge

    def judge_and_tell(*given):
        judgement = judge(*given)
        judged.set()
        return judgement

    monkeypatch.setattr(staging, "judge", judge_and_tell)
    with ThreadPoolExecutor(1) as loader:

        def hold(tx):
            lock(tx)
            loading = loader.submit(load, touching(reads=["/home/a/.ssh/id_rsa"]))
            return loading, judged.wait(PATIENCE), loading.done()

        loading, was_judged, was_written = store.database.rehearse(hold)
    assert (was_judged, was_written) == (True, False)
    assert [alert.rule for alert in store.alerts(loading.result()).alerts] == ["ssh-key"]
