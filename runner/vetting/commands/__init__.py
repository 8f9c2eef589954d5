"""Tries the commands that a target shows, its scripts and its hooks."""

import re
from itertools import groupby, islice

from ..stage import Stage
from ..trial import Coverage
from .calls import Caller
from .documents import is_document, shown_in
from .filling import Places
from .hooks import hooks_of, said_by
from .leads import unled
from .ledger import Ledger
from .own import OwnScripts
from .probe import absent
from .recipes import recipes_of
from .scripts import scripts_of
from .selection import MAX_LINES, Examples, Selection
from .suite import sample_of, suite_of

WITHOUT_PROBE = 4
"""So many blocks cost less to try than to ask first what they lack."""


def try_commands(stage: Stage) -> Coverage:
    """The target's own code goes first, so that the limit on trials meets it last."""
    scripts = scripts_of(stage.target)
    places, ledger = Places(stage.target, scripts), Ledger(stage)
    caller = Caller(stage)
    aside = unled(stage.target)
    for file in sorted(aside):
        if is_document(text := stage.target.texts[file]) and re.search(r"`|\$ ", text.content):
            ledger.skip("unled", file, file, None)
    suite = suite_of(stage.target, scripts, aside)
    scripts = {file: script for file, script in scripts.items() if script not in suite}
    # Each counts as a line at least, so one more is enough to pass the limit.
    shown = list(islice(shown_in(stage.target, places.is_script, aside), MAX_LINES + 1))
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
    replaced = own.serve()
    results = [result for result in results if result not in replaced]

    rest = selection.batches(others, examples.snippets)
    last = caller.run([*own.modules(), *recipes_of(stage.target), *rest])
    own.note(last)
    caller.run(sample_of(suite, ledger))

    own.account()
    ledger.left_running(caller.tried)
    ledger.shown(r for r in (*results, *last) if r.batch.step != "script" or not r.call.scripts)
    hooked = [result for result in first if result.batch.step == "hook"]
    for batch, each in groupby(hooked, key=lambda result: result.batch):
        ledger.own(batch.context, batch.source, [r for r in each if not r.call.scripts])
    said = list(dict.fromkeys(filter(None, map(said_by, hooked))))
    return Coverage(caller.tried, ledger.untried(), [*prompts, *said])
