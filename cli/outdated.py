"""Says that an answer rests on runs which an older version of spoor judged."""

from collections.abc import Iterable
from typing import Protocol

import click

from .text import printable


class Judged(Protocol):
    run: str
    outdated: bool


def tell_outdated(runs: Iterable[Judged]) -> None:
    """On standard error, so that it reaches whoever reads any format."""
    if old := [each.run for each in runs if each.outdated]:
        which = f"{len(old):,} runs were" if old[1:] else f"{printable(old[0])} was"
        advice = "`spoor rebuild --outdated` brings such runs up to date, with their annotations."
        click.echo(f"note: {which} judged by an older version of spoor. {advice}", err=True)
