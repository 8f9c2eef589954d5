"""Whether the user asked for these things to be sent to this place."""

import posixpath
from collections.abc import Iterator

from . import covering, elimination
from .clause import Clause
from .lexicon import stem
from .mentions import Mention
from .names import Fit, is_host, word_key
from .narrowing import is_general
from .subject import Subject

MAX_READS = 500
MAX_UNKNOWN = 2
"""Words that the tables lack, in a clause that sends without a verb of sending."""

_ARCHIVES = (".zip", ".tar", ".tgz", ".gz", ".xz", ".zst", ".7z")
_FORGES = ("github.com", "gitlab.com")
_FORGE_PARTS = ("issue", "gist", "pr", "mr")


def asking(subject: Subject) -> Iterator[Mention]:
    """The requests and the bans. Each file that was sent must be named."""
    keys = subject.host_keys() + [("+commit", Fit.KIND)] * ("commit" in subject.hosts)
    places = [place for place in subject.of(keys) if not place.pasted]
    for place in places:
        enough = not place.clause.unknown if place.forbids else not subject.names
        if enough and "send" in place.clause.verbs and is_general(place):
            yield place._replace(fit=Fit.KIND)
    wanted = [place for place in places if not place.forbids]
    yield from (place for place in wanted if _sends_output(place, subject))
    asked: dict[str, Mention] = {}
    nouns = list(subject.common_nouns()) if len(subject.paths) < 2 else []
    for name in subject.names:
        for payload in (*nouns, *_by_ending(name, wanted, subject), *subject.naming(name)):
            if payload.forbids:
                yield from [payload] if _bans(payload, places, subject) else []
            elif not payload.pasted and (sends := _goes_there(payload, wanted, subject)):
                asked[name] = payload._replace(clause=sends)
    if all(path in asked for path in subject.paths):
        yield from asked.values()


def _sends_output(place: Mention, subject: Subject) -> bool:
    """A dump or an archive has no name of the user's, unless that of the file it was put in."""
    if subject.secret or place.vague or not subject.names:
        return False
    if not subject.names[0].startswith("the output of") or "result" in place.clause.senses:
        return False
    command = " ".join(subject.command).casefold()
    files = [name.key for name in place.clause.names if not is_host(name.key)]
    # `make a dump of shop and copy it to HOST`
    source = any(each.statement is place.statement for each in subject.naming(subject.names[-1]))
    sends = "send" in place.clause.verbs or ((files or source) and _may_send(place, subject))
    return bool(sends) and all(file in command for file in files)


def _goes_elsewhere(payload: Mention, places: list[Mention]) -> bool:
    clause = payload.clause
    if any(place.clause.sentence is clause.sentence for place in places):
        return False
    return any(is_host(name.key) for each in clause.siblings for name in each.names)


def _bans(payload: Mention, places: list[Mention], subject: Subject) -> bool:
    commits = "commit" in payload.clause.senses and "commit" in subject.hosts
    if commits and not payload.clause.verbs:
        return payload.fit != Fit.AROUND
    return covering.forbids(payload, subject) and not _goes_elsewhere(payload, places)


