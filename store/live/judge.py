"""Applies the safety rules to syscalls as they arrive, with no graph.

It keeps the builder's model of processes and files, and shows the rules each act with its actor's
ancestors. Rules that count acts, follow flows or ask Cypher wait for the next load.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from ...core.manifest import Manifest
from ...core.values import storable, stored
from ...graph import schema
from ...graph.procedures import Row
from ...ingest.events import Syscall
from ...overlays.safety.conduct import Conduct
from ...overlays.safety.facts import Facts
from ...overlays.safety.hits import Hit, fold, weigh
from ...overlays.safety.matching import Matcher, matches
from ...overlays.safety.model import Rule
from ...overlays.scope import Act
from ...provenance import draft, harnesses
from ...provenance.entities import Connection, Entity, File, Pipe, Process
from ...provenance.passes import context, network
from ...provenance.passes.launches import Launches
from ...provenance.passes.operands import find_operands
from ...provenance.passes.roles import RoleAssigner
from ...provenance.run_graph import node_row
from ...provenance.syscalls.files import Files
from ...provenance.syscalls.replay import Replay

_REMEMBERED_NAMES = 100_000


class _Past:
    """The little of earlier acts that the rules' facts need."""

    def __init__(self) -> None:
        self.processes: dict[str, Row] = {}
        self.known: dict[str, Process] = {}
        self.writers: defaultdict[str, set[str]] = defaultdict(set)
        self.new_folders: set[str] = set()


class _SoFar(Conduct):
    def __init__(self, acts: list[Act], manifest: Manifest, views: list[str], past: _Past) -> None:
        super().__init__(acts, manifest, views, lambda *_, **__: [])
        self._past, self.processes, self.new_folders = past, past.processes, past.new_folders

    def binary(self, process: Row) -> Row | None:
        known = self._past.known.get(process.get("id", ""))
        return _row(known.binary) if known and known.binary else None

    def writers(self, object: Row) -> list[Row]:
        return [self.processes[id] for id in self._past.writers.get(object["name"], ())]

    def made(self, file: Row) -> bool:
        return not file.get("existed")


class ProvisionalFacts(Facts):
    """Where an excuse is likely to follow, the act is left to the next load."""

    def holds(self, name: str, act: Act) -> bool:
        if name == "staging" and act.edge.get("how") == "mkdir":
            return True
        if name == "parsed_as_netrc" and act.name.endswith("netrc"):
            return not self.asks_for(act)
        return super().holds(name, act)


