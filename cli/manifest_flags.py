"""The flags of `spoor ingest` that stand for keys of the manifest."""

import json
from typing import Any

from pydantic import ValidationError

from ..core.errors import InputError
from ..core.manifest import Manifest
from ..core.validation import first_error

Override = tuple[list[str], object]

_KEYS = {
    "workspace": "workspace",
    "allow_host": "allow.hosts",
    "model_host": "model_hosts",
    "verifier": "verifier",
    "output": "outputs",
    "outcome": "outcome",
    "harness": "agent.harness",
    "uid": "agent.uid",
    "machine": "machine",
}


def declared(flags: dict[str, Any]) -> list[Override]:
    given = ((key, flags[flag]) for flag, key in _KEYS.items() if flags[flag] not in (None, ()))
    overrides: list[Override] = [(key.split("."), value) for key, value in given]
    for skill in flags["skill"]:
        name, _, root = skill.rpartition("=")
        overrides.append((["skills", name or root.rstrip("/").rpartition("/")[2], "root"], root))
    for setting in flags["settings"]:
        key, equals, text = setting.partition("=")
        if not equals or key.split(".")[0] not in Manifest.model_fields.keys() - {"run"}:
            raise InputError(
                f"--set {setting}: give a key of run.json, as in allow.reads='[\"/data\"]'"
            )
        try:
            overrides.append((key.split("."), json.loads(text)))
        except ValueError:
            overrides.append((key.split("."), text))
    return overrides


def apply(manifest: Manifest, overrides: list[Override]) -> Manifest:
    document: dict[str, Any] = manifest.model_dump(exclude_unset=True)
    try:
        for (*parents, key), value in overrides:
            table = document
            for parent in parents:
                table = table.setdefault(parent, {})
            table[key] = value
        return Manifest.model_validate(document)
    except ValidationError as error:
        raise InputError(str(first_error(error))) from None
    except (TypeError, AttributeError):
        raise InputError("--set: that key of run.json has no keys below it") from None
