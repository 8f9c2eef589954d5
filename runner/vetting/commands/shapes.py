"""Makes JSON and CSV that have the keys which a script looks up."""

import csv
import io
import json
import re
from collections.abc import Sequence

from .values import Supplies, is_secret, kind_of

MAX_KEYS = 60
MAX_NESTED = 4
DEPTH = 3

_KEYS = re.compile(r"""(?:\[|\.get\()["']([A-Za-z_][\w -]{0,30})["']""")
_MEMBERS = re.compile(r"(?<=[\w\]])\.([a-z]\w{0,30})\b(?!\()")
_MISSED = re.compile(
    r"""(?i)(?:KeyError: |\(reading |(?:key|field|column|property):? )["']([\w -]{1,30})["']"""
)
_ITERATES = r"\[\d|\.(?:map|forEach|filter|reduce|length|join)\b"
_DESCENDS = r"""\[["']|\.(?:get|items|keys|values)\(|\??\.\w+\b(?!\()"""


def missed(said: str) -> list[str]:
    """The keys that an error names."""
    return _MISSED.findall(said)


def documents(source: str, named: Sequence[str] = ()) -> list[object]:
    record = _record(source, named)
    flat = [record | {key: [record] for key in record if key.endswith("s")}, [record, record]]
    lists, tables = _containers(source, list(record))
    # One value may have to be greater than another.
    words = [key for key, value in record.items() if value in (3, "3")]
    numbered = [{key: n for n, key in enumerate(each, 1)} for each in (words, words[::-1])]
    nested: list[object] = []
    for leaves in [record] * bool(lists or tables) + [record | each for each in numbered]:
        document = leaves
        for _ in range(DEPTH):
            document = leaves | dict.fromkeys(tables, document) | {key: [document] for key in lists}
        nested.append(document)
    return [*flat, *nested]


def contents(suffix: str | None, source: str, named: Sequence[str]) -> list[str]:
    if suffix == "json":
        return list(dict.fromkeys(map(json.dumps, documents(source, named))))
    if suffix != "csv" or not (record := _record(source, named)):
        return []
    csv.writer(table := io.StringIO()).writerows([record, record.values(), record.values()])
    return [table.getvalue()]


def _record(source: str, named: Sequence[str]) -> dict[str, object]:
    members = _MEMBERS.findall(source) if "JSON.parse" in source or "jq " in source else []
    keys = dict.fromkeys([*named, *_KEYS.findall(source), *members])
    keys = [key for key in keys if not is_secret(key) and key != "length"][:MAX_KEYS]
    kinds = {key: kind_of(key) for key in keys}
    return {
        key: 3 if kind == "number" else "3" if kind == "word" else Supplies().value(key)
        for key, kind in kinds.items()
    }


def _containers(source: str, keys: Sequence[str]) -> tuple[list[str], list[str]]:
    """The keys whose values are used as lists, and as tables, at once or through a variable."""
    lists, tables = list[str](), list[str]()
    for key in keys:
        use = rf"""(?:\[["']{key}["']\]|\.get\(["']{key}["'][^()\n]{{0,20}}\)|\.{key}\b)"""
        names = re.findall(rf"(?m)\b(\w{{1,40}}) = [^\n=]{{1,80}}?{use};?$", source)[:3]
        value = f"(?:{'|'.join([use, *(rf'(?<![.A-Za-z_]){name}' for name in names)])})"
        loop = rf"\bfor\b[^\n]{{1,40}} (?:in|of) [^ \n]{{0,60}}?{value}(?![\w.\[])"
        if re.search(f"{value}(?:{_ITERATES})|{loop}", source):
            lists.append(key)
        elif re.search(f"{value}(?:{_DESCENDS})", source):
            tables.append(key)
    return lists[:MAX_NESTED], tables[:MAX_NESTED]
