"""One change to a file, as a call or a command spells it."""

from typing import Literal, NamedTuple

How = Literal["replace", "append", "whole"]


class Change(NamedTuple):
    path: str | None
    """As it was written. None stands for whichever file the command wrote."""
    removed: str
    added: str
    how: How = "replace"
    lines: tuple[int, int] | None = None
    """The first and the last line that were removed, where only their numbers are given."""
