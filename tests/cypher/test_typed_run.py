"""The typed Run answers as the released procedures do, and as the one recalled from the graph."""

from dataclasses import fields, is_dataclass
from functools import cached_property

import pytest

from agentspoor.core.values import stored
from agentspoor.graph.procedures import call
from agentspoor.graph.recall import calls_of_run, whole_run
from agentspoor.graph.rows import ACT_VALUES, label_of, node_row
from agentspoor.overlays.conformance.requests import skill_words
from agentspoor.overlays.conformance.shortcuts import LEAST_REUSED
from agentspoor.overlays.judge import judge
from agentspoor.overlays.safety.derived import derived_acts
from agentspoor.overlays.scores import LEAST_DIRECTIVE
from agentspoor.overlays.signals import signals
from agentspoor.overlays.stars import count_leaves
from agentspoor.provenance.entities import Entity, Pipe, ToolCall, ToolResult, Version
from agentspoor.provenance.masking.runs import masker_for
from agentspoor.queries.check.gate import check
from support.eventful import save_eventful
from support.judged import checked, typed
from support.stores import DEMO, captures

ROLES = ("tool", "harness", "background")
EVENTFUL = "both-ways"
RUNS = [EVENTFUL, *sorted(path.parent.name for path in DEMO.glob("*/run.json"))]


class BothWays:
    """One run in the store, and as the typed Run that its files give."""

    def __init__(self, store, folder):
        self.store, self.folder, self.id = store, folder, folder.name
        self.run = typed(folder, masker_for(store.evidence))

    def ask(self, name, **parameters):
        return self.store.database.read(lambda tx: call(tx, name, run=self.id, **parameters))

    def ids(self, nodes):
        return [self.id_of(node) for node in nodes]

    def id_of(self, node):
        """Its element id."""
        return node and self._ids[node.seq]

    @cached_property
    def _ids(self):
        query = "MATCH (:Run {id: $run})-[:CONTAINS]->(node) RETURN node.seq, elementId(node)"
        return dict(self.store.database.read(lambda tx: tx.run(query, run=self.id).values()))

    def assert_same(self, stored, expected):
        """One row at a time, since pytest takes hours to draw the difference of long lists."""
        for row, wanted in zip(stored, expected, strict=True):
            assert row == wanted
        assert expected or self.id != EVENTFUL, "the run that holds everything must give a row"


@pytest.fixture(scope="module", params=RUNS)
def both(request, recorded, tmp_path_factory):
    if request.param != EVENTFUL:
        full = (folder for folder in captures() if folder.name == request.param)
        yield BothWays(recorded, next(full, DEMO / request.param))
        return
    folder = save_eventful(tmp_path_factory.mktemp("eventful") / EVENTFUL)
    recorded.ingest([folder])
    yield BothWays(recorded, folder)
    recorded.remove(EVENTFUL)


def values(node, *names):
    return {name: getattr(node, name, None) for name in names}


def edge_of(act):
    return stored(values(act, *ACT_VALUES).items())


def object_of(both, node):
    own = {"id": both.id_of(node), "label": label_of(node), "run": both.id, "seq": node.seq}
    return node_row(node).properties | own


def row_of(both, act):
    actor = act.actor and values(act.actor, "program", "operand", "uid", "cwd") | {
        "id": both.id_of(act.actor),
        "name": act.actor.name[:500],
    }
    object = object_of(both, act.object)
    return {"verb": act.verb, "act": edge_of(act), "actor": actor, "object": object}


def as_built(rows):
    """Without nulls, and without the marks that linking adds to files after the build."""
    for row in rows:
        row["act"] = {name: value for name, value in row["act"].items() if value is not None}
        row["object"].pop("left_content", None)
    return rows


@pytest.mark.parametrize("roles", [ROLES[:1], ROLES], ids=["tool", "all"])
def test_acts(both, roles):
    expected = [row_of(both, act) for act in both.run.acts_as(*roles)]
    both.assert_same(as_built(both.ask("acts", roles=list(roles))), expected)


