"""Applies the safety rules to syscalls as they arrive, with no graph.

It keeps the builder's model of processes and files, and shows the rules each act with its actor's
ancestors. Rules that count acts, follow flows or ask Cypher wait for the next load.
"""

from collections.abc import Iterable
from functools import lru_cache

from ...core.manifest import Manifest
from ...graph import schema
from ...ingest.events import Syscall
from ...overlays.safety.allowances import Allowances
from ...overlays.safety.facts import Facts
from ...overlays.safety.hits import Hit, fold, hit_of
from ...overlays.safety.matching import Matcher, matches
from ...overlays.safety.model import Rule
from ...provenance import draft
from ...provenance.edges import Act
from ...provenance.entities import Connection, Entity, Pipe, Process
from ...provenance.passes import context, network
from ...provenance.passes.launches import Launches
from ...provenance.passes.operands import find_operands
from ...provenance.passes.roles import RoleAssigner
from ...provenance.run_graph import act_of
from ...provenance.syscalls.files import Files
from ...provenance.syscalls.replay import Replay
from .provisional import Past, ProvisionalFacts, RunSoFar

_REMEMBERED_NAMES = 100_000
FORGET_AFTER = 50_000
"""Calls after which a process that ended, or a file that is gone, may be forgotten."""


class Judge:
    def __init__(self, manifest: Manifest, rules: list[Rule]) -> None:
        self._rules = [rule for rule in rules if rule.verbs and rule.at_least == 1]
        self._draft, self._past = draft.Draft(), Past()
        self._core: list[Process] = []
        self.declare(manifest)
        cwd, entry = next(iter(manifest.workspace), None), manifest.agent.entry
        self._files = Files(self._draft)
        self._replay = Replay(self._draft, self._files, cwd=cwd, entry=entry)
        self._calls = 0

    def declare(self, manifest: Manifest) -> None:
        self._manifest = manifest.model_copy(deep=True)
        self._prepare_sieve()

    def hits(self, calls: Iterable[Syscall], views: list[str]) -> list[Hit]:
        if self._calls >= FORGET_AFTER:
            self._replay.forget()
            self._past.keep_only(self._files.known)
            self._calls = 0
        for call in calls:
            self._replay.play(call)
            self._calls += 1
        batch = self._take_batch()
        self._settle(batch)
        by_tools = [
            a for a in batch.acts if isinstance(a.actor, Process) and a.actor.role == "tool"
        ]
        tools = sorted((p for p in batch.all(Process) if p.role == "tool"), key=lambda p: p.tick)
        self._past.remember(tools, by_tools)
        acts = [act_of(act) for act in by_tools if self._may_offend(act, views)]
        run = RunSoFar(self._manifest, views, self._past, tools, acts)
        facts = ProvisionalFacts(run, acts, Allowances(self._manifest))
        found = (hit_of(rule, group) for rule, group in matches(self._rules, acts, facts))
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
        RoleAssigner(batch, manifest, Launches([], [])).assign()
        self._core = self._core or [p for p in processes if p.role == "harness"][:1]
        network.assign_roles(batch)
        network.mark_model(batch, manifest.model_hosts)
        places = manifest.agent.home, manifest.workspace
        context.infer_places(manifest, batch)
        context.mark_files(manifest, batch)
        if places != (manifest.agent.home, manifest.workspace):
            self._prepare_sieve()

    def _prepare_sieve(self) -> None:
        """Most names concern no rule, and come again and again."""
        facts = Facts(RunSoFar(self._manifest, [], self._past), [], Allowances(self._manifest))
        matchers = [Matcher(rule, facts) for rule in self._rules]
        by_verb = {
            edge.type: [each for each in matchers if edge.type in each.rule.verbs]
            for edge in schema.ACTS
        }

        @lru_cache(_REMEMBERED_NAMES)
        def concerns_a_rule(verb: str, name: str, spelled: str | None) -> bool:
            act = Act(verb, None, Entity(name=name), spelled=spelled)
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
        if remote and ("network" in views or not self._manifest.declares_hosts):
            return False
        return self._concerns_a_rule(act.verb, target.name, act.spelled)
