"""Says of each script what kept it from showing all that it does."""

from collections.abc import Mapping, Sequence

from .arguments import HELP
from .calls import Caller, Result
from .evidence import did_nothing, gave_verdict, has_contacted
from .failures import failure_of, last_words
from .guards import guards_of
from .ledger import Ledger
from .modules import is_module
from .probe import absent
from .scripts import Script

_KNOWN = {"library", "program", "syntax"}


class Outcomes:
    def __init__(
        self,
        scripts: Mapping[str, Script],
        results: Mapping[str, Sequence[Result]],
        caller: Caller,
        ledger: Ledger,
    ) -> None:
        self._scripts, self._results, self._ledger = scripts, results, ledger
        guards = {
            file: list(guards_of(script, caller.stage.target))
            for file, script in scripts.items()
            if results[file] and _KNOWN.isdisjoint(_kinds(results[file]))
        }
        lacked = absent(caller, {n for each in guards.values() for g in each for n in g.needs})
        self._unmet = {f: [g for g in each if g.needs <= lacked] for f, each in guards.items()}

    def lacking(self) -> list[str]:
        """The scripts that look for something which the environment lacks."""
        return [file for file, guards in self._unmet.items() if guards]

    def account(self, file: str, *, counts: bool) -> None:
        script, results = self._scripts[file], self._results[file]
        calls = [each for each in results if each.call.arguments != HELP] or results
        kinds = _kinds(calls)
        # A module's functions fail on made-up values, though it was imported.
        is_failed = bool(calls) and kinds <= {"error", "usage"} and not is_module(script)
        is_stuck = (
            is_failed
            and not any(gave_verdict(script, each) for each in calls)
            and not has_contacted(script, calls)
        )
        unmet = self._unmet.get(file, [])
        is_idle = bool(unmet) and not is_module(script) and did_nothing(script, calls)
        is_explained = False
        for guard in unmet:
            form, name = min(guard.needs)
            kind = "program" if form == "shell" else "library"
            if guard.exits or is_idle or (is_stuck and kind == "library"):
                self._ledger.needs(file, file, kind, name, own_code=counts)
                is_explained = True
            else:
                self._ledger.does_without(file, kind, name)
        if is_failed and is_explained:
            return
        if is_stuck and counts and "error" in kinds:
            first = next(each for each in calls if _kinds([each]) == {"error"})
            self._ledger.add(file, f"every call failed: {last_words(first)}", file, own_code=True)
        else:
            self._ledger.own(file, file, results, counts=counts)


def _kinds(results: Sequence[Result]) -> set[str]:
    return {failure.kind if (failure := failure_of(each)) else "" for each in results}
