"""Derives GraphQL types from the pydantic answers, so that no field is written twice.

Resolvers are plain typed functions that return those answers. `Page[X]` becomes a Relay
connection, `dict[str, X]` a list of entries, and `Any` the JSON scalar.
"""

import enum
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial, wraps
from types import NoneType, UnionType
from typing import Any, Literal, Optional, TypeVar, Union, get_args, get_origin

import strawberry
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from starlette.concurrency import run_in_threadpool
from strawberry.scalars import JSON
from strawberry.tools import create_type

from ..queries.browsing.paging import Page
from .containers import connection_type, entries, entry_type

Resolver = TypeVar("Resolver", bound=Callable[..., Any])

BLOCKING = "blocking"
"""In a field's metadata: it asks the store by itself, not in a batch."""


@dataclass
class Shape:
    """How a model's GraphQL type departs from the model."""

    name: str | None = None
    description: str | None = None
    rename: Mapping[str, str] = field(default_factory=dict[str, str])
    hide: Iterable[str] = ()
    meanings: Mapping[str, str] = field(default_factory=dict[str, str])
    """Descriptions for the fields that have none of their own."""
    interface: bool = False


class Types:
    """Collects shapes and resolvers. A model that is merely referred to needs no declaration."""

    def __init__(self) -> None:
        self._shapes: dict[type, Shape] = {}
        self._resolvers: dict[object, list[Callable[..., Any]]] = {}
        self._made: dict[object, Any] = {}
        self._unfilled: list[type[BaseModel]] = []

    def shape(self, model: type[BaseModel], shape: Shape) -> None:
        self._shapes[model] = shape

    def enum(self, literal: object, name: str, description: str) -> Any:
        """Makes a `Literal` an enum with the same spellings. Any other is a string."""
        members: Any = enum.StrEnum(name, {value: value for value in get_args(literal)})
        self._made[literal] = strawberry.enum(members, description=description)
        return members

    def input(self, model: type[BaseModel]) -> Any:
        """An input type with the model's fields. Its instances are not validated."""
        made = type(model.__name__, (), {"__annotations__": {}})
        for name, info in model.model_fields.items():
            made.__annotations__[name] = self.of(info.annotation)
            setattr(
                made, name, strawberry.field(default=info.default, description=info.description)
            )
        return strawberry.input(made, description=model.__doc__)

    def field(self, *owners: type[BaseModel] | str) -> Callable[[Resolver], Resolver]:
        """Adds a field to models, or to `Query`, `Mutation` or `Subscription`.

        The docstring describes it. A function that is not async runs in a thread.
        """

        def add(resolver: Resolver) -> Resolver:
            for owner in owners:
                self._resolvers.setdefault(owner, []).append(resolver)
            return resolver

        return add

    def root(self, name: str) -> type | None:
        """Call it once all fields have been added."""
        if name not in self._made and name in self._resolvers:
            self._made[name] = create_type(name, [self._resolved(r) for r in self._resolvers[name]])
            self._fill_all()
        return self._made.get(name)

    def declared(self) -> list[type]:
        """The types that have a shape, since some are reached through their interface alone."""
        made = [self.of(model) for model in self._shapes]
        self._fill_all()
        return made

    def of(self, annotation: Any) -> Any:
        """The Strawberry annotation for a Python one."""
        if annotation not in self._made:
            self._made[annotation] = self._translate(annotation)
        return self._made[annotation]

    def _translate(self, annotation: Any) -> Any:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin in (Union, UnionType):
            kinds = {self.of(argument) for argument in arguments if argument is not NoneType}
            kind: Any = kinds.pop() if len(kinds) == 1 else JSON
            return Optional[kind] if NoneType in arguments else kind  # noqa: UP045
        if origin is Literal:
            return str
        if origin is list:
            return _list_of(self.of(arguments[0]))
        if origin is dict and arguments[1] not in (Any, object):
            return _list_of(entry_type(self.of(arguments[1])))
        if origin is Page:
            return connection_type(self.of(arguments[0]))
        if origin is dict:
            return JSON
        if annotation in (Any, object):
            return JSON | None
        if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
            return self._shell(annotation)
        return annotation

    def _shell(self, model: type[BaseModel]) -> type:
        """A class that gets its fields later, so that types can refer to each other."""
        bases = tuple(self.of(base) for base in self._interfaces(model))
        self._unfilled.append(model)
        return type(self._shapes.get(model, Shape()).name or model.__name__, bases, {})

    def _interfaces(self, model: type) -> list[type[BaseModel]]:
        return [b for b in model.__mro__[1:] if self._shapes.get(b, Shape()).interface]

    def _fill_all(self) -> None:
        while self._unfilled:
            self._fill(self._unfilled.pop(0))

    def _fill(self, model: type[BaseModel]) -> None:
        made, shape = self._made[model], self._shapes.get(model, Shape())
        inherited = {name for base in self._interfaces(model) for name in base.model_fields}
        fields = {
            shape.rename.get(name, name): self._stored(name, info, shape)
            for name, info in model.model_fields.items()
            if name not in inherited and name not in shape.hide
        }
        fields |= {r.__name__: self._resolved(r) for r in self._resolvers.get(model, ())}
        made.__annotations__ = dict.fromkeys(fields, Any)
        for name, each in fields.items():
            setattr(made, name, each)
        if inherited:
            made.is_type_of = staticmethod(partial(_is_instance, model))
        declare = strawberry.interface if shape.interface else strawberry.type
        declare(
            made, description=shape.description or inspect.cleandoc(model.__doc__ or "") or None
        )

    def _stored(self, name: str, info: FieldInfo, shape: Shape) -> Any:
        def read(root: object) -> Any:
            return entries(getattr(root, name))

        kinds = (info.annotation, *get_args(info.annotation))
        is_map = get_origin(info.annotation) is not list and any(
            get_origin(kind) is dict and self.of(kind) is not JSON for kind in kinds
        )
        declare: Any = strawberry.field
        return declare(
            resolver=read if is_map or name in shape.rename else None,
            name=info.alias,
            description=info.description or shape.meanings.get(name),
            graphql_type=self.of(info.annotation),
        )

    def _resolved(self, resolver: Callable[..., Any]) -> Any:
        @wraps(resolver)
        async def in_thread(*arguments: Any, **named: Any) -> Any:
            return await run_in_threadpool(resolver, *arguments, **named)

        returned = resolver.__annotations__["return"]
        streams = inspect.isasyncgenfunction(resolver)
        blocks = not (streams or inspect.iscoroutinefunction(resolver))
        declare: Any = strawberry.subscription if streams else strawberry.field
        return declare(
            resolver=in_thread if blocks else resolver,
            description=inspect.getdoc(resolver),
            graphql_type=self.of(get_args(returned)[0] if streams else returned),
            metadata={BLOCKING: blocks},
        )


def _list_of(item: Any) -> Any:
    return list[item]


def _is_instance(model: type, value: object, _: object) -> bool:
    return isinstance(value, model)


types = Types()
