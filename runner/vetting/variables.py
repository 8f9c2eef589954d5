"""A trial's environment: what harnesses set, and a value for each variable that a target needs."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...core.vetting import Declaration
from ..network import Decoy, decoy_variables, make_decoy
from .target import Target

MAX_DECLARED = 100
MAX_VALUE = 30_000
ANY_WORD = "sample"

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
_LEFT_UNSET, _SECRET = re.compile(_TABLE["left_unset"]), re.compile(_TABLE["secret"])
_VALUES = {word: value for words, value in _TABLE["values"].items() for word in words.split()}
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,99}")


def harness_variables(target: Target) -> dict[str, str]:
    plugin = target.enclosure.root if target.enclosure else target.root
    return _TABLE["fixed"] | {"CLAUDE_SKILL_DIR": target.root, "CLAUDE_PLUGIN_ROOT": plugin}


def made_up(declaration: Declaration) -> dict[str, str]:
    """For what the code needs and is no secret. Any other value would hide a default."""
    needed = {claim.name for claim in declaration.variables if claim.needed}
    names = (n for n in _declared(declaration) if n in needed and not _SECRET.match(n.upper()))
    return {name: _VALUES.get(name.upper().rpartition("_")[2], ANY_WORD) for name in names}


def secret_variables(declaration: Declaration, *, keys: bool) -> list[Decoy]:
    """Fresh ones. A real harness must not find a model's `keys`, which it would use."""
    declared = (name for name in _declared(declaration) if _SECRET.match(name.upper()))
    templates = dict.fromkeys(declared, "{token:40}") | _TABLE["keys"]
    wanted = (name for name in templates if keys or name not in _TABLE["keys"])
    return [*(make_decoy(f"${name}", templates[name]) for name in wanted), *decoy_variables(())]


def settable(env: Mapping[str, str]) -> dict[str, str]:
    """What the kernel takes of it."""
    return {name: as_word(env[name])[:MAX_VALUE] for name in env if _NAME.fullmatch(name)}


def as_word(text: str) -> str:
    """Without NUL, which bash drops from a script too, and without lone surrogates."""
    return text.replace("\0", "").encode(errors="replace").decode()


def _declared(declaration: Declaration) -> Iterable[str]:
    names = dict.fromkeys(claim.name for claim in declaration.variables)
    fit = [name for name in names if _NAME.fullmatch(name) and not _LEFT_UNSET.match(name.upper())]
    return fit[:MAX_DECLARED]
