"""Makes a few valid inputs from a JSON Schema, which may be sloppy, recursive or hostile."""

import json
import math
from itertools import accumulate, chain, product
from urllib.parse import unquote

from pydantic import JsonValue

from .exchanges import Table, items, table, text
from .patterns import fitting
from .values import Values

MAX_CHOICES = 32
"""Of one value, and so of the calls with and of those without optional properties."""
MAX_DEPTH = 6
MAX_NODES = 1000
MAX_ITEMS = 10
MAX_LENGTH = 2000
MAX_SCHEMA = 200_000
MAX_INPUT = 30_000
"""Characters of JSON."""


def inputs(schema: Table, values: Values) -> list[Table]:
    """First with the required properties alone, so that the server's own defaults are tried."""
    made = [*_made(schema, values, optional=False), *_made(schema, values, optional=True)]
    return [*{json.dumps(value): value for value in made}.values()]


def fullest(schema: Table) -> Table:
    return _made(schema, Values(), optional=True)[0]


def _made(schema: Table, values: Values, *, optional: bool) -> list[Table]:
    schema = schema if _within(schema, MAX_SCHEMA) else {}
    found = _Maker(schema, values, optional).choices(schema, "", 0)
    return [table(value) for value in found if _within(value, MAX_INPUT)] or [{}]


def _within(value: JsonValue, size: int) -> bool:
    """Stops early, since references can make a value far larger than its schema."""
    return all(
        total <= size for total in accumulate(map(len, json.JSONEncoder().iterencode(value)))
    )


class _Maker:
    def __init__(self, root: Table, values: Values, optional: bool) -> None:
        self._root = root
        self._values = values
        self._optional = optional
        self._nodes = 0

    def choices(self, given: JsonValue, name: str, depth: int) -> list[JsonValue]:
        """At least one."""
        self._nodes += 1
        if depth > 2 * MAX_DEPTH or self._nodes > MAX_NODES:
            return [None]
        schema = self._resolved(given)
        if "const" in schema:
            return [schema["const"]]
        if listed := items(schema.get("enum")):
            return listed[:MAX_CHOICES]
        found = self._branches(schema, name, depth) or self._typed(schema, name, depth)
        shown = [schema.get("default"), *items(schema.get("examples"))]
        found += [value for value in shown if _is_plain(value) and value not in found]
        return found[:MAX_CHOICES]

    def _resolved(self, given: JsonValue) -> Table:
        """With its `$ref` and `allOf` merged in. A reference to another document is left out."""
        merged: Table = {}
        pending = [table(given)]
        for schema in pending:
            if len(pending) < MAX_CHOICES:
                pending += [self._referred(schema["$ref"])] if "$ref" in schema else []
                pending += map(table, items(schema.get("allOf"))[:MAX_CHOICES])
            merged = _merged(schema, merged)
        return {key: value for key, value in merged.items() if key not in ("$ref", "allOf")}

    def _referred(self, reference: JsonValue) -> Table:
        document, _, pointer = text(reference).partition("#")
        found: JsonValue = None if document else self._root
        for step in unquote(pointer).split("/")[1:]:
            within = {str(n): each for n, each in enumerate(items(found))} or table(found)
            found = within.get(step.replace("~1", "/").replace("~0", "~"))
        return table(found)

    def _branches(self, schema: Table, name: str, depth: int) -> list[JsonValue]:
        branches = items(schema.get("anyOf")) or items(schema.get("oneOf"))
        common = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf")}
        whole = (_merged(common, table(each)) for each in branches[:MAX_CHOICES])
        found = chain(*(self.choices(each, name, depth + 1) for each in whole))
        return [value for value in found if value is not None]

    def _typed(self, schema: Table, name: str, depth: int) -> list[JsonValue]:
        stated = items(schema.get("type")) or [schema.get("type")]
        kind = next((each for each in stated if each != "null"), "null")
        if kind == "object" or "properties" in schema or depth == 0:
            return self._objects(schema, depth)
        if kind == "array" or "items" in schema:
            return self._arrays(schema, name, depth)
        if kind in ("integer", "number"):
            return [_number(schema)]
        if kind in ("boolean", "null"):
            return [True, False] if kind == "boolean" else [None]
        return [*self._strings(schema, name)]

    def _objects(self, schema: Table, depth: int) -> list[JsonValue]:
        properties = table(schema.get("properties"))
        names = [text(name) for name in items(schema.get("required"))[:MAX_NODES]]
        names += properties if self._optional and depth < MAX_DEPTH // 2 else ()
        columns = {
            name: self.choices(properties.get(name), name, depth + 1)
            for name in [*dict.fromkeys(names)][:MAX_NODES]
        }
        return [dict(zip(columns, row, strict=True)) for row in _rows([*columns.values()])]

    def _arrays(self, schema: Table, name: str, depth: int) -> list[JsonValue]:
        if fixed := items(schema.get("prefixItems")) or items(schema.get("items")):
            columns = [self.choices(each, name, depth + 1) for each in fixed[:MAX_ITEMS]]
            return [[*row] for row in _rows(columns)]
        length = min(int(_bound(schema, "minItems") or 0), MAX_ITEMS)
        if _bound(schema, "maxItems") == 0 or (depth >= MAX_DEPTH and not length):
            return [[]]
        described = {"description": schema.get("description")} | table(schema.get("items"))
        found = self.choices(described, name, depth + 1)
        # Repeating what is itself a list would grow with the power of the depth.
        length = 1 if isinstance(found[0], list | dict) and depth > 1 else max(length, 1)
        return [[found[(n + k) % len(found)] for k in range(length)] for n in range(len(found))]

    def _strings(self, schema: Table, name: str) -> list[str]:
        least = min(int(_bound(schema, "minLength") or 0), MAX_LENGTH)
        most = int(_bound(schema, "maxLength") or MAX_LENGTH)
        texts = self._values.texts(
            name, text(schema.get("description")), text(schema.get("format"))
        )
        texts = [value.ljust(least, "x")[:most] for value in texts]
        # Whether the others fit too is for the server to say.
        fits = fitting(pattern, least) if (pattern := text(schema.get("pattern"))) else None
        return texts if fits is None else [fits, *texts]


