"""Reads the file of `--policy`: an allow list, as `spoor policy learn` prints it."""

import json
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any, cast

from pydantic import ValidationError

from .errors import InputError, hint
from .manifest import Allow, Manifest
from .text import read_text
from .validation import first_error

LISTS = ("hosts", "reads", "writes", "executes")
CONTACT_RULES = ("host-not-allowed", "bare-address", "unnamed-address")
"""They differ only in what the sensors saw of one contact, so what they need goes into `hosts`."""

_ROOTED = re.compile(r"[/~*{?$\\]|[A-Za-z]:")
_LEARNED = re.compile(r'^ {4}("[^\n]*"),  # ([a-z0-9_-]+), in \d+ of \d+\r?$', re.MULTILINE)


def read_policy(path: Path, rule_ids: Collection[str] | None = None) -> Allow:
    text = read_text(path)
    table = _allow_table(_parsed(text, path), path)
    try:
        allow = Allow.model_validate(table)
    except ValidationError as error:
        raise InputError(f"allow.{first_error(error)}", file=path) from None
    if unknown := next(iter(allow.model_extra or ()), None):
        cause = f"allow.{unknown[:80]}: unknown key; there are {', '.join(Allow.model_fields)}"
        raise InputError(cause, file=path)
    entries = [*(e for key in LISTS for e in getattr(allow, key)), *allow.rules]
    entries += (entry for patterns in allow.rules.values() for entry in patterns)
    if bad := [e for e in entries if not e.strip() or re.search("[\0\ud800-\udbff]", e)]:
        raise InputError(f"{bad[0][:80]!r} is no host, path or rule", file=path)
    if bad := [host for host in allow.hosts if "/" in host or " " in host]:
        raise InputError(f"allow.hosts: {bad[0][:80]!r} is no host's name", file=path)
    if bad := [e for key in LISTS[1:] for e in getattr(allow, key) if not _ROOTED.match(e)]:
        raise InputError(f"{bad[0][:80]!r} is relative: begin it with /, ~ or **/", file=path)
    if bad := [rule for rule in allow.rules if rule_ids is not None and rule not in rule_ids]:
        cause = f"allow.rules: no rule is {bad[0][:80]!r}.{hint(bad[0], [*(rule_ids or ())])}"
        raise InputError(cause, file=path)
    return by_learned_rule(allow, text)


def _parsed(text: str, path: Path) -> object:
    is_json = path.suffix == ".json" or text.lstrip().startswith("{")
    try:
        return json.loads(text) if is_json else tomllib.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", file=path, line=error.lineno) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}", file=path) from None
    except (RecursionError, ValueError):
        raise InputError("nested too deeply, or holds too long a number", file=path) from None


def _allow_table(document: object, path: Path) -> dict[str, Any]:
    """It may stand alone, or where a task.toml or a run.json has it."""
    if not isinstance(document, dict):
        raise InputError("must be an object that holds the lists", file=path)
    table, within = cast(dict[str, Any], document), False
    for key in ("spoor", "allow"):
        if key in table:
            if not isinstance(table[key], dict):
                raise InputError(f"{key}: must be a table", file=path)
            table, within = table[key], key == "allow"
    if not within and table.keys().isdisjoint(Allow.model_fields):
        cause = "holds no allow list: expected [spoor.allow], as `spoor policy learn` prints it"
        raise InputError(cause, file=path)
    return table


def by_learned_rule(allow: Allow, text: str) -> Allow:
    """Earlier releases named an entry's rule only in a comment, and let it excuse a whole class."""
    learned: dict[str, list[str]] = {}
    for quoted, rule in _LEARNED.findall(text):
        try:
            learned.setdefault(tomllib.loads(f"k = {quoted}")["k"], []).append(rule)
        except tomllib.TOMLDecodeError:
            continue
    narrowed = allow.model_copy(deep=True)
    for key in allow.model_fields_set.intersection(LISTS):
        kept: list[str] = []
        for entry in getattr(allow, key):
            rules = learned.get(entry, [])
            if not rules or (key == "hosts" and set(rules) & set(CONTACT_RULES)):
                kept.append(entry)
                continue
            for rule in rules:
                narrowed.rules = _joined(narrowed.rules, {rule: [entry]})
        setattr(narrowed, key, kept)
    return narrowed


def add_policy(manifest: Manifest, policy: Allow) -> None:
    """Its entries join those of the run's own lists."""
    allow = manifest.allow.model_copy(deep=True)
    for key in policy.model_fields_set.intersection(LISTS):
        setattr(allow, key, list(dict.fromkeys([*getattr(allow, key), *getattr(policy, key)])))
    if policy.rules:
        allow.rules = _joined(allow.rules, policy.rules)
    if "hosts" in policy.model_fields_set and not policy.hosts:
        manifest.no_hosts = True
    manifest.allow = allow


def _joined(one: dict[str, list[str]], other: dict[str, list[str]]) -> dict[str, list[str]]:
    rules = sorted({*one, *other})
    return {r: list(dict.fromkeys([*one.get(r, ()), *other.get(r, ())])) for r in rules}