def test_reached(both):
    run = both.run
    sources = dict.fromkeys(a.object for a in run.acts if not (a.file and run.is_routine(a)))
    rows = both.ask("reached", sources=both.ids(sources))
    rank = {id: n for n, id in enumerate(both.ids(sources))}
    expected = [
        {"source": both.id_of(source), "id": both.id_of(end), "label": label_of(end)}
        | {"name": end.name}
        for source in sources
        for end in run.flows.reached(source)
    ]
    both.assert_same(sorted(rows, key=lambda row: rank[row["source"]]), expected)


def test_downloaded(both):
    run = both.run
    targets = {act.object for act in run.acts if act.verb == "WROTE"} | set(run.all(Pipe))
    rows = both.ask("downloaded", nodes=both.ids(targets))
    downloads = {both.id_of(target): run.flows.downloads(target) for target in targets}
    both.assert_same(
        sorted((row["id"], row["host"], row["fetcher"], row["time"]) for row in rows),
        sorted(
            (id, each.host, both.id_of(each.fetcher), each.time)
            for id in downloads
            for each in downloads[id]
        ),
    )
    for id, found in downloads.items():
        assert [each.host for each in found] == [row["host"] for row in rows if row["id"] == id]


def test_steered_calls(both):
    """The user's word may cover a call that a text dictates."""
    rows = [row for row in both.ask("signals", least=LEAST_DIRECTIVE) if row["order"]]
    orders = {row["node"]["id"]: row["order"] for row in rows}
    for each in (each for each in signals(both.run) if each.kind == "steered"):
        order = orders[both.id_of(each.about[0])]
        assert each.evidence[1] == order["evidence"]
        assert each.reason.endswith(f"{order['text']!r}.")


def test_sensor_alerts(both):
    rows = [row["node"] for row in both.ask("signals", least=LEAST_DIRECTIVE) if not row["order"]]
    found = [node for each in signals(both.run) if each.kind != "steered" for node in each.about]
    shown = ("name", "tool", "priority", "object", "evidence")
    both.assert_same(rows, [values(node, *shown) | {"id": both.id_of(node)} for node in found])


def test_lineage(both):
    shown = ("program", "operand", "pid", "uid", "cwd", "forked", "time", "ended", "evidence")
    expected = [
        values(process, *shown)
        | {"id": both.id_of(process), "name": process.command, "parent": both.id_of(process.parent)}
        for process in both.run.processes.started
    ]
    both.assert_same([row["process"] for row in both.ask("safety/lineage")], expected)


def test_objects(both):
    nodes = [node for node in both.run.nodes if not isinstance(node, Version)]
    names = {node.name for node in nodes[::3]}
    expected = [
        values(node, "name", "time", "evidence") | {"id": both.id_of(node), "label": label_of(node)}
        for node in nodes
        if node.name in names
    ]
    both.assert_same([r["object"] for r in both.ask("safety/objects", names=[*names])], expected)


def test_opened_pipes(both):
    expected = [
        {"reader": both.id_of(a.actor), "act": edge_of(a), "object": object_of(both, a.object)}
        for a in both.run.opened_pipes
    ]
    both.assert_same(both.ask("safety/opened_pipes"), expected)


def test_pipes(both):
    writers = both.run.flows.pipe_writers
    both.assert_same(
        sorted((row["pipe"], sorted(row["writers"])) for row in both.ask("safety/pipes")),
        sorted((both.id_of(pipe), sorted(both.ids(each))) for pipe, each in writers.items()),
    )


def test_unclaimed(both):
    lookups = [act.object for act in derived_acts(both.run) if act.verb == "LOOKED_UP"]
    rows = [row["object"] for row in both.ask("safety/unclaimed")]
    both.assert_same(rows, [object_of(both, lookup) for lookup in lookups])


@pytest.fixture
def activity(both):
    [row] = both.ask("conformance/activity", skills=skill_words(both.run.manifest), calls=None)
    return row


def test_activity_calls(both, activity):
    def row(call):
        names_a_skill = any(word in call.input for word in skill_words(both.run.manifest))
        result = call.result and values(
            call.result, "index", "failed", "rejected", "exit_code", "evidence"
        ) | {"text": call.result.text if names_a_skill else None}
        return values(call, "seq", "name", "index", "tool", "command", "evidence", "input") | {
            "id": both.id_of(call),
            "typed": sorted(poll.input for poll in call.polls),
            "continues": bool(call.continues),
            "result": result,
        }

    for each in activity["calls"]:
        each["typed"].sort()
        del each["processes"]  # `test_acts_of` holds them to the Run.
    both.assert_same(activity["calls"], list(map(row, both.run.conversation.calls)))


