"""ATIF, the Agent Trajectory Interchange Format that Harbor writes."""

import os
import re
from collections.abc import Iterator

from ....core.compression import without_suffixes
from ...account import Account
from ...conversation import Json, as_object, as_objects, as_string, first_object, iso_time
from ...document import Located, documents, first_document, located
from ...events import Event
from ...reader import Lineage, Reader
from ...source import Source
from ...transcripts.turns import Role, Turns, text_of

_ROLES: dict[str, Role] = {"user": "user", "agent": "assistant"}
_SEQUEL = re.compile(r"\.(?:cont|summarization)-\d[\w-]*(?=\.json$)")


def _claims(head: bytes) -> bool:
    if b'"steps"' not in head:
        return False
    first = as_object(first_document(head))
    step = first_object(first.get("steps"))
    return str(first.get("schema_version")).startswith("ATIF") or step.keys() >= {
        "step_id",
        "source",
    }


def _results(step: Json) -> list[Json]:
    return as_objects(as_object(step.get("observation")).get("results"))


def _lineage(source: Source) -> Lineage:
    """By file name: `session_id` is often the same for unrelated trajectories."""
    own = without_suffixes(source.path.name)
    names = [own, _SEQUEL.sub("", own)]
    for trajectory in located(documents(source, Account("", ""))):
        results = [r for step in located(trajectory.get("steps")) for r in _results(step)]
        references = [ref for r in results for ref in as_objects(r.get("subagent_trajectory_ref"))]
        names += [str(reference.get("trajectory_path") or own) for reference in references]
        names.append(str(trajectory.get("continued_trajectory_ref") or own))
    paths = frozenset(os.path.abspath(os.path.join(source.path.parent, name)) for name in names)
    return Lineage(None, paths, inherited=names[1] != own)


def _trajectory(turns: Turns, trajectory: Json, author: str | None = None) -> None:
    agent = as_object(trajectory.get("agent"))
    turns.cwd = as_string(as_object(agent.get("extra")).get("cwd")) or turns.cwd
    facts = agent.get("name"), agent.get("version"), agent.get("model_name")
    turns.session(*facts, trajectory.get("session_id"))
    steps = trajectory.get("steps")
    for step in located(steps) or as_objects(steps):
        line = step.line if isinstance(step, Located) else turns.line
        turns.advance(line, iso_time(step.get("timestamp")))
        _step(turns, step, author)
    for inner in as_objects(trajectory.get("subagent_trajectories")):
        _trajectory(turns, inner, as_string(as_object(inner.get("agent")).get("name")))


def _step(turns: Turns, step: Json, author: str | None) -> None:
    copied, text = step.get("is_copied_context"), text_of(step.get("message"))
    role = "system" if copied else _ROLES.get(str(step.get("source")), "system")
    if text:
        turns.message(role, text, author if role == "assistant" else None)
    if copied:
        return
    turns.abandon_calls()
    calls = [
        turns.call(call.get("tool_call_id"), call.get("function_name"), call.get("arguments"))
        for call in as_objects(step.get("tool_calls"))
    ]
    for result in _results(step):
        if calls or result.get("content") is not None:
            # One observation of a terminal follows all the keystrokes of its step.
            shared = calls[-1].call_id if calls and len(_results(step)) == 1 else None
            turns.result(result.get("source_call_id") or shared, text_of(result.get("content")))


def _read(source: Source, account: Account) -> Iterator[Event]:
    turns = Turns(source.name)
    for trajectory in located(documents(source, account)):
        turns.line = trajectory.line
        _trajectory(turns, trajectory)
    yield from turns.drain()


READER = Reader("atif", "transcript", _claims, _read, lineage=_lineage)
