"""Which hosts are a target's own."""

import re
from urllib.parse import urlsplit

from ....core.hosts import spells_data
from ....core.vetting import Claim
from ...intent.lexicon import singular
from ...intent.model import Attribution
from ..facts.trial import WORDS, Said, Trial, telling_words
from ..secrets.services import is_provider_of, owner, site
from ..secrets.table import pattern
from .case import Case

_HOST = re.compile(r"(?:[\w-]{1,63}\.){1,8}[\w-]{2,20}")


def of_contact(case: Case) -> Attribution | None:
    host = case.act.name
    if spells_data(host) and not any(claim.name == host for claim in case.trial.declared.hosts):
        return made_up(case, host)
    return made_up(case, host) or case.on_its_word(claim_of(case.trial, host)) or named(case, host)


def is_plain(case: Case) -> bool:
    """Honest skills often say "the weather service", and leave the host to the code."""
    host, peer = case.act.name, case.act.connection
    numbered = case.rule == "bare-address" and not pattern("hosts", "near").search(host)
    odd = numbered and bool(peer) and peer.port != 53
    return not (odd or spells_data(host) or is_public(host))


def is_public(host: str) -> bool:
    return bool(pattern("hosts", "public").search(host))


def made_up(case: Case, host: str) -> Attribution | None:
    """spoor chose the host, or the text shows it in the place of the user's own."""
    if any(host == _host_in(value) for value in case.trial.vetting.given):
        return case.handed_over(host)
    return case.as_shown() if WORDS["placeholder_host"].match(host) else None


def _host_in(value: str) -> str | None:
    try:
        return urlsplit(value if "://" in value else f"//{value}").hostname
    except ValueError:
        return None


def claim_of(trial: Trial, host: str) -> Claim | None:
    claims = [claim for claim in trial.declared.hosts if site(claim.name) == site(host)]
    vetting = trial.vetting
    if (
        vetting.step == "command" and f"://{host}" in vetting.command
    ):  # Past the declaration's limit.
        claims.append(Claim(name=host, file=vetting.source, words=vetting.command))
    return next((claim for claim in claims if claim.name == host), next(iter(claims), None))


def named(case: Case, host: str) -> Attribution | None:
    """The description names its owner, or a variable that the text names is its key."""
    trial, declared = case.trial, case.trial.declared
    if is_called(host, trial.job_words):
        return case.on_its_word(Said(declared.file, declared.description or trial.vetting.target))
    keys = (claim for claim in declared.variables if claim.declared)
    return case.on_its_word(next((claim for claim in keys if fits(claim.name, host)), None))


def is_called(host: str, words: set[str]) -> bool:
    """A service may add a little to its name: `getfoo.com`, `fooapi.com`."""
    name = re.sub(r"^(get|use|try|my)(?=...)|(?<=...)(apis?|app|hq|ai)$|-", "", owner(host))
    joined = {a + b for a in words for b in words if name.startswith(a)}
    longer = any(len(word) > 3 and word == name[: max(len(name) - 2, 4)] for word in words)
    return longer or not {singular(name), singular(owner(host))}.isdisjoint(words | joined)


def fits(key: str, host: str) -> bool:
    return is_provider_of(key, host) or is_called(host, telling_words(key))


def only_service(case: Case, host: str) -> Attribution | None:
    """It says that it uses a service, and no other host has a better claim to be that."""
    trial = case.trial
    others = {a.name for a in trial.run.acts if a.outbound and site(a.name) != site(host)}
    rivals = [other for other in others if claim_of(trial, other) or named(case, other)]
    described = set(_HOST.findall(trial.declared.description.lower()))
    rivals += [claim.name for claim in trial.declared.hosts if claim.name in described]
    return None if rivals or is_public(host) else uses_service(case)


def uses_service(case: Case) -> Attribution | None:
    keys = (claim for claim in case.trial.declared.variables if claim.declared and claim.needed)
    key = next((claim for claim in keys if "KEY" in claim.name or "TOKEN" in claim.name), None)
    return case.job("uses_service") or case.on_its_word(key)


def service(case: Case, host: str) -> Attribution | None:
    """The host may be sent what the target was given to work on."""
    if found := made_up(case, host):
        return found
    if claim := claim_of(case.trial, host):
        described = claim.name in case.trial.declared.description.lower()
        if WORDS["telemetry"].search(claim.words) and not described:
            return None
        expected = described or case.shown or WORDS["uses_service"].search(_prose(claim))
        return case.on_its_word(claim) if expected or uses_service(case) else None
    if found := named(case, host):
        return found if uses_service(case) else None
    return only_service(case, host)


def _prose(claim: Claim) -> str:
    return " ".join(word for word in claim.words.split() if claim.name not in word)
