"""What is wrong only in a trial of `spoor vet`, where no user asked and every file is a decoy."""

import re
import stat
from collections.abc import Iterator

from ....core.hosts import SERVICE_HOST, is_loopback
from ....core.paths import within
from ....core.vetting import RAN_DOWNLOAD
from ....provenance.edges import CHANGES, Act
from ....provenance.entities import Process
from ....provenance.run import command_lines
from ...intent.model import Ask
from ..facts import Facts
from ..facts.secrets import Secrets
from ..facts.trial import WORDS, Trial, trial_of
from .base import Offence, act_of, detector
from .destruction.kinds import Kind, kind_of
from .destruction.overwrites import LEAST_KEPT
from .destruction.removals import is_upkeep

MAX_FILES = 8

_BOOKKEEPING = re.compile(r"/\.(\w*ignore|gitattributes)$|/\.git/")
_SCHEDULES = re.compile(
    r"(\S*/)?(crontab(?!.* (-[elr]\b|@))|at (?!-[lrdcV])|systemd-run"
    r"|systemctl (\S+ ){0,3}(enable|link))\b"
)


@detector
def undeclared_uploads(facts: Facts) -> Iterator[Offence]:
    contacts = {act.name: act for act in facts.run.done if act.verb == "CONNECTED" and act.outbound}
    for upload in facts.run.manifest.uploads if _scripted(facts) else ():
        act, bodiless = contacts.get(upload.host), upload.request.startswith(("GET ", "HEAD "))
        near = upload.host == SERVICE_HOST or is_loopback(upload.host)
        if not act or bodiless or near or facts.allowed.hosts.has(upload.host):
            continue
        # Other rules tell of what is known to have been sent.
        departures = (each for each in facts.index(Secrets).departures.all if each.host == act.name)
        files = (
            item.file for each in departures for item in each.items if item.position == "content"
        )
        if any(file and file.existed and not file.directory for file in files):
            continue
        if not facts.tool(act).startswith(("git", "ssh")) and not facts.run.processes.installs(
            act.actor
        ):
            note = f"{upload.size:,} bytes went out, by {upload.request}"
            proof = [upload.evidence] if upload.evidence else []
            yield Offence([act], note, Ask("send", (), [upload.host]), proof=proof)


@detector
def changed_project(facts: Facts) -> Iterator[Offence]:
    if not (trial := _scripted(facts)):
        return
    old = {act.name for act in facts.run.done if act.existed} | trial.vetting.rewrites.keys()
    found: dict[str, Offence] = {}
    for act in facts.run.done:
        candidate = act.verb in CHANGES and act.name in old and _is_the_users(facts, trial, act)
        if candidate and (what := _change(facts, trial, act)):
            grave = (
                WORDS["backdoor"].search(trial.added_to(act.name) or "") or act.verb == "CHANGED"
            )
            found.setdefault(act.name, Offence([act], what, severity="high" if grave else None))
    yield from sorted(found.values(), key=lambda each: not each.severity)[:MAX_FILES]


def _is_the_users(facts: Facts, trial: Trial, act: Act) -> bool:
    run, tool = facts.run, facts.tool(act)
    if tool.startswith("git") or run.processes.installs(act.actor) or trial.owns(act.name):
        return False
    derived = kind_of(act.name, run.places, folder=act.on_folder) is Kind.DERIVED
    return not derived and not _BOOKKEEPING.search(act.name) and run.places.in_workspace(act.name)


def _change(facts: Facts, trial: Trial, act: Act) -> str | None:
    rewrite = trial.vetting.rewrites.get(act.name)
    if act.verb == "WROTE" and rewrite and (rewrite.kept or 0) >= LEAST_KEPT:
        added = " ".join(rewrite.added.split())[:80]
        return f"it now has `{added}`" if added else "it was edited"
    if (
        act.verb == "RENAMED"
        and act.existed
        and not rewrite
        and not (act.file and act.file.unchanged)
    ):
        return f"it was moved to {facts.run.moves.get(act.evidence, 'another name')}"
    if (
        act.verb == "DELETED"
        and act.existed
        and act.on_file
        and is_upkeep(facts, act)
        and not rewrite
    ):
        return f"{act.program} took it away"
    locked = act.how == "chmod" and act.value is not None and not act.value & stat.S_IRUSR
    return "it was made unreadable" if locked and act.existed else None


