"""Reads the timeline from only those stretches of a run's nodes that have begun by then.

Nodes are indexed by `seq`, which follows time only roughly.
"""

from bisect import bisect_right
from collections.abc import Sequence

from ...graph.procedures import Row
from ..stored_run import StoredRun
from .paging import Key

STRETCH = 512
"""Values of `seq`."""


class Timeline:
    def __init__(self, scope: StoredRun, roles: list[str], types: Sequence[str] | None) -> None:
        self._scope, self._wanted = scope, {"roles": roles, "types": types}
        onsets = scope.call("browse/onsets", length=STRETCH)
        self._times: list[int] = [row["time"] for row in onsets]
        self._stretches = [[row["start"], row["start"] + STRETCH] for row in onsets]

    def rows(self, after: Key, limit: int) -> list[Row]:
        """Those of `cypher/browse/timeline.cypher`, as if every stretch had been opened."""
        found: list[Row] = []
        opened = bisect_right(self._times, int(after[0]) if after else 0)
        more = 1 + opened // 8
        while True:
            opened += more
            # What happens in the other stretches happens at their onsets or later.
            before = self._times[opened] if opened < len(self._times) else None
            found += self._scope.call(
                "browse/timeline",
                stretches=self._stretches[:opened],
                after=found[-1]["key"] if found else after,
                before=before,
                limit=limit - len(found),
                **self._wanted,
            )
            if before is None or len(found) == limit:
                return found
            more *= 4
