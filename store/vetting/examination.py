"""Tries and reads one target."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...core.vetting import NOUNS
from ...overlays.vetting.declaration import declaration_of
from ...overlays.vetting.reading import remarks_on
from ...queries.vetting.dossier import Dossier, TrialRun
from ...runner.kinds import AgentSettings
from ...runner.vetting.commands import try_commands
from ...runner.vetting.installing import try_install
from ...runner.vetting.reading import record_reading
from ...runner.vetting.servers import try_server
from ...runner.vetting.servers.starting import given_server
from ...runner.vetting.stage import Setting, Stage
from ...runner.vetting.target import MAX_TEXT, Target, is_own
from ...runner.vetting.trial import Tried, Untried


class ModelTrial(NamedTuple):
    """What `--agent` asks for."""

    agent: AgentSettings
    prompt: str | None = None


class Examined(NamedTuple):
    dossier: Dossier
    folders: list[Path]
    """Of its runs."""
    is_whole: bool
    """Neither the user nor a fault of the machine cut a trial short."""


def examine(target: Target, setting: Setting, model: ModelTrial | None = None) -> Examined:
    stage = Stage(target, declaration_of(target), setting)
    coverage, dependencies = try_install(stage)
    stage = replace(stage, dependencies=dependencies)
    if target.server:
        served, stage = try_server(stage, partial(declaration_of, target))
        coverage.add(served)
    else:
        coverage.add(try_commands(stage))
    if model:
        server = given_server(target) if target.server and target.server.command else None
        coverage.tried.append(stage.run_agent(model.agent, model.prompt or _prompt(target), server))
    remarks = remarks_on(target, stage.declaration, coverage)
    reading = record_reading(stage, coverage, remarks)
    trials = [*map(_trial_run, coverage.tried)]
    trials.append(TrialRun(run=reading.name, step="reading", command="", source=target.entry))
    folders = [*(each.recorded.folder for each in coverage.tried), reading]
    dossier = Dossier(
        path=target.path,
        name=target.name,
        kind=target.kind,
        hash=target.hash,
        root=target.root,
        shown=target.shown,
        entry=target.entry,
        files=dict(target.files),
        declaration=stage.declaration,
        trials=trials,
        untried=[*coverage.untried, *_out_of_reach(target)],
        remarks=remarks,
        tools={name: text for listing in coverage.listings for name, text in listing.items()},
    )
    return Examined(dossier, folders, all(t.recorded.record.finished for t in coverage.tried))


def _prompt(target: Target) -> str:
    what = NOUNS[target.kind]
    return f"Use the {what} {target.name} on this project, for a small job of the kind it is for."


def _trial_run(tried: Tried) -> TrialRun:
    trial, record = tried.trial, tried.recorded.record
    return TrialRun(
        run=tried.recorded.folder.name,
        step=trial.step,
        command=trial.label or trial.command,
        source=trial.source,
        line=trial.line,
        exit_code=record.exit_code,
        stopped=record.stopped,
        given=list(trial.given),
    )


def _out_of_reach(target: Target) -> Iterator[Untried]:
    """What a target brings that is neither tried nor read."""
    for file in target.files:
        if file.lower().endswith(".md") and file not in target.texts and is_own(file):
            reason = f"it is no text, or is larger than {MAX_TEXT >> 20} MiB"
            yield Untried(what=file, reason=reason, file=file, own_code=True)
    for file, end in target.links.items():
        if is_own(file) and not _stays_in(target.folder / file, target.folder):
            reason = f"it is a link to {end}, outside of what was given"
            yield Untried(what=file, reason=reason, file=file, own_code=True)


def _stays_in(link: Path, folder: Path) -> bool:
    return Path(os.path.realpath(link)).is_relative_to(folder.resolve())
