"""Runs, tasks and raw evidence."""

from typing import TYPE_CHECKING, Any

from ...graph import schema
from ...queries.answers import Evidence
from ...queries.browsing import raw
from ...queries.browsing import runs as browsing
from ...queries.browsing.paging import DEFAULT_PAGE, Page, Window, page_of
from ...queries.browsing.runs import Facets, Run, RunFilter, Task
from ..context import Info
from ..derive import Shape, types
from .common import After, First

types.shape(
    Run,
    Shape(
        rename={"run": "id", "alerts": "alert_count", "events": "event_count"},
        meanings=schema.RUN.properties
        | {
            "run": schema.RUN.properties["id"],
            "started": "When its first event happened; null where the source has no clock.",
            "ended": "When its last event happened.",
        },
    ),
)
if TYPE_CHECKING:
    Filter = RunFilter
else:
    Filter = types.input(RunFilter)


@types.field("Query")
async def run(info: Info, id: str) -> Run | None:
    """One run. An unknown id gives null, and an error that suggests another."""
    return await info.context.run(id)


@types.field("Query")
def runs(
    info: Info,
    filter: Filter | None = None,
    first: First = DEFAULT_PAGE,
    after: After = None,
) -> Page[Run]:
    """The runs in the store, newest first."""
    conditions = RunFilter.model_validate(filter, from_attributes=True) if filter else None
    return browsing.runs(info.context.store, Window(first, after), conditions)


@types.field("Query")
def facets(info: Info) -> Facets:
    """The values by which runs can be filtered."""
    return browsing.facets(info.context.store)


@types.field("Query")
def tasks(info: Info, first: First = DEFAULT_PAGE, after: After = None) -> Page[Task]:
    """The tasks that have runs, by name."""
    return browsing.tasks(info.context.store, Window(first, after))


@types.field(Run)
def manifest(root: Run, info: Info) -> Any:
    """Its `run.json`, with what was inferred and without file hashes."""
    return info.context.store.ask(root.run, lambda scope, _: scope.manifest.model_dump())


@types.field(Run)
def evidence_files(
    root: Run, info: Info, first: First = DEFAULT_PAGE, after: After = None
) -> Page[raw.EvidenceFile]:
    """Its raw files."""
    return page_of(Window(first, after), raw.files(info.context.store, root.run))


@types.field(Run)
def evidence_lines(
    root: Run,
    info: Info,
    file: str,
    start: int = 1,
    first: First = DEFAULT_PAGE,
    after: After = None,
) -> Page[Evidence]:
    """The lines of one raw file from line `start` on, without the blank ones."""
    return raw.lines(info.context.store, root.run, file, Window(first, after), start)
