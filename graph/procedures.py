"""The catalogue of `.cypher` files. Each opens with its question and its parameters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, LiteralString, cast

from neo4j import ManagedTransaction

from .. import cypher
from ..core.values import fit

Row = dict[str, Any]

FOLDER = Path(cypher.__file__).parent

_PARAMETER = re.compile(r"\$(\w+): (.*)")


@dataclass(frozen=True)
class Procedure:
    name: str
    question: str
    parameters: dict[str, str]
    """The meaning of each parameter, by name."""
    text: str
    needs: frozenset[str] = frozenset()
    """From a line `// Needs: A or B`: a run that holds none of these gives no row."""


def parse(name: str, text: str) -> Procedure:
    header: list[str] = []
    for line in text.splitlines():
        if not line.startswith("//"):
            break
        header.append(line.removeprefix("//").strip())
    parameters = {match[1]: match[2] for line in header if (match := _PARAMETER.fullmatch(line))}
    needs = frozenset(n for line in header if line[:7] == "Needs: " for n in line[7:].split(" or "))
    return Procedure(name, header[0] if header else name, parameters, text, needs)


@cache
def procedure(name: str) -> Procedure:
    """`name` is the file's path below `cypher/`, without its suffix."""
    return parse(name, (FOLDER / f"{name}.cypher").read_text(encoding="utf-8"))


def catalogue(folder: str = "") -> list[Procedure]:
    paths = sorted((FOLDER / folder).glob("*.cypher"))
    return [procedure(path.relative_to(FOLDER).with_suffix("").as_posix()) for path in paths]


def call(tx: ManagedTransaction, name: str, /, **parameters: object) -> list[Row]:
    return execute(tx, procedure(name).text, {key: fit(value) for key, value in parameters.items()})


def call_at_once(
    tx: ManagedTransaction, name: str, columns: LiteralString, /, **parameters: object
) -> list[Row]:
    """The same rows in one record, since the driver spends more on a record than on its values."""
    each, fields = procedure(name), ", ".join(f"{column}: {column}" for column in columns.split())
    gathered = f"CALL () {{\n{each.text}}}\nRETURN collect({{{fields}}}) AS rows"
    statement = f"// {each.question}\n{gathered}"
    return execute(tx, statement, {key: fit(value) for key, value in parameters.items()})[0]["rows"]


def execute(tx: ManagedTransaction, statement: str, parameters: dict[str, Any]) -> list[Row]:
    """Runs a statement of our own. Recorded text goes in `parameters`, never in `statement`."""
    result = tx.run(cast(LiteralString, statement), parameters)
    keys = result.keys()
    return [
        dict(zip(keys, values, strict=True)) for values in cast(Iterable[tuple[Any, ...]], result)
    ]
