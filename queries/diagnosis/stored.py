"""Lets the helpers for a built process or call read a stored one."""

from ...graph.procedures import Row
from ...provenance.entities import Process, ToolCall
from ...provenance.flow.reuse import call_values
from ...provenance.run import command_lines


def _process(row: Row) -> Process:
    return Process(name=row["name"], program=row["program"], pid=0, evidence="", tick=0)


def tool_of(process: Row) -> str:
    return command_lines.tool_name(_process(process))


def words_of(process: Row) -> list[str]:
    return command_lines.words(_process(process))


def values_of(input: str) -> list[str]:
    return call_values(
        ToolCall(name="", index=0, time=None, evidence="", call_id="", tool="", input=input)
    )
