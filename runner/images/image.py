"""Chooses a run's base, and lays a Dockerfile's steps over it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import InputError
from ..kinds import Kind
from . import copying, running
from .bases import DEFAULT_SUITE, Base
from .debian import debian_root
from .recipe import CopyStep, Recipe, RunStep, Step
from .store import Report, cached, location, silent
from .tools import clone

HOST = "host"
BUILD_TIMEOUT = 3600

_SYSTEM = {"bin", "dev", "etc", "lib", "lib32", "lib64", "libx32", "proc", "sbin", "sys", "usr"}
# COPY puts a file into a folder that exists, so these must exist as they do in every base.
_COMMON_FOLDERS = ("home", "media", "mnt", "opt", "root", "run", "srv", "tmp", "var", "var/tmp")


@dataclass(frozen=True, kw_only=True)
class Image:
    root: Path | None = None
    """A folder in the cache, which nobody may change. All of its files have one owner."""
    on_host: bool = True
    """The programs are the host's, and `root` holds only what a task copies in, if anything."""
    env: Mapping[str, str] = field(default_factory=dict[str, str])
    workdir: str | None = None
    user: str | None = None
    notes: Sequence[str] = ()
    """Where the image differs from what Docker would have built, a sentence each."""

    @property
    def digest(self) -> str:
        return self.root.name if self.root else HOST


def prepare_image(
    kind: Kind,
    recipe: Recipe | None = None,
    *,
    timeout: float | None = None,
    report: Report = silent,
) -> Image:
    """Builds what the cache lacks. `timeout` is for the Dockerfile's RUN steps together."""
    base = _base(kind, recipe)
    root = debian_root(base, "the base image", report) if base else None
    if recipe is None:
        return Image(root=root, on_host=base is None)
    deadline = time.monotonic() + (timeout or BUILD_TIMEOUT)
    # Editing a skill or a data file should not repeat the slow steps that come before its COPY.
    slow = max((at + 1 for at, s in enumerate(recipe.steps) if isinstance(s, RunStep)), default=0)
    for steps in filter(None, (recipe.steps[:slow], recipe.steps[slow:])):
        root = _layer(root, steps, recipe, deadline, report)
    return Image(
        root=root,
        on_host=base is None,
        env=recipe.env,
        workdir=recipe.workdir,
        user=recipe.user,
        notes=[f"{base or 'The host'} stands in for {recipe.parent}."],
    )


def _base(kind: Kind, recipe: Recipe | None) -> Base | None:
    """None where the host's programs will do."""
    settings = kind.image
    base = recipe.base if recipe else Base()
    if settings.base != HOST:
        suite = settings.base if base.suite == DEFAULT_SUITE else base.suite
        return Base(suite, base.packages).including(settings.packages)
    changes_system = recipe is not None and any(map(_changes_system, recipe.steps))
    if changes_system or settings.packages or kind.isolation == "vm":
        return base.including(settings.packages)
    return None


def _changes_system(step: Step) -> bool:
    if isinstance(step, RunStep):
        return True
    top = step.target.split("/")[1]
    return top in _SYSTEM or (top == "" and bool(step.sources))


def _layer(
    below: Path | None, steps: list[Step], recipe: Recipe, deadline: float, report: Report
) -> Path:
    def build(root: Path) -> None:
        if below:
            clone(below, root, share=not any(isinstance(step, RunStep) for step in steps))
        else:
            _make_common_folders(root)
        for step in steps:
            report(f"Building the task's image: line {step.line} of {recipe.file.name}")
            _carry_out(step, recipe, root, deadline)

    inputs = [
        copying.fingerprint(step, recipe.context)
        if isinstance(step, CopyStep)
        else (step.argv, step.env, step.workdir)
        for step in steps
    ]
    return cached(location("task", (below and below.name, inputs)), build)


def _make_common_folders(root: Path) -> None:
    for name in _COMMON_FOLDERS:
        (root / name).mkdir()
        (root / name).chmod(0o1777 if name.endswith("tmp") else 0o755)


def _carry_out(step: Step, recipe: Recipe, root: Path, deadline: float) -> None:
    if isinstance(step, RunStep):
        if failure := running.carry_out(step, root, deadline - time.monotonic()):
            raise InputError(f"RUN: {failure}", file=recipe.file, line=step.line)
        return
    try:
        copying.carry_out(step, recipe.context, root)
    except (ValueError, FileExistsError, IsADirectoryError, NotADirectoryError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{step.target}: {cause}", file=recipe.file, line=step.line) from None
