"""A read that is given up after a time, with an error that says so."""

import os
from contextlib import suppress
from typing import NamedTuple, TypeVar

from neo4j.exceptions import ClientError

from ..core.errors import InputError
from ..graph.database import Database, Work

T = TypeVar("T")

ANALYSIS_SECONDS = 60
"""What a server gives a slice or a diagnosis."""
RULE_SECONDS = 30
RULE_VARIABLE = "SPOOR_QUERY_SECONDS"
_A_DAY = 86_400


def rule_seconds() -> float:
    """What a user's Cypher rule or analyzer is given for one run."""
    given = os.environ.get(RULE_VARIABLE) or str(RULE_SECONDS)
    with suppress(ValueError):
        if 0 < (seconds := float(given)) <= _A_DAY:
            return seconds
    raise InputError(
        f"{RULE_VARIABLE} is a number of seconds, above 0 and up to a day, not {given!r}"
    )


class TimeLimit(NamedTuple):
    seconds: float | None
    what: str
    advice: str = ""

    def read(self, database: Database, work: Work[T], runs: set[str] | None = None) -> T:
        try:
            return database.read(work, timeout=self.seconds, runs=runs)
        except ClientError as error:
            if self.seconds is None or "TransactionTimedOut" not in str(error.code):
                raise
            told = f"{self.what} took more than {self.seconds:g} seconds"
            raise InputError(f"{told}. {self.advice}" if self.advice else told) from None
