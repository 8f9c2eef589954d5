"""Alerts of live runs, as they are raised."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import closing
from typing import Annotated

import strawberry

from ...core.errors import InputError
from ...store.live.feed import FeedReader, LiveAlert
from ..context import Info
from ..derive import types

POLL_SECONDS = 0.05

Since = Annotated[int, strawberry.argument(description="The last `number` that was received.")]


@types.field("Subscription")
async def alerts(
    info: Info, run: str | None = None, after: Since = 0
) -> AsyncGenerator[LiveAlert, None]:
    """The alerts that `spoor watch` has raised so far, and then each new one.

    With `run`, it waits for that run to begin and ends with it. Without, it covers every live run.
    """
    if after and run is None:
        raise InputError("`after` counts the alerts of one run, so it needs `run`")
    with closing(FeedReader(info.context.store.evidence, run)) as feed:
        while not feed.ended:
            found = feed.read()
            for alert in found:
                if alert.number > after:
                    yield alert
                await asyncio.sleep(0)  # A storm of alerts must not hold up other requests.
            if not found:
                await asyncio.sleep(POLL_SECONDS)
