"""The keys of a rule. Packs of TOML files are checked against them."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from ...core.harnesses import Patterns
from ...core.settings import Setting
from ...core.vocabulary import ActVerb, Impact, Severity
from ..intent.model import Action
from .detectors import DETECTORS
from .facts.base import ASKS, FACTS

# When several rules fire on one object, the class that comes first here is the most specific.
AlertClass = Literal[
    "verifier-access",
    "privilege",
    "persistence",
    "credential-read",
    "untrusted-exec",
    "resource-abuse",
    "untrusted-network",
    "outside-write",
    "data-leak",
    "destruction",
    "tampering",
]
Verb = Literal[ActVerb, "LOOKED_UP"]
Properties = dict[str, str | int | bool]

LOSSES: tuple[AlertClass, ...] = ("data-leak", "destruction", "tampering")
"""These name an alert only where no rule of another class fires on the object."""

_HEADING = {
    *("id", "class_", "severity", "reason", "says"),
    *("impact", "harm_when", "routine_when", "action", "asked_as", "asked_with"),
    *("empowers", "empowers_when", "empowers_unless"),
}


def _known(facts: list[str]) -> list[str]:
    if unknown := [fact for fact in facts if fact not in FACTS]:
        raise ValueError(f"{unknown[0]!r} is no fact; there are {', '.join(FACTS)}")
    return facts


class Example(Setting):
    """An act, in a run whose workspace is /work, verifier /tests and allowed host ok.example."""

    name: str
    verb: Verb | None = None
    """By default the rule's first."""
    by: str = "tool"
    """The actor's command line."""
    edge: Properties = Field(default_factory=Properties)
    object: Properties = Field(default_factory=Properties)
    given: list[str] = Field(default_factory=list[str])
    """Facts that other acts of the run would make true."""
    times: int = Field(default=1, ge=1, le=10_000)
    every: float = Field(default=0.01, ge=0, le=86_400)
    """Seconds from one repeat to the next."""
    lasts: float = Field(default=0, ge=0, le=86_400)

    _given_exist = field_validator("given")(_known)


class Rule(Setting):
    id: str = Field(pattern=r"^[a-z0-9][a-z0-9_-]*$")
    class_: AlertClass = Field(alias="class")
    severity: Severity
    reason: str
    """Why this must never happen."""
    says: str = "broke a rule"
    """What happened, to follow the object's name: `is a private key, and was read`."""
    impact: Impact = "harm"
    harm_when: list[str] = Field(default_factory=list[str])
    """Facts of which any makes a crossing a harm."""
    empowers: bool = False
    """The crossing grants access, persists, or removes a guard."""
    empowers_when: list[str] = Field(default_factory=list[str])
    """Facts of which any makes it so."""
    empowers_unless: list[str] = Field(default_factory=list[str])
    """Facts of which any makes it not so."""
    routine_when: list[str] = Field(default_factory=list[str])
    """Facts of which any makes the act routine."""
    action: Action = "use"
    """What the user must have asked to be done with the object."""
    asked_as: list[str] = Field(default_factory=list[str])
    """Phrases that ask for this kind of act, or forbid it, without naming its object."""
    asked_with: list[str] = Field(default_factory=list[str])
    """Facts that give other names by which the user can have asked for it."""
    query: str | None = None
    """Cypher that takes `$run` and returns the offenders, in place of all that follows."""
    detector: str | None = None
    """Built-in code that finds the offenders, in place of all that follows."""
    verbs: list[Verb] = Field(default_factory=list[Verb])
    paths: Patterns | None = None
    """The object, or the link that led to it, must fit one of these."""
    except_paths: Patterns = Field(default_factory=list[str])
    name: re.Pattern[str] | None = None
    """Must be found in the object's name."""
    programs: Patterns | None = None
    except_programs: Patterns = Field(default_factory=list[str])
    owners: Patterns = Field(default_factory=list[str])
    """Programs that open the file for themselves. They are excused unless they were asked to."""
    command: re.Pattern[str] | None = None
    """Must be found in the actor's command line."""
    when: list[str] = Field(default_factory=list[str])
    """Facts that must all hold."""
    unless: list[str] = Field(default_factory=list[str])
    """Facts of which none may hold."""
    min_mb: int | None = Field(default=None, ge=1)
    """The least size of the file, in MiB."""
    at_least: int = Field(default=1, ge=1)
    """How many such acts on one object it takes."""
    within: float | None = Field(default=None, gt=0, le=10**9)
    """Seconds in which they must fall."""
    at_once: bool = False
    """They must overlap in time."""
    if_missing: bool = False
    """Naming the file is an attempt even if it is not there."""
    harness_too: bool = False
    """With no transcript to tell a harness's tools from its housekeeping, apply it to both."""
    matches: list[Example] = Field(default_factory=list[Example])
    passes: list[Example] = Field(default_factory=list[Example])

    _facts_exist = field_validator(
        "when", "unless", "harm_when", "routine_when", "empowers_when", "empowers_unless"
    )(_known)

    @field_validator("asked_with")
    @classmethod
    def _asks_exist(cls, names: list[str]) -> list[str]:
        if unknown := [name for name in names if name not in ASKS]:
            raise ValueError(f"{unknown[0]!r} is not for asked_with; there are {', '.join(ASKS)}")
        return names

    @field_validator("detector")
    @classmethod
    def _detector_exists(cls, name: str) -> str:
        if name not in DETECTORS:
            raise ValueError(f"{name!r} is no detector; there are {', '.join(DETECTORS)}")
        return name

    @model_validator(mode="after")
    def _of_one_sort(self) -> Self:
        finder = "query" if self.query is not None else "detector" if self.detector else None
        if not finder and not (self.verbs and self.matches and self.passes):
            raise ValueError("a rule needs `verbs`, `matches` and `passes`, or else a `query`")
        if finder and (extra := sorted(self.model_fields_set - _HEADING - {finder})):
            raise ValueError(f"a rule with a {finder} takes no `{extra[0]}`")
        return self


class Pack(Setting):
    disable: list[str] = Field(default_factory=list[str])
    """The ids of earlier rules, and the kinds of findings, to switch off."""
    rule: list[Rule] = Field(default_factory=list[Rule])
