"""Ties a trial of `spoor vet`, or an MCP server, to the file that says what to run."""

from ...core.manifest import Manifest
from ...core.paths import source_of_bytecode
from ..draft import Draft
from ..entities import File, Process


def join_sources(draft: Draft, manifest: Manifest) -> None:
    """No process reads the text that gives its command, so only the manifest knows of that flow."""
    for name, server in manifest.mcp_servers.items():
        if server.file:
            _join(draft, server.file, [p for p in draft.all(Process) if p.server == name])
    if (vetting := manifest.vetting) is None:
        return
    if vetting.source and vetting.step != "agent":
        tools = [process for process in draft.all(Process) if process.role == "tool"]
        _join(draft, f"{vetting.root}/{vetting.source}", tools)
    # A module that has bytecode is never opened.
    used = {source_of_bytecode(a.target.name) for a in draft.acts if a.verb in ("READ", "EXECUTED")}
    vetting.words = {f: w for f, w in vetting.words.items() if f"{vetting.root}/{f}" in used}


def _join(draft: Draft, path: str, processes: list[Process]) -> None:
    ran = (act.target.name for act in draft.acts if act.verb == "EXECUTED" and not act.error)
    if processes and path not in ran:
        known = (file for file in draft.all(File) if file.name == path)
        file = next(known, None) or draft.add(File(name=path))
        file.existed = True
        draft.flow(file, processes[0], processes[0].tick, "launch", "", "declared")
