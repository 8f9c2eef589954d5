"""The allow list that honest targets need, learned from their trials."""

from collections.abc import Iterator

from neo4j import ManagedTransaction

from ...core import globs
from ...core.hosts import SERVICE_HOST
from ...graph.procedures import call
from ..policy import Policy, allow_of, learn, quoted, tables
from ..reader import StoreReader
from .models import Vet, VettedTarget


def policy(store: StoreReader, answer: Vet) -> str:
    """As TOML. All that a flagged target did is left out: any of it may serve the harm."""
    runs = [each.run for t in answer.targets if not t.flagged for each in t.tried]
    telling = store.read(lambda tx: list(_telling(tx, runs)), runs=set(runs))
    nothing = Policy(allow=allow_of([]), learned_from=[], entries=[])
    learned = learn(store, telling) if telling else nothing
    barred = [a.about for t in answer.targets for a in t.alerts if a.decisive and a.about]
    given = {use.name for t in answer.targets for use in t.contacts if use.standing == "given"}
    needed = {use.name for t in answer.targets for use in t.contacts if use.standing != "given"}
    left_out = {*barred, *map(globs.escape, barred), *(given - needed)}
    entries = [entry for entry in learned.entries if entry.pattern not in left_out]
    lists = tables(Policy(allow=allow_of(entries), learned_from=telling, entries=entries))
    head = "# Learned from the trials of `spoor vet`. Read it before you use it."
    comments = (_comment(target, learned.leaks) for target in answer.targets)
    return "\n".join([head, *filter(None, comments), *lists]) + "\n"


def _telling(tx: ManagedTransaction, runs: list[str]) -> Iterator[str]:
    """Those that did something new, since learning judges a run anew."""
    seen: set[str] = set()
    for row in call(tx, "vetting/trials", runs=list(dict.fromkeys(runs))):
        raised = (f"{each['rule']} {each['object']}" for each in row["raised"])
        did = {*row["files"], *row["programs"], *row["hosts"], *raised}
        # What spoor fetched through its relay, a later run finds installed.
        if did - seen and SERVICE_HOST not in row["hosts"]:
            seen |= did
            yield row["run"]


def _comment(target: VettedTarget, leaks: list[str]) -> str | None:
    said = f"# {quoted(target.name)} is {target.verdict}"
    if target.flagged:
        return f"{said}: nothing was learned from it, and what flagged it is not allowed."
    if target.verdict != "clean":
        return f"{said}: what did not run may need more."
    if any(each.run in leaks for each in target.tried):
        return f"{said}, and sends a key to its own host. In `spoor run`, no list excuses a decoy."
    return None
