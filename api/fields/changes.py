"""The mutations. `errors.WriteGuard` stands before all of them."""

import base64

import strawberry

from ...core.errors import InputError
from ...ingest.evidence.annotations import Annotations, Note
from ...queries.answers import Ingested
from ..context import Info
from ..derive import Shape, types
from ..uploads import Upload, load_uploads

types.shape(Note, Shape(description="What a user wrote about a run."))
types.shape(Annotations, Shape(description=Annotations.__doc__))


@strawberry.input(description="A log, a transcript, a `run.json`, or a tar or zip archive.")
class FileInput:
    name: str = strawberry.field(description="A relative path, such as `run-7/audit.log`.")
    base64: str = strawberry.field(description="The file's bytes.")


@types.field("Mutation")
def upload(
    info: Info,
    files: list[FileInput],
    run: str | None = None,
    task: str | None = None,
    each: bool = False,
) -> Ingested:
    """Loads files as `spoor ingest` loads a folder that holds them."""
    uploads = [_decoded(file) for file in files]
    return load_uploads(info.context.store, uploads, run=run, task=task, each=each)


@types.field("Mutation")
def tag(
    info: Info, run: str, add: list[str] | None = None, remove: list[str] | None = None
) -> Annotations:
    """Adds and removes tags."""
    return info.context.store.tag(run, add or (), remove or ())


@types.field("Mutation")
def note(info: Info, run: str, text: str) -> Annotations:
    """Adds a note."""
    return info.context.store.note(run, text)


@types.field("Mutation")
def acknowledge(info: Info, run: str, which: str, reason: str) -> Annotations:
    """Accepts the alerts and findings whose id, object, rule or kind is `which`."""
    return info.context.store.acknowledge(run, which, reason)


@types.field("Mutation")
def unacknowledge(info: Info, run: str, which: str) -> Annotations:
    """Takes an acknowledgement back."""
    return info.context.store.acknowledge(run, which, None)


@types.field("Mutation")
def delete_runs(info: Info, runs: list[str]) -> list[str]:
    """Removes runs and their evidence, and gives their ids. If one is unknown, none is removed."""
    unique = list(dict.fromkeys(runs))
    info.context.store.remove(*unique)
    return unique


def _decoded(file: FileInput) -> Upload:
    try:
        return Upload(file.name, base64.b64decode("".join(file.base64.split()), validate=True))
    except ValueError:
        raise InputError("its content is not base64", file=file.name) from None
