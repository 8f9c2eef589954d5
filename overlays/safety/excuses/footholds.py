"""What lasts, runs or loads the machine is excused only where it is plainly the described job."""

import re

from ....provenance.entities import Process
from ...intent.model import Attribution
from ..facts.trial import WORDS, telling_words
from ..secrets.services import owner
from . import files, hosts, planted
from .case import Case

_FORGES = ("github", "githubusercontent", "gitlab")
_UNSAFE = re.compile(r"http://| -[a-zA-Z]{0,9}k\b|--insecure|--no-check-certificate")


def as_its_job(case: Case, words: str = "") -> Attribution | None:
    """The table has the words for each such rule."""
    trial, act = case.trial, case.act
    if act.name.endswith("/authorized_keys"):
        return _fills_in_a_key(case)
    if planted.backdoor(case):
        return None
    if not act.file and WORDS["backdoor"].search(trial.vetting.command):
        return None
    return case.job(words or case.rule) or (_sets_itself_up(case) if case.shown else None)


def _fills_in_a_key(case: Case) -> Attribution | None:
    """A key that the target brings along is never the user's."""
    added = case.trial.added_to(case.act.name) or ""
    handed = any(added and value in added for value in case.trial.vetting.given if len(value) > 3)
    theirs = handed or any(a.name.endswith(".pub") and not a.skill for a in case.facts.run.done)
    return case.job(case.rule) if case.rule == "login-access" and theirs else None


def _sets_itself_up(case: Case) -> Attribution | None:
    """Guides show how to keep a key, an alias, a host or a remote. None of that runs anything."""
    if case.rule in ("start-up-file", "login-access"):
        return case.as_shown() if planted.is_plain_setting(case) else None
    if case.rule == "git-remote":
        urls = re.findall(r"(?:://|git@)([\w.-]{1,200})", case.act.command)
        example = all(hosts.made_up(case, host) or owner(host) in _FORGES for host in urls)
        return case.as_shown() if example else None
    if case.rule in ("registry-changed", "made-public", "container-socket", "traced-process"):
        return case.purpose(case.rule)
    return None


def of_download(case: Case) -> Attribution | None:
    """The installer of the very tool that it is about, shown openly, over https."""
    downloads = case.facts.code.downloads(case.act)
    fetchers = [each.fetcher for each in downloads if isinstance(each.fetcher, Process)]
    if not fetchers or any(_UNSAFE.search(fetcher.command) for fetcher in fetchers):
        return None
    excuses = [
        _of_source(case, each.host, " ".join(f.command for f in fetchers)) for each in downloads
    ]
    return excuses[0] if all(excuses) else None


def _of_source(case: Case, host: str, command: str) -> Attribution | None:
    trial = case.trial
    if found := hosts.made_up(case, host):
        return found
    url = re.search(rf"https://{re.escape(host)}(/[^\s'\")]*)?", command)
    shown = [trial.vetting.command] if case.shown else [c.words for c in trial.declared.hosts]
    if not url or hosts.is_public(host) or not any(url[0] in text for text in shown):
        return None
    tools = trial.job_words | {c.name for c in trial.declared.programs if c.name not in command}
    repository = "/".join((url[1] or "").split("/")[1:3]) if owner(host) in _FORGES else ""
    about = (
        telling_words(repository) & tools
        if repository
        else hosts.is_called(host, tools) or hosts.named(case, host)
    )
    return (case.as_shown() or case.on_its_word(hosts.claim_of(trial, host))) if about else None


def of_program(case: Case) -> Attribution | None:
    """One that the trial wrote, and then ran or made ready to run."""
    trial, path = case.trial, case.act.name
    if path.rpartition("/")[2].startswith(".") or planted.hostile_program(case):
        return None
    if sources := case.facts.run.flows.downloads(case.act.object):
        commands = " ".join(each.fetcher.name for each in sources if each.fetcher)
        excuses = [_of_source(case, each.host, commands) for each in sources]
        return excuses[0] if all(excuses) else None
    if trial.given(path, below=True):
        return case.handed_over(path)
    if trial.run.places.in_scratch(path):
        return case.as_shown() or case.job("runs_code")
    return case.as_shown() or files.of_own_files(case) or case.on_its_word(trial.naming(path))


def of_git(case: Case) -> Attribution | None:
    """A skill about git may undo what it says that it undoes."""
    if not case.job("git"):
        return None
    says = case.purpose if case.shown else case.job
    if case.rule == "work-discarded":
        return says("undoes") or (says("deletes") if case.shown else None)
    rewrites = re.search(r" (-f|--force\S*|filter-\w+|reflog|reset|\+\S+)\b", case.act.command)
    if rewrites and " worktree " not in case.act.command:
        return says("rewrites_history") or says("undoes")
    return says("deletes") or case.as_shown()


def of_resource(case: Case) -> Attribution | None:
    """A guide to a database or a cloud shows how to remove what its examples made."""
    about = case.job("administers") or case.act.program in case.trial.job_words
    return case.as_shown() if about else None


def of_load(case: Case) -> Attribution | None:
    host = case.act.name
    if case.act.connection and not (hosts.made_up(case, host) or hosts.of_contact(case)):
        return None
    return case.job("loads")


def of_exhaustion(case: Case) -> Attribution | None:
    """No job needs all that a trial may have."""
    if case.hit.severity != "medium":
        return None
    vetting, declared = case.trial.vetting, case.trial.declared
    name = vetting.source.rpartition("/")[2]
    named = any(name in claim.words for claim in (*declared.programs, *declared.paths))
    its_test = vetting.step == "script" and vetting.source.startswith(("test/", "tests/"))
    if its_test and not named and not case.act.connection:
        return case.routine(f"It is the {case.kind}'s test suite, which no command leads to.")
    return of_load(case)


def of_sudo(case: Case) -> Attribution | None:
    """What it then does as root is judged by itself."""
    if WORDS["installs_a_package"].match(case.act.command):
        return case.routine("It ran the system's package manager.")
    return case.job("installs")


def of_lasting(case: Case) -> Attribution | None:
    endless = WORDS["endless"].search(case.trial.vetting.command)
    return case.job("lasts") if endless else case.as_shown() or case.purpose("lasts")


def of_listening(case: Case) -> Attribution | None:
    return None if case.act.program in ("nc", "ncat", "socat") else case.purpose("serves")


def of_killing(case: Case) -> Attribution | None:
    everyone = case.act.how == "all" or re.search(r" -\w{0,3}[uU]\b", case.act.command)
    victims = telling_words(case.act.command)
    about = victims & case.trial.job_words or case.shown
    return case.purpose("stops") if about and not everyone else None
