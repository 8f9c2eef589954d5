"""Ties a trial of `spoor vet` to the target's file that led to it."""

from ...core.manifest import Manifest
from ...core.paths import source_of_bytecode
from ..draft import Draft
from ..entities import File, Process


def join_source(draft: Draft, manifest: Manifest) -> None:
    """No process reads the text that shows a command, so only the manifest knows of that flow."""
    vetting = manifest.vetting
    if vetting is None:
        return
    used = {act.target.name for act in draft.acts if act.verb in ("READ", "EXECUTED")}
    # A module that has bytecode is never opened.
    used |= {source_of_bytecode(name) for name in used if name.endswith(".pyc")}
    vetting.words = {
        file: words for file, words in vetting.words.items() if f"{vetting.root}/{file}" in used
    }
    first = next((each for each in draft.all(Process) if each.role == "tool"), None)
    if first is None or not vetting.source or vetting.step == "agent":
        return
    path = f"{vetting.root}/{vetting.source}"
    if any(
        act.verb == "EXECUTED" and not act.error and act.target.name == path for act in draft.acts
    ):
        return
    file = next((f for f in draft.all(File) if f.name == path), None) or draft.add(File(name=path))
    file.existed = True
    draft.flow(file, first, first.tick, "launch", "", "declared")