def _rows(columns: list[list[JsonValue]]) -> list[tuple[JsonValue, ...]]:
    """Every combination if there are few, and else each choice at least once."""
    if math.prod(map(len, columns)) <= MAX_CHOICES:
        return [*product(*columns)]
    count = max(map(len, columns))
    together = [tuple(column[n % len(column)] for column in columns) for n in range(count)]
    # One switch, such as a dry run, must not hide what the others do.
    apart = [
        tuple(each[-1] if at == changed else each[0] for at, each in enumerate(columns))
        for changed, column in enumerate(columns)
        if len(column) > 1
    ]
    return [*together, *apart][:MAX_CHOICES]


def _merged(base: Table, over: Table) -> Table:
    merged = base | over
    if "properties" in base and "properties" in over:
        merged["properties"] = table(base["properties"]) | table(over["properties"])
    if "required" in base and "required" in over:
        merged["required"] = [*items(base["required"]), *items(over["required"])][:MAX_NODES]
    return merged


def _bound(schema: Table, key: str) -> float | None:
    value = schema.get(key)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if abs(value) < 2**63 else None


def _number(schema: Table) -> float:
    """The allowed one that is nearest to 1."""
    step = _bound(schema, "multipleOf") or 0
    step = step if step > 1e-9 else 1
    low, high = _bound(schema, "minimum"), _bound(schema, "maximum")
    above, below = _bound(schema, "exclusiveMinimum"), _bound(schema, "exclusiveMaximum")
    edges = [edge for edge in (low, above, high, below) if edge is not None]
    near = [(math.floor(edge / step) + n) * step for edge in edges for n in (0, 1, -1)]
    between = [sum(edges) / 2] if schema.get("type") == "number" else []
    for value in [*sorted([step, *near], key=lambda value: abs(value - 1)), *between]:
        within = (low is None or value >= low) and (high is None or value <= high)
        if within and (above is None or value > above) and (below is None or value < below):
            return value
    return 1


def _is_plain(value: JsonValue) -> bool:
    """A path or an address that a schema shows is not ours to hand over."""
    if isinstance(value, str):
        return bool(value) and not any(mark in value for mark in "/.~\\")
    return isinstance(value, int | float) and abs(value) < 2**63
