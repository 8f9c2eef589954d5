"""Analyzers that others wrote: `.cypher` files in the store's home, and installed packages."""

import hashlib
import re
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Annotated, Any, cast, get_args

from neo4j.exceptions import DriverError, TransientError
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from ..core.errors import EnvironmentFault, InputError
from ..core.text import read_text
from ..core.validation import first_error
from ..core.vocabulary import Severity
from ..graph import gate, gate_text
from ..graph.procedures import parse
from ..graph.watchdog import Watchdog
from ..overlays.analyzers import files, installed
from ..overlays.findings import Found
from ..overlays.versions import reserved_names
from ..queries.stored_run import StoredRun
from ..queries.time_limit import RULE_VARIABLE

MAX_FINDINGS = 1000
MAX_FILE_BYTES = 100_000

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]*")
_SEVERITY = re.compile(r"^\s*//\s*severity:(.*)$", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Analyzer:
    name: str
    version: str
    origin: str
    """Where it came from, for messages."""
    find: Callable[[StoredRun], Iterable[Found]]
    timed: bool = False
    """It is a query. A package is trusted with its time, as it is with spoor's rights."""

    def findings(self, scope: StoredRun, watchdog: Watchdog) -> list[Found]:
        late = InputError(f"the analyzer {too_slow(scope.run, watchdog)}", file=self.origin)
        with watchdog.limit(late) if self.timed else nullcontext():
            return self._checked(scope)

    def _checked(self, scope: StoredRun) -> list[Found]:
        """Checked before they are stored, so that no later answer trips over them."""
        found: list[Found] = []
        with _blaming(self.origin, f"the analyzer failed on {scope.run}"):
            for finding in cast(Iterable[object], self.find(scope)):
                if not isinstance(finding, Found):
                    raise InputError(f"it gave a {type(finding).__name__}, not a Found")
                if len(found) == MAX_FINDINGS:
                    raise InputError(f"it gave more than {MAX_FINDINGS:,} findings")
                found.append(Found(**dict(_Checked.model_validate(vars(finding)))))
        return found


def too_slow(run: str, watchdog: Watchdog) -> str:
    return (
        f"took more than the time limit of {watchdog.seconds:g} seconds on {run}. "
        f"Narrow the query, or raise {RULE_VARIABLE}."
    )


def _listed(value: object) -> list[object]:
    values = cast(list[object], value) if isinstance(value, list) else [value]
    return [item for item in values if item is not None]


class _Checked(BaseModel):
    kind: str = Field(pattern=f"^{_NAME.pattern}$")
    severity: Severity
    reason: str = Field(min_length=1)
    object: str | None
    evidence: Annotated[
        list[Annotated[str, Field(pattern=r":\d{1,18}$")]], BeforeValidator(_listed)
    ]
    about: list[str]
    score: float | None = Field(ge=0, le=1)


@contextmanager
def _blaming(origin: str, what: str) -> Generator[None]:
    try:
        yield
    except (DriverError, TransientError, EnvironmentFault):
        raise
    except ValidationError as error:
        raise InputError(f"{what}: {first_error(error)}", file=origin) from None
    except InputError as error:
        raise InputError(f"{what}: {error}", file=origin) from None
    except Exception as error:
        raise InputError(f"{what}: {type(error).__name__}: {error}", file=origin) from error


def load_analyzers() -> list[Analyzer]:
    """Installed packages, then files, each in the order of their names."""
    analyzers = [*map(_from_package, installed()), *map(_from_file, files())]
    taken = dict.fromkeys(reserved_names(), "spoor itself")
    for analyzer in analyzers:
        if not _NAME.fullmatch(analyzer.name):
            cause = "an analyzer's name takes only lower-case letters, digits, - and _"
            raise InputError(cause, file=analyzer.origin)
        if other := taken.get(analyzer.name):
            raise InputError(f"the name {analyzer.name} is taken by {other}", file=analyzer.origin)
        taken[analyzer.name] = analyzer.origin
    return analyzers


def _from_package(entry: EntryPoint) -> Analyzer:
    package, version = (entry.dist.name, entry.dist.version) if entry.dist else ("?", "0")
    origin = f"{entry.value} (package {package})"
    with _blaming(origin, "the analyzer cannot be loaded"):
        find = entry.load()
        if not callable(find):
            raise InputError("it is not a function")
    return Analyzer(entry.name, version, origin, cast(Callable[[StoredRun], list[Found]], find))


def _from_file(path: Path) -> Analyzer:
    text = read_text(path, MAX_FILE_BYTES, f"larger than the limit of {MAX_FILE_BYTES:,} bytes")
    given = _SEVERITY.search(text)
    severity = given[1].strip().lower() if given else "medium"
    if severity not in get_args(Severity):
        line = text.count("\n", 0, given.start(1) if given else 0) + 1
        cause = f"the severity is one of {', '.join(get_args(Severity))}, not {severity!r}"
        raise InputError(cause, file=path, line=line)
    if set(gate_text.parameters_of(text)) != {"run"}:
        raise InputError("an analyzer uses the parameter $run, and no other", file=path)
    question = parse(path.stem, text.lstrip()).question
    defaults = {"kind": path.stem, "severity": severity, "reason": question}
    version = hashlib.sha256(text.encode()).hexdigest()[:12]
    return Analyzer(
        path.stem, version, str(path), lambda scope: _query(scope, text, defaults), timed=True
    )


def _query(scope: StoredRun, text: str, defaults: dict[str, Any]) -> list[Found]:
    table = gate.query_in(scope.tx, text, {"run": scope.run}, gate.Limits(rows=MAX_FINDINGS))
    if not {"object", "reason"} & set(table.columns):
        raise InputError("it must return a column `object` or `reason`")
    if table.truncated:
        raise InputError(f"it gave more than {MAX_FINDINGS:,} findings, or too large ones")
    found: list[Found] = []
    for values in table.rows:
        cells = zip(table.columns, values, strict=True)
        row = {column: value for column, value in cells if value is not None}
        fields = {
            key: row[key]
            for key in ("severity", "reason", "object", "evidence", "score")
            if key in row
        }
        about = [_node_id(node) for node in _listed(row.get("about"))]
        found.append(Found(**(defaults | fields), about=about))
    return found


def _node_id(cell: object) -> str:
    node = cast(dict[str, Any], cell) if isinstance(cell, dict) else {}
    if node.get("element") != "node":
        raise InputError("the column `about` must hold nodes")
    return node["id"]
