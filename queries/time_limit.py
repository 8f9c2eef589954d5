"""A read that is given up after a time, with an error that says so."""

from typing import NamedTuple, TypeVar

from neo4j.exceptions import ClientError

from ..core.errors import InputError
from ..graph.database import Database, Work

T = TypeVar("T")

ANALYSIS_SECONDS = 60
"""What a server gives a slice or a diagnosis."""


class TimeLimit(NamedTuple):
    seconds: float | None
    what: str
    advice: str = ""

    def read(self, database: Database, work: Work[T]) -> T:
        try:
            return database.read(work, timeout=self.seconds)
        except ClientError as error:
            if self.seconds is None or "TransactionTimedOut" not in str(error.code):
                raise
            told = f"{self.what} took more than {self.seconds:g} seconds"
            raise InputError(f"{told}. {self.advice}" if self.advice else told) from None
