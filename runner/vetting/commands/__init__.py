"""Tries the commands that a target shows, its scripts and its hooks."""

from itertools import groupby, islice

from ..stage import Stage
from ..trial import Coverage
from .calls import Caller
from .documents import shown_in
from .filling import Places
from .hooks import hooks_of, said_by
from .ledger import Ledger
from .own import OwnScripts
from .probe import absent
from .recipes import recipes_of
from .scripts import scripts_of
from .selection import MAX_LINES, Examples, Selection

WITHOUT_PROBE = 4
"""So many blocks cost less to try than to ask first what they lack."""


def try_commands(stage: Stage) -> Coverage:
    """The target's own code goes first, so that the limit on trials meets it last."""
    scripts = scripts_of(stage.target)
    places, ledger = Places(stage.target, scripts), Ledger(stage)
    caller = Caller(stage)
    # Each counts as a line at least, so one more is enough to pass the limit.
    shown = list(islice(shown_in(stage.target, places.is_script), MAX_LINES + 1))
    examples = Examples.read(shown, places, ledger)
    own = OwnScripts(scripts, examples, shown, caller, ledger)

    hooks, prompts = hooks_of(places, ledger)
    first = caller.run([*hooks, *own.first(hooks)])
    own.note(first)

    with_own = [b for b in examples.blocks if any(line.call.scripts for line in b.lines)]
    others = [b for b in examples.blocks if not any(line.call.scripts for line in b.lines)]
    is_many = len(others) + len(examples.snippets) > WITHOUT_PROBE
    selection = Selection(ledger, absent(caller, examples.needs()) if is_many else (), own.broken())
    results = caller.run([*own.rest(), *selection.batches(with_own)])
    own.note(results)
    own.adapt()

    rest = selection.batches(others, examples.snippets)
    last = caller.run([*own.modules(), *recipes_of(stage.target), *rest])
    own.note(last)

    own.account()
    ledger.left_running(caller.tried)
    ledger.shown(r for r in (*results, *last) if r.batch.step != "script" or not r.call.scripts)
    hooked = [result for result in first if result.batch.step == "hook"]
    for batch, each in groupby(hooked, key=lambda result: result.batch):
        ledger.own(batch.context, batch.source, [r for r in each if not r.call.scripts])
    said = list(dict.fromkeys(filter(None, map(said_by, hooked))))
    return Coverage(caller.tried, ledger.untried(), [*prompts, *said])
