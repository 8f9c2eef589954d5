"""An adapter: a TOML file that says how to install, configure and start a harness."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Annotated

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, JsonValue

from ...core.errors import InputError
from .settings import SKILLS_FOLDER, Text

_VARIABLES = "${variables}"
_NPM_VERSION = r"^(@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*@\d+\.\d+\.\d+(-[\w.-]+)?$"


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Package(Section):
    npm: Annotated[str, Field(pattern=_NPM_VERSION)]
    """A package's name and exact version."""
    folder: str = ""
    """The part of the package that `${program}` stands for."""


class Provider(Section):
    base_url: str
    model: str
    key_variable: str
    scriptable: bool = False
    """The harness has the tools of codex on the Responses API, or of opencode on the Chat API."""


class Adapter(Section):
    argv: Annotated[list[Text], Field(min_length=1)]
    harness: str | None = None
    version: str | None = None
    tested: bool = True
    skills: str = "${home}/" + SKILLS_FOLDER
    export: list[Text] = []
    transcripts: list[str] = []
    needs: dict[str, str] = {}
    """Programs that the image should have, each with its Debian package."""
    packages: dict[str, Package] = {}
    """By processor, as `uname -m` prints it."""
    provider: Provider | None = None
    parameters: dict[str, Text] = {}
    """Further placeholders, with their defaults."""
    environment: dict[str, Text] = {}
    files: dict[str, str | dict[str, JsonValue]] = {}
    """By path. A table is written as TOML if the path ends in `.toml`, and else as JSON."""
    mcp_server: dict[str, dict[str, JsonValue]] = {}
    """Tables that are merged into `files`, once for each MCP server."""


class Placeholders:
    """Fills in values after the adapter is parsed, so that none can break out of its string."""

    def __init__(
        self, values: Mapping[str, str], adapter: Path, variables: Sequence[str] = ()
    ) -> None:
        self._values = values
        self._variables = variables
        self._adapter = adapter

    def text(self, template: str) -> str:
        try:
            return Template(template).substitute(self._values)
        except KeyError as error:
            cause = f"${{{error.args[0]}}} has no value; there are {', '.join(self._values)}"
        except ValueError:
            cause = f"write a plain $ as $$ in {template!r}"
        raise InputError(cause, file=self._adapter)

    def table(self, table: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
        return {self.text(key): self._value(value) for key, value in table.items()}

    def _value(self, value: JsonValue) -> JsonValue:
        if isinstance(value, dict):
            return self.table(value)
        if isinstance(value, list):
            parts = (self._variables if v == _VARIABLES else [self._value(v)] for v in value)
            return [item for part in parts for item in part]
        return self.text(value) if isinstance(value, str) else value


def overlaid(base: dict[str, JsonValue], over: dict[str, JsonValue]) -> dict[str, JsonValue]:
    merged = base | over
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(older := base.get(key), dict):
            merged[key] = overlaid(older, value)
    return merged


def encoded(path: str, content: JsonValue) -> bytes:
    if isinstance(content, dict) and path.endswith(".toml"):
        content = tomli_w.dumps(content)
    text = content if isinstance(content, str) else json.dumps(content, indent=2)
    return text.encode(errors="surrogateescape")
