"""Reads the MCP servers out of a client's settings, a plug-in's manifest or a bundle's."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, cast

import pyjson5
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ....core.errors import InputError
from ....core.text import read_text
from ....core.validation import first_error
from ..target import Server

Table = dict[str, Any]

# Claude Code, Cursor and Gemini CLI; VS Code; codex; opencode; Zed.
_KEYS = ("mcpServers", "servers", "mcp_servers", "mcp", "context_servers")


def _spelled(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


Word = Annotated[str, BeforeValidator(_spelled), Field(pattern=r"^[^\x00]*$")]


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    command: Word | list[Word] | None = None
    args: list[Word] | None = None
    env: dict[Word, Word | None] | None = None
    environment: dict[Word, Word | None] | None = None
    cwd: Word | None = None
    url: Word | None = None
    httpUrl: Word | None = None
    serverUrl: Word | None = None


def servers_in(path: Path) -> dict[str, Server]:
    """By name. Empty if the file declares none."""
    entries = _entries(read_document(path))
    return {name: _server(name, entry, path) for name, entry in entries.items()}


def read_document(path: Path) -> Table:
    """TOML, or JSON as editors allow it, with comments and trailing commas."""
    text = read_text(path)
    try:
        document: object = (tomllib.loads if path.suffix == ".toml" else pyjson5.decode)(text)
    except pyjson5.Json5DecoderException as error:
        near = re.search(r"near (\d+)", error.message or "")
        line = text.count("\n", 0, max(int(near[1]) - 1, 0)) + 1 if near else None
        cause = re.sub(r" (?:starting )?near \d+|\bb(?=')", "", error.message or "")
        raise InputError(f"not valid JSON: {cause}", file=path, line=line) from None
    except RecursionError:
        raise InputError("nested too deeply", file=path) from None
    except ValueError as error:
        raise InputError(f"not valid TOML: {error}", file=path) from None
    if not isinstance(document, dict):
        raise InputError("holds no object", file=path)
    return cast(Table, document)


def _entries(document: Table) -> Table:
    if bundled := _table(document.get("server")).get("mcp_config"):
        return {str(document.get("name") or "server"): bundled}
    for key in _KEYS:
        if table := _table(document.get(key)):
            return _table(table.get("servers")) if key == "mcp" and "servers" in table else table
    # A plug-in's .mcp.json may name its servers at the top.
    return {name: v for name, v in document.items() if _table(v).keys() & {"command", "url"}}


def _server(name: str, given: object, path: Path) -> Server:
    if not isinstance(given, dict):
        raise InputError(f"{name}: is no object", file=path)
    try:
        entry = _Entry.model_validate(given)
    except ValidationError as error:
        first = first_error(error)
        raise InputError(f"{name}.{first.key}: {first.cause}", file=path) from None
    program = [entry.command] if isinstance(entry.command, str) else entry.command or []
    url = entry.url or entry.httpUrl or entry.serverUrl
    if not any(program) and not url:
        raise InputError(f"{name}: has neither a command nor a url", file=path)
    env = {key: value or "" for key, value in (entry.env or entry.environment or {}).items()}
    if not any(program):
        return Server([], env, url=url)
    return Server([*program, *(entry.args or ())], env, entry.cwd)


def _table(value: object) -> Table:
    return cast(Table, value) if isinstance(value, dict) else {}
