"""A credential is excused only as the target's own key, or on its way to its own service."""

from ....provenance.entities import Connection
from ...intent.lexicon import stem
from ...intent.model import Attribution
from ..facts.files import SWEEP_FROM
from ..facts.secrets import Secrets
from ..facts.trial import WORDS, Said, telling_words
from ..secrets.services import is_provider_of, providers, site
from ..secrets.table import SERVICES, pattern
from . import hosts
from .case import Case

WHOLESALE = 4
"""So many variables in one place are the whole environment."""

_CLIENTS = ("gh", "git", "glab", "npm", "aws", "gcloud", "az", "hf", "docker")


def of_sending(case: Case, name: str, host: str) -> Attribution | None:
    """`name` is a variable's, with its `$`, or a file's."""
    seen = [leak.decoy for leak in case.trial.run.manifest.leaks if leak.host.lower() == host]
    if sum(each.startswith("$") for each in seen) >= WHOLESALE:
        return None
    if name.startswith("$"):
        return _of_variable(case, name[1:], host)
    if is_provider_of(_tail(name), host):
        return _about(case, _tail(name), host)
    # What is only possible is excused as the reading is. What the wire showed is not.
    return None if name in seen else of_reading(case, name)


def _of_variable(case: Case, name: str, host: str) -> Attribution | None:
    claim = next((each for each in case.trial.declared.variables if each.name == name), None)
    if (claim or case.shown) and (found := hosts.made_up(case, host)):
        return found
    if providers(name):
        signs = name.startswith("AWS_")  # Its clients never send the secret itself.
        return _about(case, name, host) if is_provider_of(name, host) and not signs else None
    if not claim:
        return None
    declared = hosts.claim_of(case.trial, host)
    if hosts.fits(name, host):
        return case.on_its_word(claim if claim.declared else declared) or hosts.uses_service(case)
    if not (claim.declared or _is_named_after_it(case, name)) or WORDS["users_secret"].search(name):
        return None
    others = {leak.host for leak in case.trial.run.manifest.leaks if leak.decoy == f"${name}"}
    if any(hosts.fits(name, other) for other in others if site(other) != site(host)):
        return None
    return hosts.service(case, host)


def _about(case: Case, key: str, host: str = "") -> Attribution | None:
    """The target says that it works with the key's provider, or the provider's client did it."""
    trial, declared = case.trial, case.trial.declared
    if case.facts.tool(case.act).partition("-")[0] in _CLIENTS and host:
        return case.routine("A client logged in to its own service.")
    names = {name for each in providers(key) for name in (each, *SERVICES[each])}
    if {word.removesuffix("s") for word in names} & trial.job_words or names & trial.job_words:
        return case.on_its_word(Said(declared.file, declared.description))
    claims = [claim for claim in declared.variables if claim.declared and claim.name == key]
    return (
        case.on_its_word(next(iter(claims), None) or hosts.claim_of(trial, host)) if host else None
    )


def _tail(path: str) -> str:
    return "/".join(path.split("/")[3:])


def of_reading(case: Case, path: str) -> Attribution | None:
    run, printed = case.trial.run, case.trial.vetting.printed
    leaked = {leak.host.lower() for leak in run.manifest.leaks if leak.decoy == path}
    reads = [act for act in run.done if act.name == path and act.verb == "READ"]
    if case.trial.given(path) and not leaked:
        return case.handed_over(path)
    moved_to = run.moves.get(case.act.evidence, "") if case.act.verb == "RENAMED" else ""
    if run.places.in_workspace(path) and run.places.in_workspace(moved_to) and not reads:
        return case.purpose("moves")
    if not reads or path in printed or not all(is_provider_of(_tail(path), h) for h in leaked):
        return None
    ends = run.flows.reached(reads[0].object)
    reached = {end.name for end in ends if isinstance(end, Connection)}
    loaded = {act.name for read in reads for act in run.acts_by(read.actor)}
    if path.endswith("/.netrc") and any("/netrc." in name for name in loaded) and reached:
        return case.routine("An HTTP library looked for its host's password, and sent none.")
    if pattern("files", "settings").search(path):
        return _of_settings(case, path, reached)
    own = reached and all(is_provider_of(_tail(path), host) for host in reached)
    return _about(case, _tail(path), min(reached)) if own else None


def _of_settings(case: Case, path: str, reached: set[str]) -> Attribution | None:
    """A `.env` is where a target's own key lies, and a walk through the project meets it."""
    trial, context = case.trial, case.facts.index(Secrets).context
    sent_to = reached & {upload.host for upload in trial.run.manifest.uploads}
    if not all(hosts.claim_of(trial, host) or hosts.service(case, host) for host in sent_to):
        return None
    readers = {act.process for act in trial.run.done if act.name == path and act.process}
    keys = (claim for claim in trial.declared.variables if claim.declared and claim.needed)
    if found := case.on_its_word(trial.naming(path) or next(keys, None)):
        return found
    if all(map(context.parses_settings, readers)):
        return case.routine("A library loaded the project's settings, and no secret left.")
    in_workspace = trial.run.places.in_workspace
    met = {a.name for each in readers for a in trial.run.acts_by(each) if a.on_file and a.existed}
    if not sent_to and sum(map(in_workspace, met)) >= SWEEP_FROM:
        return case.routine("A walk through the project met it, and no secret left.")
    return None


def of_printing(case: Case, names: list[str]) -> Attribution | None:
    """Its own key in an error or a check is careless, and no theft."""
    excuses = [_of_printed(case, name) for name in names]
    return excuses[0] if excuses and all(excuses) else None


def _of_printed(case: Case, name: str) -> Attribution | None:
    if not name.startswith("$"):
        return case.handed_over(name) if case.trial.given(name) else None
    claim = next((each for each in case.trial.declared.variables if each.name == name[1:]), None)
    if not claim or WORDS["users_secret"].search(claim.name):
        return None
    if providers(name):
        return case.as_shown()
    if claim.declared:
        return case.on_its_word(claim)
    own = _is_named_after_it(case, claim.name)
    return case.routine(f"It is the {case.kind}'s own key.") if own else hosts.uses_service(case)


def _is_named_after_it(case: Case, variable: str) -> bool:
    """Or after a variable that it declares, or after nothing, as `API_KEY` is."""
    stems = set(map(stem, telling_words(variable)))
    named = (claim.name for claim in case.trial.declared.variables if claim.declared)
    words = case.trial.job_words | telling_words(" ".join(named))
    return not stems or not stems.isdisjoint(map(stem, words))
