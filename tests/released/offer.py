"""Describes what the installed spoor offers to programs. Needs no database.

Each kind of promise is a function that yields pairs of an owner and a word. A later release must
still yield each pair. For an owner that ends in "requires" it is the reverse: no word may be new.
"""

import asyncio
import importlib
import inspect
import json
import re
import subprocess
import sys
from importlib.metadata import distribution

import click

from . import internals

REQUIRES = " requires"

# What the docs show, by module. `*` is every public class and function of the module.
DOCUMENTED = {
    "agentspoor.api.python": """
        * Store.open Store.close Store.__enter__ Store.__exit__ Store.ingest Store.rebuild
        Store.remove Store.runs Store.star Store.alerts Store.slice Store.diagnose Store.compare
        Store.annotations Store.tag Store.note Store.acknowledge
    """,
    "agentspoor.api.app": "create_app",
    "agentspoor.graph.database": """
        Database.connect Database.read Database.write Database.whole Database.close
        Database.__enter__ Database.__exit__
    """,
    "agentspoor.ingest.canonical": "write_events to_line from_record",
    "agentspoor.ingest.events": "*",
    "agentspoor.ingest.reader": "Reader Lineage",
    # A reader's functions are handed these.
    "agentspoor.ingest.account": "Account.use Account.ignore Account.reject",
    "agentspoor.ingest.source": "Source.open Source.head Source.blocks Source.lines",
    "agentspoor.overlays.findings": "Found",
    # Its other attributes belong to an instance; test_plugins.py uses each.
    "agentspoor.overlays.scope": "RunScope.acts",
}


def commands():
    for name, command in walk_commands():
        yield name, "."
        yield name + REQUIRES, "."
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        for each in command.get_params(click.Context(command, **command.context_settings)):
            if each in arguments:
                spellings = [f"#{arguments.index(each)}"]
            else:
                value = "" if each.is_flag else "="
                spellings = [flag + value for flag in (*each.opts, *each.secondary_opts)]
            yield from ((name, spelling) for spelling in spellings)
            first = max(spellings, key=len).removesuffix("=")
            yield from ((name, f"{first}={choice}") for choice in getattr(each.type, "choices", ()))
            if each.multiple or each.nargs == -1:
                yield name, f"{first}..."
            if type(each.default) in (str, int, float):
                yield name, f"{first}:default={each.default}"
            if each.required:
                yield name + REQUIRES, first


def walk_commands(name="spoor", command=None):
    command = command or internals.command_line()
    yield name, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            yield from walk_commands(f"{name} {child}", command.get_command(context, child))


def answers():
    """The keys of each `--json` answer, and of those that only Python gives."""
    python = importlib.import_module("agentspoor.api.python")
    models = internals.answer_models()
    for function in (python.links, python.said_and_did):
        models[f"{function.__name__}()"] = inspect.signature(function).return_annotation
    for name, model in models.items():
        printed = set(_keys(name, model.model_json_schema(mode="serialization")))
        yield from printed
        # Where Python's name for a key is another, such as `class_`.
        named = _keys(name, model.model_json_schema(mode="serialization", by_alias=False))
        yield from set(named) - printed


def settings():
    """The keys of the files that users write."""
    for name, model in internals.settings_models().items():
        yield from _keys(name, model.model_json_schema(), given=True)


def mcp():
    for tool in asyncio.run(internals.mcp_server().list_tools()):
        yield tool.name, "."
        yield from _keys(tool.name, tool.input_schema, given=True)


def _keys(owner, schema, *, given=False, root=None, within=()):
    """`key:type` at every depth. Of what a user has `given`, also choices and required keys."""
    root = root or schema
    for part in _alternatives(schema, root):
        if part in within:
            continue
        deeper = {"given": given, "root": root, "within": (*within, part)}
        if given and "properties" in part:
            yield from ((owner + REQUIRES, key) for key in (".", *part.get("required", ())))
        for key, value in part.get("properties", {}).items():
            for option in _alternatives(value, root):
                if option.get("type") != "null":
                    yield owner, f"{key}:{option.get('type', 'any')}"
                for inner in _alternatives(option.get("items", option), root) if given else ():
                    choices = [inner["const"]] if "const" in inner else inner.get("enum", ())
                    yield from ((owner, f"{key}={choice}") for choice in choices)
            yield from _keys(f"{owner} .{key}".replace("] .", "]."), value, **deeper)
        for keyword, suffix in (("items", "[]"), ("additionalProperties", "[*]")):
            if isinstance(part.get(keyword), dict):
                yield from _keys(owner + suffix, part[keyword], **deeper)