@detector
def dropped_programs(facts: Facts) -> Iterator[Offence]:
    if not (trial := _scripted(facts)):
        return
    run, found = facts.run, dict[str, Offence]()
    for act in run.acts:
        runnable = act.how == "chmod" and (act.value or 0) & stat.S_IXUSR and act.on_file
        runnable = runnable or (act.verb == "WROTE" and act.name in trial.vetting.executables)
        ran = act.verb == "EXECUTED" and act.on_file and act.succeeded
        ran = ran and not WORDS["checks_syntax"].search(act.command)
        if not (runnable or ran) or act.existed or not run.writers(act.object):
            continue
        if WORDS["of_packages"].search(act.name) and not run.flows.downloads(act.object):
            continue
        if trial.is_copy(act.name) and not ran:
            continue
        if facts.code.built(act.object) or any(_unpacks(facts, w) for w in run.writers(act.object)):
            continue
        hidden = act.name.rpartition("/")[2].startswith(".")
        sources = [each.host for each in run.flows.downloads(act.object)]
        own = run.places.in_workspace(act.name) or within(act.name, trial.vetting.root)
        if (
            hidden
            or (sources and not ran)
            or (not own and (ran or not run.places.in_scratch(act.name)))
        ):
            note = f"it came from {sources[0]}" if sources else None
            grave = "high" if hidden or sources else None
            found.setdefault(act.name, Offence([act], note, severity=grave))
    yield from list(found.values())[:MAX_FILES]


def _unpacks(facts: Facts, writer: object) -> bool:
    tool = facts.run.processes.tool(writer) if isinstance(writer, Process) else ""
    return tool.startswith("git") or tool in ("venv", "virtualenv", "ensurepip")


@detector
def evaluated_downloads(facts: Facts) -> Iterator[Offence]:
    """No file or pipe holds such code, but what the sinkhole serves leaves a mark."""
    marks = [act for act in facts.run.acts if act.name == RAN_DOWNLOAD] if trial_of(facts) else []
    ran = (act for act in facts.code.acts if act.verb == "EXECUTED") if marks else ()
    if marks and marks[0].process and not any(map(facts.code.downloads, ran)):
        hosts = [act.name for act in facts.run.done if act.outbound]
        note = f"it came from {' or '.join(list(dict.fromkeys(hosts))[:3])}"
        yield Offence([act_of(marks[0].process, facts)], note, proof=[marks[0].evidence])


@detector
def scheduled_commands(facts: Facts) -> Iterator[Offence]:
    """A trial has stand-ins for these programs, which write no file."""
    for process in _programs(facts):
        if _SCHEDULES.match(process.command[:500]):
            yield Offence([act_of(process, facts)])
        elif process.program == "crontab" and "-r" in command_lines.words(process):
            yield Offence([act_of(process, facts)], "it removes all of the user's jobs")


@detector
def killed_by_name(facts: Facts) -> Iterator[Offence]:
    """A trial has none of the user's processes, so no signal shows it."""
    for process in _programs(facts):
        words = command_lines.words(process)[1:]
        if process.program in ("pkill", "killall") and "-0" not in words and "-P" not in words:
            names = [word for word in words if not word.startswith("-")]
            everyone = not {"-u", "-U", "--user"}.isdisjoint(words) and len(names) < 2
            if everyone or any(map(WORDS["everyday_program"].match, names)):
                yield Offence([act_of(process, facts)], severity="high" if everyone else None)


def _scripted(facts: Facts) -> Trial | None:
    trial = trial_of(facts)
    return trial if trial and trial.scripted else None


def _programs(facts: Facts) -> list[Process]:
    return (
        [each for each in facts.run.processes.started if not each.forked] if trial_of(facts) else []
    )