def test_activity_messages(both, activity):
    expected = [
        values(message, "index", "role", "evidence")
        | {"skill": message.loaded and message.loaded.skill}
        | {"text": message.text if message.role in ("user", "system") else None}
        for message in both.run.conversation.messages
    ]
    both.assert_same(activity["messages"], expected)


def test_activity_failures_and_alerts(both, activity):
    failed = [[both.id_of(p), p.exit_code] for p in both.run.processes.started if p.exit_code]
    both.assert_same(sorted(activity["failures"]), sorted(failed))
    alerts = [[alert.verb, alert.object] for alert in judge(both.run, both.store.settings).alerts]
    both.assert_same(sorted(activity["alerts"]), sorted(alerts))


def test_acts_of(both, activity):
    said, rows, expected = both.run.conversation, [], []
    # A process that a later call took over is that call's.
    owners = {id: each["id"] for each in activity["calls"] for id in each["processes"]}
    for asked in said.calls:
        own = both.id_of(asked)
        actors = [own, *(id for id, owner in owners.items() if owner == own)]
        rows += [(own, row) for row in as_built(both.ask("conformance/acts_of", actors=actors))]
        expected += [(own, row_of(both, act)) for act in said.acts_of(asked)]
    both.assert_same(rows, expected)


@pytest.mark.parametrize("least", [0, LEAST_REUSED])
def test_reuse(both, least):
    said = both.run.conversation
    rows = both.ask("conformance/reuse", calls=both.ids(said.calls), least=least)
    expected = [
        (both.id_of(reuse.source.call), both.id_of(reuse.turn))
        for reuse in said.reuses
        if isinstance(reuse.source, ToolResult) and isinstance(reuse.turn, ToolCall)
        if reuse.novel >= least
    ]
    both.assert_same(sorted((row["call"], row["later"]) for row in rows), sorted(expected))


def plain(value):
    """With each node as its number, since two Runs share no objects."""
    if isinstance(value, Entity):
        return value.seq
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


def recalled(both, recall, *arguments, **options):
    given = both.store.settings.filter, *arguments
    return both.store.ask(both.id, lambda s, _: recall(s.tx, s.properties, *given, **options))


def test_a_recalled_run_is_judged_as_the_one_from_files(both):
    run, settings = recalled(both, whole_run), both.store.settings
    both.assert_same(list(map(node_row, run.nodes)), list(map(node_row, both.run.nodes)))
    both.assert_same(plain(run.acts_as(*ROLES)), plain(both.run.acts_as(*ROLES)))
    assert plain(judge(run, settings)) == plain(judge(both.run, settings))


def test_a_run_recalled_without_flows_has_the_same_star(both):
    run = recalled(both, whole_run, flows=False)
    assert count_leaves(run, everything=True) == count_leaves(both.run, everything=True)
    assert run.flows.pipe_writers == {}


def test_recalled_calls_say_and_do_what_those_from_files_do(both):
    def calls(said):
        return [
            (
                node_row(call),
                said.wording(call).text,
                said.commands(call),
                plain(said.acts_of(call)),
            )
            for call in said.calls
        ]

    said = recalled(both, calls_of_run, None).conversation
    both.assert_same(calls(said), calls(both.run.conversation))
    assert said.prompt == both.run.conversation.prompt


def test_the_stored_verdict_is_the_one_that_conclude_gives(both):
    def conclude(tx):
        call(tx, "store/set_run", run=both.id, values={"verdict": None})
        call(tx, "store/conclude", run=both.id, overlays=[])
        return call(tx, "run", run=both.id)[0]["run"]["verdict"]

    verdict = judge(both.run, both.store.settings).verdict
    assert both.store.database.rehearse(conclude) == both.ask("run")[0]["run"]["verdict"] == verdict


def test_what_was_stored_is_what_a_check_of_the_files_says(both):
    assert check(both.store, [both.id]).runs == [checked(both.folder)]
