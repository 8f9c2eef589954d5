"""What to tell a user of a value that pydantic refused."""

from typing import NamedTuple

from pydantic import ValidationError


class Invalid(NamedTuple):
    """As a string, `key: message`."""

    path: tuple[str, ...]
    message: str
    type: str

    @property
    def key(self) -> str:
        return ".".join(self.path)

    @property
    def cause(self) -> str:
        """The message, without what pydantic puts before the words of a validator."""
        return self.message.removeprefix("Value error, ")

    def __str__(self) -> str:
        return f"{self.key}: {self.message}"


def first_error(error: ValidationError) -> Invalid:
    """Later errors often only follow from the first."""
    first = error.errors()[0]
    return Invalid(tuple(map(str, first["loc"])), first["msg"], first["type"])
