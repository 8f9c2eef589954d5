"""Turns an adapter into a launch."""

import platform
from collections.abc import Sequence
from pathlib import Path

from ...core.errors import EnvironmentFault, InputError
from ...core.manifest import Agent
from ..documents import read_toml
from .access import SCRIPTED, ChosenModel, choose_model
from .adapter import Adapter, Placeholders, encoded, overlaid
from .packages import installed
from .settings import AgentSettings, GivenServer, Launch

PROGRAM = "/opt/agent"
"""Where a harness's package appears in the guest."""

_ARGS = "${args}"


def harness_launch(
    path: Path,
    settings: AgentSettings,
    values: dict[str, str],
    task_script: Path | None,
    servers: Sequence[GivenServer] = (),
    variables: Sequence[str] = (),
) -> Launch:
    adapter = read_toml(path, Adapter)
    _check(adapter, settings)
    model = adapter.provider and choose_model(settings, adapter.provider, task_script)
    given = adapter.parameters | settings.parameters | values | _model_values(model)
    fill = Placeholders(given | {"program": PROGRAM}, path)
    if servers and not adapter.mcp_server:
        raise InputError(f"{settings.name} takes no MCP server: its adapter has no [mcp_server]")
    files = fill.table(adapter.files)
    for server in servers:
        own = {"server": server.name, "launcher": server.launcher}
        passed = sorted({*variables, *server.variables})
        entry = Placeholders(given | own, path, passed).table(adapter.mcp_server)
        files = overlaid(files, entry) | {server.launcher: server.script}
    argv = [
        word
        for template in adapter.argv
        for word in (settings.args if template == _ARGS else [fill.text(template)])
    ]
    untested = (
        f"The adapter {Path(settings.name).stem} is untested, so its transcript may be missing."
    )
    return Launch(
        argv=argv,
        skills_dir=fill.text(adapter.skills),
        environment={name: fill.text(value) for name, value in adapter.environment.items()},
        files={name: encoded(name, content) for name, content in files.items()},
        export=tuple(map(fill.text, adapter.export)),
        transcripts=tuple(map(fill.text, adapter.transcripts)),
        needs=adapter.needs,
        model=model.access if model else None,
        manifest=Agent(harness=adapter.harness, version=adapter.version, model=_label(model)),
        gaps=() if adapter.tested else (untested,),
        mounts=_mounts(adapter, settings),
    )


def _check(adapter: Adapter, settings: AgentSettings) -> None:
    if unknown := sorted(settings.parameters.keys() - adapter.parameters.keys()):
        raise InputError(f"{settings.name} has no parameter {unknown[0]!r}")
    if settings.args and _ARGS not in adapter.argv:
        raise InputError(f"{settings.name} takes no further arguments")
    if not adapter.provider and (settings.model or settings.script or settings.base_url):
        raise InputError(f"{settings.name} uses no model: its adapter has no [provider]")


def _model_values(model: ChosenModel | None) -> dict[str, str]:
    if model is None:
        return {}
    return {"model": model.name, "base_url": model.base_url, "key": model.access.placeholder}


def _label(model: ChosenModel | None) -> str | None:
    """A scripted run is never passed off as the work of the model whose name the harness used."""
    return model and (SCRIPTED if model.access.responder else model.name)


def _mounts(adapter: Adapter, settings: AgentSettings) -> dict[str, Path]:
    if not adapter.packages:
        return {}
    if (processor := platform.machine()) not in adapter.packages:
        raise EnvironmentFault(f"{settings.name} has no package for {processor}")
    return {PROGRAM: installed(adapter.packages[processor])}
