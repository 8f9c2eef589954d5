"""The user's checks that need the stored graph, and so run inside the write of a run."""

from functools import cached_property, partial

from ..core.errors import InputError
from ..graph import gate
from ..graph.watchdog import Watchdog
from ..overlays import versions
from ..overlays.safety.allowances import Allowances
from ..overlays.safety.hits import Hit
from ..overlays.safety.model import Rule
from ..overlays.settings import Settings
from ..provenance.run.run import Run
from ..queries.hunts.rules import query_hits
from ..queries.stored_run import StoredRun
from .analyzers import Analyzer, load_analyzers, too_slow


class Extensions:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def rules(self) -> list[Rule]:
        return [rule for rule in self.settings.rules if rule.query]

    @cached_property
    def analyzers(self) -> list[Analyzer]:
        return load_analyzers()

    @cached_property
    def stamps(self) -> list[str]:
        """A run that was stored with other stamps is judged anew when it is loaded again."""
        own = (f"{analyzer.name}/{analyzer.version}" for analyzer in self.analyzers)
        return [*versions.stamps(), *own, f"settings/{self.settings.digest}"]

    @property
    def has_queries(self) -> bool:
        return bool(self.rules) or any(analyzer.timed for analyzer in self.analyzers)

    def hits(self, scope: StoredRun, run: Run, watchdog: Watchdog) -> list[Hit]:
        allowed = Allowances(run.manifest)
        ask = partial(gate.query_in, scope.tx, parameters={"run": scope.run})
        hits: list[Hit] = []
        for rule in self.rules:
            late = InputError(f"the query of the rule {rule.id} {too_slow(scope.run, watchdog)}")
            with watchdog.limit(late):
                hits += query_hits(rule, scope.run, run, allowed, ask)
        return hits
