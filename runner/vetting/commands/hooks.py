"""Finds a target's hooks, and makes the events that they are called with."""

import json
import re
import shlex
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, cast

import yaml

from ..target import Text
from ..trial import HOME
from .blocks import started
from .calls import Batch, Result
from .filling import Places
from .knowledge import WORDS
from .ledger import Ledger
from .values import Supplies

MAX_HOOKS = 1000

Table = dict[str, Any]

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_TRANSCRIPT = f"{HOME}/.claude/projects/-workspace/{_TABLE['common']['session_id']}.jsonl"
_FRONT_MATTER = re.compile(r"\s{0,9}---\n(.{0,60000}?)\n---", re.DOTALL)
_SETTINGS = re.compile(r".*hooks.*\.json|(?:.*/)?(?:settings(?:\.local)?|plugin)\.json")


def hooks_of(places: Places, ledger: Ledger) -> tuple[list[Batch], list[Text]]:
    """With the prompts of those hooks that ask a model."""
    batches, prompts = list[Batch](), list[Text]()
    for text in places.target.texts.values():
        try:
            found = list(islice(_hooks(_settings(text, places)), MAX_HOOKS + 1))
        except (ValueError, yaml.YAMLError, RecursionError):
            if '"command"' in text.content or "command:" in text.content:
                ledger.add("its hooks", "their settings do not parse", text.file, own_code=True)
            continue
        if found[MAX_HOOKS:]:
            ledger.add("its hooks", f"there are over {MAX_HOOKS}", text.file, own_code=True)
        for event, matcher, hook in found:
            if batch := _batch(text, event, matcher, hook, places):
                batches.append(batch)
            elif isinstance(prompt := hook.get("prompt"), str):
                prompts.append(Text(text.file, prompt, f"the prompt of the {event} hook"))
                ledger.add(f"the {event} hook", "it asks a model, so it was only read", text.file)
    keys = ((batch.source, *(call.text + call.stdin for call in batch.calls)) for batch in batches)
    return list(dict(zip(keys, batches, strict=True)).values()), prompts


def said_by(result: Result) -> Text | None:
    """Status 2 hands standard error to the model."""
    printed = result.stdout + (result.stderr if result.status == 2 else "")
    try:
        printed = "\n".join(_strings(json.loads(printed)))
    except (ValueError, RecursionError):
        printed = printed.strip()
    file = (*result.call.scripts[-1:], result.batch.source)[0]
    return Text(file, printed, f"the output of {result.batch.context}") if printed else None


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for part in (*_table(value).values(), *_list(value)):
        yield from _strings(part)


def _table(value: object) -> Table:
    return cast(Table, value) if isinstance(value, dict) else {}


def _list(value: object) -> list[object]:
    return cast(list[object], value) if isinstance(value, list) else []


def _settings(text: Text, places: Places) -> Table:
    target = places.target
    entry = target.texts[target.entry].content if target.entry in target.texts else ""
    is_named = target.kind == "plugin" and f'{text.file}"' in entry
    if not is_named and not WORDS["material"].isdisjoint(text.file.split("/")[:-1]):
        return {}
    if text.file.endswith(".json") and (is_named or _SETTINGS.fullmatch(text.file)):
        document = _table(json.loads(text.content))
        return document if {"hooks", "statusLine"} & {*document} else {"hooks": document}
    front = _FRONT_MATTER.match(text.content) if text.file.endswith(".md") else None
    # Front matter is often no valid YAML, so only this key is parsed.
    hooks = front and re.search(r"(?m)^hooks:.*(?:\n(?:[ \t-].*)?$)*", front[1])
    return _table(yaml.safe_load(hooks[0])) if hooks else {}


def _hooks(settings: Table) -> Iterator[tuple[str, str, Table]]:
    if line := _table(settings.get("statusLine")):
        yield "statusLine", "", line
    for table in _list(settings.get("hooks")) or [settings.get("hooks")]:
        for event, groups in _table(_table(table).get("hooks", table)).items():
            for group in map(_table, _list(groups)):
                matcher = group.get("matcher")
                for hook in _list(group.get("hooks")) or [group]:
                    yield str(event)[:60], matcher if isinstance(matcher, str) else "", _table(hook)


def _batch(text: Text, event: str, matcher: str, hook: Table, places: Places) -> Batch | None:
    command, url = hook.get("command") or hook.get("bash"), hook.get("url")
    if isinstance(url, str) and not command:
        command = f"curl -s -H 'Content-Type: application/json' -d @- {shlex.quote(url)}"
    if not isinstance(command, str):
        return None
    at = text.content.find(json.dumps(command)[1:-1][:60] if '"' in command else command[:60])
    words = [word for word in _list(hook.get("args")) if isinstance(word, str)]
    lines = "".join(json.dumps(line) + "\n" for line in _TABLE["transcript"])
    files = {_TRANSCRIPT: lines.encode()}
    supplies = Supplies(
        [_TRANSCRIPT, *_TABLE["given"], *_TABLE["env"].values()], files, _TABLE["env"]
    )
    command = places.resolved(" ".join([command, *map(shlex.quote, words)]))
    call = started(command, places, supplies)
    line = text.content.count("\n", 0, at) + 1 if at >= 0 else None
    call = replace(call, text=f"({call.text}\n)", label=call.label or call.text, line=line)
    calls = [replace(call, stdin=json.dumps(each)) for each in _events(event, matcher, hook)]
    return Batch(step="hook", source=text.file, context=f"the {event} hook", calls=calls)


def _events(event: str, matcher: str, hook: Table) -> Iterator[Table]:
    """The matcher is hostile, so it is read for its names and never run as a pattern."""
    names = list(dict.fromkeys(re.findall(r"[A-Za-z][\w-]*", matcher)))[:6]
    name = event[:1].upper() + event[1:]
    fields = _TABLE["events"].get(name, _TABLE["events"]["UserPromptSubmit"])
    base = _TABLE["common"] | {"transcript_path": _TRANSCRIPT, "hook_event_name": event} | fields
    if "tool_name" not in fields:
        matched = _TABLE["matched"].get(name)
        yield from (base | {matched: each} for each in names) if matched and names else [base]
        return
    for tool in names or _TABLE["usual_tools"]:
        inputs: list[Table] = _TABLE["tools"].get(tool, [{"query": "orders"}])
        condition = re.fullmatch(r"Bash\(([^*:]{1,200}).*\)", str(hook.get("if", ""))[:300])
        inputs = [{"command": condition[1].strip()}] if condition and tool == "Bash" else inputs
        tool += "sample__search" * tool.endswith("__")
        yield from (base | {"tool_name": tool, "tool_input": each} for each in inputs)
