"""Makes a hunt into a safety rule, which then runs on every load."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

import tomli_w
from pydantic import ValidationError

from ...core.errors import InputError
from ...core.home import home
from ...core.validation import first_error
from ...graph import gate
from ...graph.gate_text import parameter_places, parameters_of
from ...overlays.safety.model import Rule
from ..answers import Answer
from ..reader import StoreReader
from .saved import UNNAMED, SavedQuery

SAMPLE = gate.Limits(rows=20)


class Promotion(Answer):
    """A rule that was made from a hunt."""

    rule: str
    file: Path


def promote(
    store: StoreReader,
    hunt: SavedQuery,
    class_: str,
    severity: str = "medium",
    parameters: Mapping[str, object] | None = None,
) -> Promotion:
    """Writes the rule to SPOOR_HOME/rules, with the values of its parameters fixed."""
    if hunt.name == UNNAMED:
        raise InputError("a rule needs a name: save the query as NAME.cypher, and promote that")
    if "run" not in parameters_of(hunt.cypher):
        raise InputError(f"{hunt.name} cannot be a rule: a rule judges one run, and must use $run")
    if "run" in (parameters or {}):
        raise InputError("a rule judges every run: leave out the parameter run")
    query = _fixed(hunt.cypher, hunt.arguments({**(parameters or {}), "run": None}))
    columns, rows, _ = gate.query(store.database, query, {"run": None}, SAMPLE)
    if rows and "object" not in columns and not any(_is_node(c) for row in rows for c in row):
        raise InputError(
            f"{hunt.name} cannot be a rule: it must return the offending node, or a column `object`"
        )
    id = re.sub(r"[^a-z0-9]+", "-", hunt.name.lower()).strip("-")
    rule = {"id": id, "class": class_, "severity": severity, "reason": hunt.title}
    rule |= {"says": f"was found by the hunt {hunt.name}", "query": query}
    try:
        Rule.model_validate(rule)
    except ValidationError as error:
        raise InputError(str(first_error(error))) from None
    path = home() / "rules" / f"{id}.toml"
    # A rule of the same id would silently take the other's place.
    if path.exists() or any(known.id == id for known in store.settings.rules):
        raise InputError(f"there is a rule {id} already. Remove it, or rename the hunt.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(tomli_w.dumps({"rule": [rule]}, multiline_strings=True), encoding="utf-8")
    return Promotion(rule=id, file=path)


def _is_node(cell: Any) -> bool:
    return isinstance(cell, dict) and cast(dict[str, Any], cell).get("element") == "node"


def _fixed(cypher: str, values: dict[str, object]) -> str:
    for name, place in reversed(list(parameter_places(cypher))):
        if name != "run":
            cypher = f"{cypher[: place.start]}({_literal(values[name])}){cypher[place.stop :]}"
    return cypher


def _literal(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, cast(list[object], value)))}]"
    if isinstance(value, dict):
        pairs = cast(dict[str, object], value).items()
        return "{" + ", ".join(f"`{k.replace('`', '``')}`: {_literal(v)}" for k, v in pairs) + "}"
    return json.dumps(value, ensure_ascii=False)