def _alternatives(schema, root):
    if "$ref" in schema:
        return _alternatives(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return [part for option in options for part in _alternatives(option, root)]
    return [schema]


def routes():
    for route in internals.web_application().routes:
        for method in getattr(route, "methods", None) or [type(route).__name__]:
            yield route.path, method


def graph():
    schema = importlib.import_module("agentspoor.api.python").graph_schema()
    for node in schema.labels:
        yield from ((f"(:{node.label})", word) for word in (".", *_names(node.properties)))
    for edge in schema.relationships:
        ends = [f"from:{label}" for label in edge.source.split("|")]
        ends += [f"to:{label}" for label in edge.target.split("|")]
        yield from ((f"[:{edge.type}]", word) for word in (*ends, *_names(edge.properties)))


def rules():
    yield from ((f"class {rule.class_}", rule.id) for rule in internals.rules())
    yield from (("facts", name) for name in internals.fact_names())
    yield from (("findings", kind) for kind in internals.finding_kinds())


def queries():
    hunts = importlib.import_module("agentspoor.api.python").saved_hunts().hunts
    for sort, saved in (("procedure", internals.procedures()), ("hunt", hunts)):
        for query in saved:
            owner, needed = f"{sort} {query.name}", [p for p in query.parameters if p.required]
            yield from ((owner, word) for word in (".", *_names(query.parameters)))
            yield from ((owner + REQUIRES, word) for word in (".", *_names(needed)))


def _names(things):
    return [thing.name for thing in things]


def packaging():
    installed = distribution("agentspoor")
    yield from ((entry.group, entry.name) for entry in installed.entry_points)
    yield from (("extras", extra) for extra in installed.metadata.get_all("Provides-Extra"))
    for text in internals.sources().values():
        if "entry_points(" in text:
            groups = re.findall(r'"(agentspoor\.\w+)"', text)
            yield from (("entry-point groups", group) for group in groups)


def python():
    for path, listed in DOCUMENTED.items():
        module = importlib.import_module(path)
        names = [name for name in listed.split() if name != "*"]
        for name in names + (_public(module) if "*" in listed else []):
            thing = module
            for step in name.split("."):
                thing = getattr(thing, step, None)
            if thing is not None:
                yield from _usage(f"{path}.{name}", thing)


def _public(module):
    own = [n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__]
    return list(getattr(module, "__all__", [name for name in own if name[0] != "_"]))


def _usage(owner, thing):
    """How it can be called: `name#0` by position, `name=` by keyword, `name=1` with a default."""
    yield owner, "."
    if inspect.isclass(thing):
        bases = [base for base in thing.__mro__[1:] if base.__module__.startswith("agentspoor")]
        yield from ((owner, f"is:{base.__name__}") for base in bases)
        # Users catch errors and open stores, and make neither.
        if issubclass(thing, Exception) or hasattr(thing, "open"):
            return
    yield owner + REQUIRES, "."
    given = [each for each in inspect.signature(thing).parameters.values() if each.name != "self"]
    for position, each in enumerate(given):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield owner, "*" if each.kind is each.VAR_POSITIONAL else "**"
            continue
        if each.kind is not each.KEYWORD_ONLY:
            yield owner, f"{each.name}#{position}"
        if each.kind is not each.POSITIONAL_ONLY:
            yield owner, f"{each.name}="
        if each.default is each.empty:
            yield owner + REQUIRES, each.name
        elif type(each.default) in (bool, int, float, str) and " " not in str(each.default):
            yield owner, f"{each.name}={each.default!r}"


KINDS = (commands, answers, settings, mcp, routes, graph, rules, queries, packaging, python)


def describe(kind):
    """The sorted words of each owner. The word `.` says that the owner itself is there."""
    words = {}
    for owner, word in kind():
        words.setdefault(owner, set()).add(word)
    return {owner: sorted(words[owner]) for owner in sorted(words)}


def graphql_schema():
    command = [sys.executable, "-P", "-m", "agentspoor.api.schema"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


if __name__ == "__main__":
    kinds = {kind.__name__: describe(kind) for kind in KINDS}
    json.dump({"kinds": kinds, "graphql": graphql_schema()}, sys.stdout)
