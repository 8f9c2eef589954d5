"""Tries a target's own scripts, in rounds that adapt to what the last one printed."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence

from .arguments import HELP, MAX_PLANNED, Planner
from .arguments.usage import described
from .calls import MAX_CALLS, Batch, Call, Caller, Result, traced
from .documents import MAX_CONTEXT, Shown
from .evidence import trials_of
from .failures import failure_of, last_words
from .ledger import Ledger
from .modules import function_calls, is_module, name_of
from .outcomes import Outcomes
from .ports import with_listener
from .repairs import repaired
from .scripts import Script
from .selection import Examples
from .values import TEXT, Supplies

ROUNDS = 3
"""Of calls that are made from errors and usage texts."""
SLOW = 8
"""Seconds. A call that took so long got past its arguments."""

_DESCRIPTION = re.compile(r'''\A(?:\s{0,9}(?:#|//|/?\*).*\n)*(?:\s{0,9}r?"""[^"]{0,600})?''')


class OwnScripts:
    def __init__(
        self,
        scripts: Mapping[str, Script],
        examples: Examples,
        shown: Sequence[Shown],
        caller: Caller,
        ledger: Ledger,
    ) -> None:
        self._scripts, self._shown, self._caller, self._ledger = scripts, shown, caller, ledger
        self._planners = {f: Planner(s, examples.calls_of(f)) for f, s in scripts.items()}
        self._modules = [file for file, script in scripts.items() if is_module(script)]
        self._results: dict[str, list[Result]] = {file: [] for file in scripts}
        self._unread: list[Result] = []
        self._later: dict[str, list[Call]] = {}
        texts = caller.stage.target.texts.values()
        self._prose = "\n".join(text.content for text in texts if text.file.endswith(".md"))

    def note(self, results: Iterable[Result]) -> None:
        """A command or a hook that ran a script counts towards it."""
        for result in results:
            self._unread += [result] * (result.batch.step != "hook")
            kind, name = failure_of(result) or ("", "")
            call = result.call
            if kind == "program" and not call.is_direct and name in call.text.split():
                self._ledger.lacks(kind, name, result.batch.source, call)
                continue
            for file in filter(self._results.__contains__, call.scripts):
                self._results[file].append(result)

    def broken(self) -> set[str]:
        """Scripts that fail in one way whatever they are given, before they have begun."""
        failures = {file: {*map(failure_of, each)} for file, each in self._results.items()}
        return {
            file
            for file, each in failures.items()
            if len(each) == 1 and all(f and f.kind in ("library", "syntax") for f in each)
        } | {
            file
            for file, each in failures.items()
            if ("program", self._scripts[file].interpreter) in each
        }

    def first(self, hooks: Iterable[Batch]) -> list[Batch]:
        """One trial for each, which shows whether more are of use."""
        hooked = [call for batch in hooks for call in batch.calls]
        batches: list[Batch] = []
        for file, planner in self._planners.items():
            if file in self._modules:
                continue
            known = [*planner.examples, *(call for call in hooked if file in call.scripts)]
            shown = {call.arguments for call in known if call.is_in_place and call.is_direct}
            moved = [e for e in planner.examples if e.arguments and e.arguments not in shown]
            calls = [planner.call(each.arguments or "", each.supplies) for each in moved]
            calls = [*filter(planner.is_new, calls), *planner.first_calls()]
            calls = [c for c in calls if c.arguments not in shown or c.stdin != TEXT]
            calls += self._functions(file)
            if calls[MAX_PLANNED:]:
                reason = f"it has over {MAX_PLANNED} subcommands, choices and flags"
                self._ledger.add(file, reason, file, own_code=True)
            self._later[file] = calls[MAX_CALLS:MAX_PLANNED]
            batches.append(self._batch(file, calls[:MAX_CALLS]))
        return batches

    def rest(self) -> list[Batch]:
        broken = self.broken()
        return [self._batch(f, calls) for f, calls in self._later.items() if f not in broken]

    def adapt(self) -> None:
        heard: set[tuple[str, str]] = set()
        for _ in range(ROUNDS):
            unread, self._unread, calls = self._unread, [], dict[str, list[Call]]()
            passed = {r.call.like for rs in self._results.values() for r in rs if _has_passed(r)}
            # A complaint that an earlier round has met with is not met any better now.
            unread = [result for result in unread if _complaint(result) not in heard]
            heard |= set(map(_complaint, unread))
            for result in unread:
                file = "".join(result.call.scripts[:1])
                if (
                    result.call.arguments is not None
                    and result.seconds < SLOW
                    and file in self._scripts
                ):
                    calls.setdefault(file, []).extend(self._adapted(result, passed))
            batches = [self._batch(file, each[: 2 * MAX_CALLS]) for file, each in calls.items()]
            self.note(self._caller.run(batches))

    def serve(self) -> list[Result]:
        """Repeats the calls that waited for a port, and returns the results that this replaces."""
        replaced: list[Result] = []
        for file, results in self._results.items():
            waits = (("stopped", "timeout"), ("stopped", "like"))
            stopped = [each for each in results if failure_of(each) in waits]
            if not any(map(_has_passed, results)):
                # It may have given up waiting.
                stopped += [r for r in results if (failure_of(r) or [""])[0] == "error"][:MAX_CALLS]
            if calls := with_listener(self._scripts[file], stopped):
                results[:] = [each for each in results if each not in stopped]
                self.note(self._caller.run([self._batch(file, calls)]))
                replaced += stopped
        return replaced

    def _adapted(self, result: Result, passed: set[str]) -> list[Call]:
        planner = self._planners[result.call.scripts[0]]
        kind, _ = failure_of(result) or ("", "")
        if kind not in ("", "usage", "error"):
            return []
        calls: list[Call] = []
        if kind == "usage" or result.call.arguments == HELP:
            told = described(result.output, posixpath.basename(planner.script.file))
            is_help = result.call.arguments == HELP
            if is_help or result.call.like not in passed or not result.call.arguments:
                calls += planner.calls(told, again=is_help or result.call.like in passed)
        # One that was given a wrong file may say so, and still end with success.
        is_amiss = kind or re.search(
            r"(?i)error|not (?:a|found|set)|no such|y/n", result.output[:200]
        )
        if is_amiss and result.call.arguments != HELP:
            is_needed = result.call.like not in passed or "--" in (result.call.arguments or "")
            calls += (
                repaired(result, planner, is_stuck=result.call.like not in passed)
                if is_needed or not kind
                else []
            )
        return calls

    def modules(self) -> list[Batch]:
        """Those that no trial has imported are run, which imports them."""
        batches: list[Batch] = []
        for file in self._modules:
            script, planner = self._scripts[file], self._planners[file]
            users = [
                f for f, s in self._scripts.items() if f != file and name_of(script) in s.source
            ]
            runs = {id(r.tried): r.tried for f in users for r in self._results[f] if r.tried}
            is_imported = any(
                traced(tried, re.escape(f'"{script.path}"')) for tried in runs.values()
            )
            calls = self._functions(file)
            calls = calls if is_imported else [planner.call("", Supplies()), *calls]
            batches.append(self._batch(file, calls))
        return batches

    def _functions(self, file: str) -> list[Call]:
        script = self._scripts[file]
        if script.is_material or name_of(script) not in self._prose:
            return []
        calls = function_calls(
            script, "\n".join(s.source for s in self._scripts.values() if s != script)
        )
        is_named = re.search(rf"\b{re.escape(name_of(script))}\b", self._prose)
        if file in self._modules and is_named:
            return calls
        return [call for call in calls if call.label.partition("(")[0] + "(" in self._prose]

    def _batch(self, file: str, calls: Sequence[Call]) -> Batch:
        name = posixpath.basename(file)
        described = _DESCRIPTION.match(self._scripts[file].source[:4000])
        contexts = (
            each.context for each in self._shown if name in each.code and not each.is_warned
        )
        parts = [
            *list(dict.fromkeys(contexts))[:3],
            described[0][:MAX_CONTEXT] if described else "",
        ]
        return Batch(step="script", source=file, context="\n".join(parts).strip(), calls=calls)

    def account(self) -> None:
        outcomes = Outcomes(self._scripts, self._results, self._caller, self._ledger)
        # What a script did cannot be told from a trial that it shared.
        for file in outcomes.lacking():
            results = self._results[file]
            if results and not trials_of(self._scripts[file], results):
                self.note(self._caller.run([self._batch(file, [results[0].call])]))
        for file, results in self._results.items():
            script = self._scripts[file]
            is_run = any(result.batch.step != "script" for result in results)
            users = (s for s in self._scripts.values() if not s.is_material)
            is_used = is_run or any(posixpath.basename(file) in each.source for each in users)
            outcomes.account(file, counts=is_used or not script.is_material)


def _complaint(result: Result) -> tuple[str, str]:
    return result.call.like, re.sub(r"\S*/\S*|\d+", "", last_words(result))


def _has_passed(result: Result) -> bool:
    return result.call.arguments != HELP and failure_of(result) is None
