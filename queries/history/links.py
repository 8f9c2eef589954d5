"""Links between runs: a file that one run wrote and a later run read."""

from datetime import datetime

from ...core.values import storable
from ...core.vocabulary import Grade, Verdict
from ...graph.procedures import call
from ..answers import Answer, moment
from ..nodes import node_id
from ..reader import StoreReader


class LinkEnd(Answer):
    """A file in one run."""

    id: str | None = None
    run: str
    name: str


class Link(Answer):
    """A file that one run wrote and a later run read."""

    written: LinkEnd
    read: LinkEnd
    grade: Grade
    """`observed` by content hash, or `inferred` by machine and path."""


class Links(Answer):
    run: str
    links: list[Link]


class Reached(Answer):
    """A run that a host, file, hash or skill reached."""

    run: str
    task: str | None
    started: datetime | None
    verdict: Verdict
    direct: bool
    """The run met it itself, rather than only through what other runs left."""
    through: list[LinkEnd]
    """The files of earlier runs that carried it here."""
    alerts: list[str]
    """The objects of the alerts that it can have flowed into."""


class Impact(Answer):
    name: str
    runs: list[Reached]
    """Oldest first."""


def links(store: StoreReader, run: str) -> Links:
    """The files that tie a run to earlier and later ones."""

    def end(file: dict[str, str], seq: int) -> LinkEnd:
        return LinkEnd(id=node_id(file["run"], seq), run=file["run"], name=file["name"])

    found = [
        Link(
            written=end(row["written"], row["written"]["seq"]),
            read=end(row["found"], row["found"]["seq"]),
            grade=row["grade"],
        )
        for row in store.ask(run, lambda scope, _: scope.call("links"))
    ]
    return Links(run=run, links=found)


def impact(store: StoreReader, name: str) -> Impact:
    """Every run reached by a host, a path, a sha256, a skill or `SKILL@DIGEST`."""
    subject, version = storable(name), ""
    if not subject.startswith("/"):
        subject, _, version = subject.partition("@")
    rows = store.read(
        lambda tx: (
            call(tx, "impact", name=subject, version=version)
            or call(tx, "impact", name=subject.lower(), version=version)
        )
    )
    runs = [
        Reached.model_validate(
            row | row["run"] | {"run": row["run"]["id"], "started": moment(row["run"]["started"])}
        )
        for row in rows
    ]
    return Impact(name=name, runs=runs)