class Judge:
    def __init__(self, manifest: Manifest, rules: list[Rule]) -> None:
        self._rules = [rule for rule in rules if rule.query is None and rule.at_least == 1]
        self._draft, self._past = draft.Draft(), _Past()
        self._harness: harnesses.Harness | None = None
        self._core: list[Process] = []
        self.declare(manifest)
        cwd, entry = next(iter(manifest.workspace), None), manifest.agent.entry
        self._replay = Replay(self._draft, Files(self._draft), cwd=cwd, entry=entry)

    def declare(self, manifest: Manifest) -> None:
        self._manifest = manifest.model_copy(deep=True)
        self._prepare_sieve()

    def hits(self, calls: Iterable[Syscall], views: list[str]) -> list[Hit]:
        for call in calls:
            self._replay.play(call)
        batch = self._take_batch()
        self._settle(batch)
        by_tools = [
            a for a in batch.acts if isinstance(a.actor, Process) and a.actor.role == "tool"
        ]
        self._remember(batch, by_tools)
        acts = [_act(act) for act in by_tools if self._may_offend(act, views)]
        facts = ProvisionalFacts(_SoFar(acts, self._manifest, views, self._past), acts)
        found = (weigh(rule, group) for rule, group in matches(self._rules, acts, facts))
        return list(fold(found).values())

    def _take_batch(self) -> draft.Draft:
        """The new acts with all that they involve. Nothing else of them is kept."""
        whole = self._draft
        involved: dict[Entity, None] = dict.fromkeys([*self._core, *whole.entities])
        for act in whole.acts:
            involved[act.actor] = involved[act.target] = None
        for process in [entity for entity in involved if isinstance(entity, Process)]:
            for ancestor in process.ancestors():
                if ancestor in involved:
                    break
                involved[ancestor] = None
        batch = draft.Draft(whole.clock, list(involved), whole.acts)
        whole.entities, whole.acts, whole.holds, whole.intervals, whole.edges = [], [], [], [], []
        return batch

    def _settle(self, batch: draft.Draft) -> None:
        """The passes of a build that need no other view of the run."""
        manifest, processes = self._manifest, batch.all(Process)
        find_operands(draft.Draft(batch.clock, [p for p in processes if not p.operand], batch.acts))
        network.Network(batch, [], []).resolve(syscalls=True)
        self._harness = self._harness or harnesses.identify(manifest.agent.harness, processes)
        if harness := self._harness:
            manifest.agent.harness = manifest.agent.harness or harness.name
            self._core = self._core or [p for p in processes if harness.runs(p)][:1]
        RoleAssigner(batch, manifest.agent, self._harness, Launches([], [])).assign()
        network.assign_roles(batch, manifest.model_hosts)
        places = manifest.agent.home, manifest.workspace
        context.infer_places(manifest, batch)
        context.mark_files(manifest, batch)
        if places != (manifest.agent.home, manifest.workspace):
            self._prepare_sieve()

    def _remember(self, batch: draft.Draft, by_tools: list[draft.Access]) -> None:
        past = self._past
        for process in sorted(batch.all(Process), key=lambda process: process.tick):
            if process.role == "tool":
                parent = process.parent and _id(process.parent)
                past.known[_id(process)] = process
                past.processes[_id(process)] = _row(process) | {"parent": parent}
        for act in by_tools:
            if act.verb == "WROTE" and act.error is None and isinstance(act.target, File):
                past.writers[storable(act.target.name)].add(_id(act.actor))
                if act.how == "mkdir":
                    past.new_folders.add(storable(act.target.name))

    def _prepare_sieve(self) -> None:
        """Most names concern no rule, and come again and again."""
        facts = Facts(_SoFar([], self._manifest, [], self._past), [])
        matchers = [Matcher(rule, facts) for rule in self._rules]
        by_verb = {
            edge.type: [each for each in matchers if edge.type in each.rule.verbs]
            for edge in schema.ACTS
        }

        @lru_cache(_REMEMBERED_NAMES)
        def concerns_a_rule(verb: str, name: str, spelled: str | None) -> bool:
            act = Act(verb, {"spelled": spelled} if spelled else {}, {}, {"name": name})
            return any(
                each.concerns(verb, name, spelled) and each.fits_place(act)
                for each in by_verb[verb]
            )

        self._concerns_a_rule = concerns_a_rule

    def _may_offend(self, act: draft.Access, views: list[str]) -> bool:
        target = act.target
        if isinstance(target, Pipe):
            return False
        # Only a load gives an address its name, and weighs a contact where no hosts are listed.
        remote = isinstance(target, Connection) and target.scope == "remote"
        if remote and ("network" in views or "allow" not in self._manifest.model_fields_set):
            return False
        return self._concerns_a_rule(act.verb, target.name, act.spelled)


def _id(entity: Entity) -> str:
    return str(id(entity))


def _row(entity: Entity) -> Row:
    label, properties = node_row(entity)
    return properties | {"id": _id(entity), "label": label}


def _act(act: draft.Access) -> Act:
    told = ("syscall", "error", "spelled", "how", "value", "evidence")
    edge = stored([*((name, getattr(act, name)) for name in told), ("first", act.time)])
    edge |= {"count": int(act.how != "inherited"), "role": "tool"}
    return Act(act.verb, edge, _row(act.actor), _row(act.target))