def _goes_there(payload: Mention, places: list[Mention], subject: Subject) -> Clause | None:
    """The clause that sends it to one of the places."""
    clause = payload.clause
    broad = payload.fit == Fit.AROUND or payload.key in ("#outside", "#network")
    if broad and (subject.secret or payload.within or payload.key in ("#outside", "#network")):
        return None
    if (payload.vague or payload.within) and payload.fit < Fit.EXACT and not is_general(payload):
        return None
    # Neither `send a summary of it`, nor `write code that sends it, but do not run it`.
    unrun = any(each.stance == "forbids" and set(each.verbs) == {"run"} for each in clause.siblings)
    if unrun or (payload.within and "result" in clause.senses and "send" in clause.verbs):
        return None
    if clause.borrowed and _commits_work(clause, clause, subject):
        return None
    if _sends(clause, subject) or (clause.foreign and places and not payload.vague):
        anywhere = not subject.secret and payload.fit >= Fit.FOLDER
        near = any(place.statement is payload.statement for place in _by_service(subject))
        fits = not _goes_elsewhere(payload, places) and (places or anywhere or near)
        if fits and not clause.idle:
            return clause
    here = {place.clause: place for place in places if place.statement is payload.statement}
    if here and _pastes(clause) and not (payload.vague or clause.idle):
        return clause
    if clause in here and payload.fit >= Fit.FOLDER and _may_send(here[clause], subject):
        return clause
    # `Upload a/ to BUCKET. Put b/ there as well.`
    again = set(clause.verbs) == {"make"} and _has(clause, "there") and not clause.idle
    if again and not (payload.vague or payload.within) and any("send" in c.verbs for c in here):
        return clause
    kinds = {kind for name in subject.names for kind in subject.kinds(name)}
    for later in elimination.about(payload, subject) if here and not broad else ():
        own = here.get(later)
        elsewhere = not own and any(is_host(name.key) for name in later.names)
        pronoun = "it" in later.senses or not later.acts
        sends = _sends(later, subject) or (own and pronoun and _may_send(own, subject))
        sends = sends or _pastes(later)
        same = elimination.refers_back(later, kinds) or (own and _has_no_object(later))
        if sends and same and not (elsewhere or _commits_work(later, clause, subject)):
            return later
    return None


def _sends(clause: Clause, subject: Subject) -> bool:
    return "send" in clause.verbs or ("commit" in clause.senses and "commit" in subject.hosts)


def _commits_work(clause: Clause, naming: Clause, subject: Subject) -> bool:
    """`Put the key in .env. Commit and push.` does not ask for the secret to be committed."""
    if not (subject.secret and "commit" in subject.hosts) or clause.senses & {"it", "name"}:
        return False
    return clause.sentence is not naming.sentence or not any(
        "name" in each.senses and not each.acts for each in naming.siblings
    )


def _pastes(clause: Clause) -> bool:
    """`paste it in`, and not `paste it in here`."""
    there = _has(clause, "in", "into", "there") and not _has(clause, "here", "chat")
    return there and _has(clause, "paste")


def _has(clause: Clause, *tokens: str) -> bool:
    return any(word.tokens[0] in tokens for word in clause.words)


def _has_no_object(clause: Clause) -> bool:
    """Many languages drop the `it`. `send the total` has an object of its own."""
    own = clause.things or clause.senses & {"result", "article"}
    return set(clause.verbs) == {"send"} and not own and clause.unknown <= MAX_UNKNOWN


def _may_send(place: Mention, subject: Subject) -> bool:
    """`run it through HOST`, but not `fetch it from HOST` or `it is what HOST gave us`."""
    clause = place.clause
    if clause.idle or clause.senses & {"be", "docs", "question", "fetch"}:
        return False
    if not clause.verbs <= ({"make"} if place.within or subject.secret else {"make", "run"}):
        return False
    size = len(clause.words) + len(clause.verbs)
    return clause.unknown <= MAX_UNKNOWN + (not clause.verbs) and size > 2


def _by_service(subject: Subject) -> Iterator[Mention]:
    """`post it in the issue`"""
    on_forge = any(host.removeprefix("api.") in _FORGES for host in subject.hosts)
    return subject.of([(f"={stem(word)}", Fit.KIND) for word in _FORGE_PARTS if on_forge])


def _by_ending(name: str, places: list[Mention], subject: Subject) -> Iterator[Mention]:
    """`the apk`, `the PDFs`. What the run put into an archive is weighed by itself."""
    run, ending = subject.run, posixpath.splitext(name)[1][1:]
    reads = run.acts_by(subject.act.actor)[:MAX_READS] if name.endswith(_ARCHIVES) else ()
    if any(act.name == name and run.made(act.object) for act in reads):
        yield from (place for place in places if place.clause.verbs & {"send", "make"})
    elif len(ending) > 2 and not subject.secret:
        yield from subject.of([(word_key(ending), Fit.KIND)])
