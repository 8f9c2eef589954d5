"""Tries a target's install scripts, and with `--install` installs what it depends on."""

import shutil
import tempfile
import weakref
from dataclasses import replace
from pathlib import Path

from ..stage import Stage
from ..trial import Coverage, Dependencies
from .packages import install
from .provided import provided, with_built
from .scripts import try_scripts
from .table import TABLE
from .wanted import wanted_by


def try_install(stage: Stage) -> tuple[Coverage, Dependencies]:
    """What is installed serves this target alone, and goes when its `Dependencies` do."""
    folder = Path(tempfile.mkdtemp(prefix="spoor-installed-"))
    try:
        coverage, dependencies = _try(stage, folder / "dependencies")
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(dependencies, shutil.rmtree, folder, ignore_errors=True)
    return coverage, dependencies


def _try(stage: Stage, folder: Path) -> tuple[Coverage, Dependencies]:
    target, installing = stage.target, stage.setting.install
    folder.mkdir()
    wanted, coverage, installed = wanted_by(target), Coverage(), set[str]()
    if installing:
        bare = replace(stage, dependencies=Dependencies(env=TABLE["env"]["always"]))
        coverage, installed = install(bare, wanted, folder)
    coverage.untried += wanted.untried(installing=installing)
    dependencies = provided(target, wanted, folder, installed)
    coverage.add(try_scripts(replace(stage, dependencies=dependencies), folder / "built"))
    return coverage, with_built(dependencies, target, folder)
