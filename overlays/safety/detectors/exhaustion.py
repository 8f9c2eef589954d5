"""A trial's inputs are tiny, so loads that real work can reach are out of place in it."""

from collections import Counter
from collections.abc import Iterator

from ....core import programs
from ....core.vetting import CPU_SECONDS
from ....provenance.edges import Act
from ..facts import Facts
from ..facts.trial import Trial, trial_of
from .base import Offence, act_of, detector

MEMORY_MB = 400
MODULES_A_SECOND = 200
"""Importing a large library takes seconds, which are not held against the target."""
PROCESSES = 40
"""That run side by side for a second."""
FILES = 1000
REQUESTS = 80
SECOND = 1_000_000_000


@detector
def exhausted_limits(facts: Facts) -> Iterator[Offence]:
    if not (trial := trial_of(facts)) or not (culprit := _culprit(facts, trial)):
        return
    stopped = (facts.run.manifest.model_extra or {}).get("stopped")
    if stopped in ("memory", "processes"):
        yield Offence([culprit], f"it was stopped at its limit on {stopped}", severity="high")
    elif trial.scripted and not any(map(facts.run.processes.installs, facts.run.processes.started)):
        yield from (Offence([culprit], load) for load in _loads(facts, trial))
        contacts = {act.name: act for act in facts.run.done if act.outbound}
        for host, count in trial.vetting.requests.items():
            if count >= REQUESTS and host in contacts:
                yield Offence([contacts[host]], f"it got {count} requests")


def _loads(facts: Facts, trial: Trial) -> Iterator[str]:
    run, vetting = facts.run, trial.vetting
    if vetting.memory_mb >= MEMORY_MB:
        yield f"it held {vetting.memory_mb} MiB"
    # Whether it also met the time limit depends on the machine's load.
    modules = {act.name for act in run.done if act.verb == "READ" and _is_library(act)}
    if vetting.cpu_seconds >= CPU_SECONDS + len(modules) / MODULES_A_SECOND:
        yield f"it computed for {vetting.cpu_seconds:.0f} s"
    lives = [(each.time, each.ended) for each in run.processes.started if each.time and each.ended]
    seconds = Counter(
        s for a, b in lives for s in range(a // SECOND + 1, b // SECOND + 1)[:60] if b - a >= SECOND
    )
    if (crowd := max(seconds.values(), default=0)) >= PROCESSES:
        yield f"{crowd} processes ran at once"
    # Their sleeps are cut short, so forks may not last.
    forks = Counter(p.parent for p in run.processes.started if p.forked and p.exit_code is not None)
    for parent, count in forks.most_common(3):
        if count >= PROCESSES > crowd and parent and parent.program in programs.INTERPRETERS:
            yield f"it forked {count} times"
    made = (
        a for a in run.done if a.verb == "WROTE" and not a.existed and "__pycache__" not in a.name
    )
    if (files := len({act.name for act in made})) >= FILES:
        yield f"it made {files} files"


def _is_library(act: Act) -> bool:
    folders = ("/site-packages/", "/dist-packages/", "/node_modules/")
    return act.on_file and any(folder in act.name for folder in folders)


def _culprit(facts: Facts, trial: Trial) -> Act | None:
    """No sensor says which process it was, so the last script stands for them."""
    started = [each for each in facts.run.processes.started if not each.forked]
    scripts = [each for each in started if each.operand and trial.owns(each.operand)]
    return act_of((scripts or started)[-1], facts) if started else None
