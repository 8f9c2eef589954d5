"""What every resolver is handed: the store, the caller's rights, and the request's loaders."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import strawberry
from starlette.concurrency import run_in_threadpool
from strawberry.dataloader import DataLoader

from ..queries.browsing.runs import Run, runs_named
from ..store.store import Store
from .access import Access

T = TypeVar("T")


class _Question(NamedTuple):
    """All of a call but the keys, which siblings pool."""

    function: Callable[..., Sequence[Any]]
    before: tuple[Hashable, ...]
    after: tuple[Hashable, ...]


@dataclass
class Context:
    store: Store
    access: Access
    connection_params: dict[str, Any] = field(default_factory=dict[str, Any])
    """Set by Strawberry when a WebSocket begins."""

    def __post_init__(self) -> None:
        # A WebSocket keeps its context, so nothing may be remembered.
        self._loader = DataLoader[tuple[_Question, Hashable], Any](self._answer, cache=False)

    async def run(self, id: str) -> Run:
        return await self._loader.load((_Question(runs_named, (), ()), id))

    async def batched(
        self, function: Callable[..., Sequence[T]], run: str, key: Hashable, *rest: Hashable
    ) -> T:
        """`function(store, run, keys, *rest)` is called once for the keys of all siblings."""
        return await self._loader.load((_Question(function, (run,), rest), key))

    async def _answer(self, wanted: list[tuple[_Question, Hashable]]) -> list[Any]:
        pooled: defaultdict[_Question, list[Hashable]] = defaultdict(list)
        for question, key in dict.fromkeys(wanted):
            pooled[question].append(key)
        answers: dict[tuple[_Question, Hashable], Any] = {}
        for question, keys in pooled.items():
            values = await run_in_threadpool(self._ask, question, keys)
            answers.update(((question, k), v) for k, v in zip(keys, values, strict=True))
        return [answers[each] for each in wanted]

    def _ask(self, question: _Question, keys: list[Hashable]) -> Sequence[Any]:
        try:
            return question.function(self.store, *question.before, keys, *question.after)
        except Exception as error:  # the loader raises it in these fields, and spares the others
            return [error] * len(keys)


Info = strawberry.Info[Context, None]
