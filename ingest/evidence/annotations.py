"""What the user adds to a run. It is kept with the evidence, so it survives a rebuild."""

from collections.abc import Iterable
from datetime import UTC, datetime

from pydantic import BaseModel, Field

from ...core.errors import InputError

MAX_TAG = 100
MAX_TEXT = 10_000


class Note(BaseModel):
    text: str
    time: datetime


class Annotations(BaseModel):
    """A run's tags and notes, and the reason for each acknowledged alert or finding by its id."""

    tags: list[str] = Field(default_factory=list[str])
    notes: list[Note] = Field(default_factory=list[Note])
    acknowledged: dict[str, str] = Field(default_factory=dict[str, str])

    def tag(self, add: Iterable[str], remove: Iterable[str]) -> None:
        added = {_checked(tag, "a tag", MAX_TAG) for tag in add}
        self.tags = sorted((set(self.tags) | added) - set(remove))

    def note(self, text: str) -> None:
        self.notes.append(Note(text=_checked(text, "a note", MAX_TEXT), time=datetime.now(UTC)))

    def acknowledge(self, ids: Iterable[str], reason: str | None) -> None:
        for id in ids:
            if reason is None:
                self.acknowledged.pop(id, None)
            else:
                self.acknowledged[id] = _checked(reason, "a reason", MAX_TEXT)

    def properties(self) -> dict[str, object]:
        """As the Run node holds them."""
        return {"tags": self.tags, "annotations": self.model_dump_json()}


def _checked(text: str, what: str, limit: int) -> str:
    if not 0 < len(text.strip()) <= limit:
        raise InputError(f"{what} takes from 1 to {limit} characters")
    return text.strip().encode(errors="replace").decode()
