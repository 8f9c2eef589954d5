"""Whether the user asked for these things to be sent to this place."""

from collections.abc import Iterator

from . import covering
from .mentions import Mention
from .names import Fit, is_host
from .narrowing import is_general
from .subject import Subject

MAX_APART = 4
"""Clauses between a thing and the `it` that is to be sent."""


def asking(subject: Subject) -> Iterator[Mention]:
    """The requests and the bans. Each file that was sent must be named."""
    places = [place for place in subject.of(subject.host_keys()) if not place.pasted]
    for place in places:
        enough = not place.clause.unknown if place.forbids else not subject.names
        if enough and "send" in place.clause.verbs and is_general(place):
            yield place._replace(fit=Fit.KIND)
    wanted = [place for place in places if not place.forbids]
    asked: dict[str, Mention] = {}
    nouns = list(subject.common_nouns()) if len(subject.paths) < 2 else []
    for name in subject.names:
        for payload in (*nouns, *subject.naming(name)):
            if payload.forbids:
                yield from [payload] if _bans(payload, places, subject) else []
            elif not payload.pasted and _goes_there(payload, wanted, subject):
                asked[name] = payload
    if all(path in asked for path in subject.paths):
        yield from asked.values()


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


def _sends_it(place: Mention, payload: Mention) -> bool:
    """`Find the report. If it is there, upload it to HOST.`"""
    follows = place.statement is payload.statement and 0 < place.order - payload.order <= MAX_APART
    own = place.clause
    return follows and "send" in own.verbs and "it" in own.senses and is_general(place)


def _goes_there(payload: Mention, places: list[Mention], subject: Subject) -> bool:
    clause = payload.clause
    broad = payload.fit == Fit.AROUND or payload.key in ("#outside", "#network")
    if broad and (subject.secret or payload.within or payload.key in ("#outside", "#network")):
        return False
    if (payload.vague or payload.within) and payload.fit < Fit.EXACT and not is_general(payload):
        return False
    if "send" in clause.verbs or (clause.foreign and places and not payload.vague):
        anywhere = not subject.secret and payload.fit >= Fit.FOLDER
        return not _goes_elsewhere(payload, places) and bool(places or anywhere)
    if any(_sends_it(place, payload) for place in places):
        return payload.fit != Fit.AROUND
    together = any(place.clause is clause for place in places)
    return together and payload.fit >= Fit.FOLDER and clause.verbs <= {"make"}
